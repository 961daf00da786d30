"""Seeded mixtures of shapes, with sizes, masses and softenings that nobody has chosen."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from gravity_shapes import Generator, System, directions, disc, joined, sphere


def grid(count: int, dimensions: int) -> np.ndarray:
    side = max(1, int(count ** (1 / dimensions)))
    return np.indices([side] * dimensions + [1] * (3 - dimensions)).reshape(3, -1).T / side


def ring(angles: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])


def fractal(rng: Generator, count: int) -> np.ndarray:
    return sum(0.4**level * rng.normal(size=(3, 3))[rng.integers(0, 3, count)] for level in range(12))


POSITIONS: dict[str, Callable[[Generator, int], np.ndarray]] = {
    "ball": lambda rng, count: directions(rng, count) * rng.random((count, 1)) ** (1 / 3),
    "cusp": lambda rng, count: directions(rng, count) * rng.random((count, 1)),
    "plummer": lambda rng, count: sphere(rng, count).pos,
    "disc": lambda rng, count: disc(rng, count).pos,
    "shell": directions,
    "sheet": lambda rng, count: rng.random((count, 3)) * [1, 1, 0],
    "line": lambda rng, count: rng.random((count, 3)) * [1, 0, 0],
    "ring": lambda rng, count: ring(rng.uniform(0, 2 * np.pi, count)),
    "even ring": lambda _, count: ring(np.arange(count) * 2 * np.pi / count),
    "even line": lambda _, count: grid(count, 1),
    "even sheet": lambda _, count: grid(count, 2),
    "lattice": lambda _, count: grid(count, 3),
    "fractal": fractal,
    "few": lambda rng, _: directions(rng, rng.choice([2, 5])),
}


def draw_part(rng: Generator, count: int) -> tuple[str, System]:
    shape = rng.choice(list(POSITIONS))
    pos = POSITIONS[shape](rng, count)
    count = len(pos)
    if rng.random() < 0.5:
        pos = pos @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
    size, mass = rng.choice([1, 1, 1, 0.3, 0.1, 1e-2, 1e-4, 10]), 10.0 ** rng.choice([0, 0, *range(-6, 3)])
    softening = rng.choice([1e-8, 1e-4, 1e-3, 1e-2, 0.05])
    # Each is equal for all in half of the parts.
    masses, softenings = 10 ** (rng.integers(0, 2, (2, 1)) * rng.uniform(-2.5, 0.5, (2, count)))
    pos = size * pos + rng.choice([0, 0, 0.3, 1, 5, 100]) * rng.normal(size=3)
    system = System(pos, 0 * pos, mass / count * masses, size * softening * softenings)
    return f"{shape} of {count}", system


def draw_mixture(rng: Generator, periodic: bool) -> tuple[list[str], System]:
    """At rest. A periodic one is wrapped into a box of side 1, and is smaller: Ewald sums take long."""
    counts = rng.choice([30, 300, 1000] if periodic else [30, 300, 3000, 10000, 30000], rng.integers(1, 5))
    names, parts = zip(*(draw_part(rng, count) for count in counts), strict=True)
    system = joined(*parts)
    if periodic:
        # A round factor would wrap a lattice's points onto each other.
        system = system.scaled(1 / np.pi, 1)
        system = replace(system, pos=(system.pos + 0.5) % 1 - 0.5, soft=system.soft.clip(max=0.2))
    return list(names), system
