"""Seeded systems that strain a gravity solver, for its tests and benchmarks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from gravity_support import Snapshot, cluster, make_snapshot
from scipy.spatial import KDTree

Generator = np.random.Generator


@dataclass
class System:
    """Particles in motion, with G = 1. Every field has a row for each."""

    pos: np.ndarray
    vel: np.ndarray
    mass: np.ndarray
    soft: np.ndarray

    def scaled(self, length: float, mass: float) -> "System":
        speed = (mass / length) ** 0.5
        return System(self.pos * length, self.vel * speed, self.mass * mass, self.soft * length)

    def moved(self, pos: Any, vel: Any = 0) -> "System":
        return replace(self, pos=self.pos + pos, vel=self.vel + vel)


def joined(*parts: System) -> System:
    return System(*(np.concatenate([vars(part)[field] for part in parts]) for field in vars(parts[0])))


def shares(count: int, parts: int) -> list[int]:
    return [(count + part) // parts for part in range(parts)]


def directions(rng: Generator, count: int) -> np.ndarray:
    vectors = rng.standard_normal((count, 3))
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]


def spacing(count: int) -> float:
    """Between the particles at the centre of a Plummer sphere of scale radius 1."""
    return (4 / 3 * np.pi / count) ** (1 / 3)


def of_unit_mass(pos: np.ndarray, vel: np.ndarray) -> System:
    count = len(pos)
    return System(pos, vel, np.full(count, 1 / count), np.full(count, 0.1 * spacing(count)))


def sphere(rng: Generator, count: int) -> System:
    """Plummer's, in equilibrium, out to 100 scale radii."""
    radius = (rng.uniform(1e-12, 0.99985, count) ** (-2 / 3) - 1) ** -0.5
    escape_speed = np.sqrt(2 / np.hypot(1, radius))
    speed = escape_speed * np.sqrt(rng.beta(3 / 2, 9 / 2, count))
    return of_unit_mass(radius[:, None] * directions(rng, count), speed[:, None] * directions(rng, count))


def disc(rng: Generator, count: int) -> System:
    """Exponential, rotating, and a hundred times as wide as it is thick."""
    radius, angle = rng.gamma(2, size=count), rng.uniform(0, 2 * np.pi, count)
    speed = np.sqrt((1 - (1 + radius) * np.exp(-radius)).clip(0) / radius)
    cos, sin = np.cos(angle), np.sin(angle)
    pos = np.column_stack([radius * cos, radius * sin, rng.laplace(0, 0.01, count)])
    vel = np.column_stack([-speed * sin, speed * cos, np.zeros(count)])
    return of_unit_mass(pos, vel + rng.normal(0, 0.03, (count, 3)))


def merger(rng: Generator, count: int) -> System:
    """A compact sphere falls through a disc that lies along no axis."""
    first, second = shares(count, 2)
    host, tilt = disc(rng, first), np.linalg.qr(rng.standard_normal((3, 3)))[0]
    tilted = replace(host, pos=host.pos @ tilt, vel=host.vel @ tilt)
    return joined(tilted, sphere(rng, second).scaled(0.3, 1 / 3).moved([1.5, 0.5, 1], [-0.7, 0, -0.5]))


def zoom(rng: Generator, count: int) -> System:
    """Three spheres, each within the last and with a thousandth of its size and mass."""
    large, middle, small = (sphere(rng, share) for share in shares(count, 3))
    inner = joined(middle, small.scaled(1e-3, 1e-3).moved([-0.4, 0.7, 0.2]))
    return joined(large, inner.scaled(1e-3, 1e-3).moved([0.3, -0.2, 0.6]))


def zoom_box(rng: Generator, count: int) -> System:
    """Nested cubes of one density, in which forces nearly cancel. Masses span a factor of a million."""
    levels = []
    for level, share in enumerate(shares(count, 3)):
        pos = rng.uniform(-0.5, 0.5, (share, 3))
        while level < 2 and (in_next := np.abs(pos).max(axis=1) < 0.05).any():
            pos[in_next] = rng.uniform(-0.5, 0.5, (in_next.sum(), 3))
        levels.append(of_unit_mass(pos, rng.normal(0, 0.5, (share, 3))).scaled(0.1**level, 1e-3**level))
    return joined(*levels)


def black_hole(rng: Generator, count: int) -> System:
    """A sphere drawn into a cusp around one particle with a tenth of its mass."""
    stars, weight = sphere(rng, count - 1), 0.1
    radius = np.linalg.norm(stars.pos, axis=1, keepdims=True)
    squeeze = radius / (0.5 + radius)
    orbital = rng.standard_normal((count - 1, 3)) * np.sqrt(weight / (3 * radius * squeeze))
    hole = System(np.zeros((1, 3)), np.zeros((1, 3)), np.array([weight]), stars.soft[:1])
    return joined(hole, replace(stars, pos=stars.pos * squeeze, vel=stars.vel + orbital))


def unequal_softenings(rng: Generator, count: int) -> System:
    """From a thirtieth of the central spacing to three times it."""
    return replace(sphere(rng, count), soft=spacing(count) * 30 ** rng.uniform(-1, 1 / 3, count))


def large_softening(rng: Generator, count: int) -> System:
    """About 900 particles are within reach of one at the centre."""
    return replace(sphere(rng, count), soft=np.full(count, 3 * spacing(count)))


def few_large_softenings(rng: Generator, count: int) -> System:
    """One particle in a thousand reaches across twenty central spacings."""
    base = sphere(rng, count)
    return replace(base, soft=np.where(np.arange(count) % 1000, base.soft, 20 * spacing(count)))


def far_away(rng: Generator, count: int) -> System:
    return sphere(rng, count).moved([1e6, -0.7e6, 0.4e6])


def large_units(rng: Generator, count: int) -> System:
    """A galaxy in centimetres and seconds."""
    return sphere(rng, count).scaled(3e21, 1.3e37)


def small_units(rng: Generator, count: int) -> System:
    """A star cluster in the units of a cosmological box."""
    return sphere(rng, count).scaled(1e-9, 1e-17)


SHAPES: dict[str, Callable[[Generator, int], System]] = {
    shape.__name__: shape
    for shape in (
        *(disc, merger, zoom, zoom_box, black_hole),
        *(unequal_softenings, large_softening, few_large_softenings),
        *(far_away, large_units, small_units),
    )
}


def make_shape(name: str, count: int, seed: int = 1) -> Snapshot:
    """Shuffled, and with positions in double precision."""
    rng = np.random.default_rng(seed)
    system, order = SHAPES[name](rng, count), rng.permutation(count)
    return make_snapshot(*(field[order] for field in vars(system).values()), "positions")


def step_length(records: np.ndarray, count: int) -> float:
    """The time in which a typical particle moves a tenth of the median spacing.

    The records are a random sample of `count` particles. In a zoom the lightest ones set the pace.
    """
    sample = records[records["mass"] <= np.percentile(records["mass"], 25)]
    positions, neighbours = sample["pos"].astype(float), 8
    radii = KDTree(positions).query(positions, [neighbours + 1])[0]
    gap = np.median(radii) * (4 / 3 * np.pi / neighbours * len(records) / count) ** (1 / 3)
    return float(0.1 * gap / np.median(np.linalg.norm(sample["vel"].astype(float), axis=1)))


def at_rest(pos: Any, mass: Any = 1.0, soft: Any = 0.0) -> Snapshot:
    return make_snapshot(pos, 0, mass, soft, "double")


def hard_shapes(count: int) -> dict[str, Snapshot]:
    """At rest, and more extreme than anything that could be evolved."""
    rng = np.random.default_rng(5)
    blob, cube = cluster(count)["pos"], rng.random((count, 3))
    first, odd = np.arange(count) == 0, np.arange(count) % 2 == 1
    zoomed = np.array([1, 1e-3, 1e-6])[np.arange(count) % 3]
    outward = blob / np.linalg.norm(blob, axis=1, keepdims=True)
    binaries = np.repeat(cube[: count // 2], 2, axis=0) + 1e-9 * blob
    # A leaf for each satellite: more cells than the engine first makes room for.
    places = np.arange(count)
    orbits = 0.01 * 0.5 ** np.minimum(places % 53, 20)
    satellites = cube[places // 53] + orbits[:, None] * outward
    return {
        "nested satellites": at_rest(satellites),
        "zoom": at_rest(blob * zoomed[:, None] + 0.3, zoomed, 1e-3 * zoomed),
        "light zoom": at_rest(blob * zoomed[:, None] + 0.3, zoomed**2),
        "black hole": at_rest(blob * ~first[:, None], np.where(first, count, 1)),
        "merger": at_rest(blob * [1, 1, 0.02] + 3.0 * odd[:, None]),
        "filament": at_rest(cube * [1, 1e-3, 1e-3]),
        "shell": at_rest(outward),
        "escaper": at_rest(blob + 1e9 * first[:, None]),
        "distant pair of clusters": at_rest(blob + 1e8 * odd[:, None]),
        "tight binaries": at_rest(binaries),
        "power law": at_rest(outward * np.geomspace(1e-9, 1, count)[:, None]),
        "masses of all sizes": at_rest(cube, 10 ** rng.uniform(-8, 0, count)),
        "a few large softenings": at_rest(blob, soft=np.where(np.arange(count) % 100, 1e-3, 5)),
        "large softening": at_rest(blob, soft=0.5),
    }
