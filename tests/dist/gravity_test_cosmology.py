"""Comoving runs, against solutions that share no formula with whimgrav's."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gravity_support import (
    Snapshot,
    WhimgravCase,
    cluster,
    main,
    make_snapshot,
    read_log,
    read_snapshot,
    timings,
)
from scipy.integrate import quad, solve_ivp

# The equation of state of each smooth component.
STATES = {"dOmegaRad": 1 / 3, "dQuintess": -1 / 2, "dLambda": -1}


def integrate_up_to(end: float, function: Callable[[float], float]) -> float:
    return float(quad(function, 0, end, epsabs=0, epsrel=1e-12)[0])


@dataclass
class Universe:
    densities: dict[str, float]
    hubble0: float = (8 * np.pi / 3) ** 0.5

    def __str__(self) -> str:
        values = " ".join(f"{name}={value}" for name, value in self.densities.items())
        return f"+cm dHubble0={self.hubble0!r} {values}"

    def density(self, name: str, a: float) -> float:
        return self.densities.get(name, 0) * math.pow(a, -3 * (1 + STATES.get(name, 0)))

    def hubble(self, a: float) -> float:
        curvature = (1 - sum(self.densities.values())) / a**2
        return self.hubble0 * math.sqrt(sum(self.density(name, a) for name in self.densities) + curvature)

    def age(self, a: float) -> float:
        return integrate_up_to(a, lambda b: 1 / (b * self.hubble(b)))


FLAT = Universe({"dOmega0": 0.3, "dLambda": 0.7})
UNIVERSES = [
    FLAT,
    Universe({"dOmega0": 0.2, "dOmegaRad": 0.02}, hubble0=70),
    Universe({"dOmega0": 0.6, "dQuintess": 0.5, "dLambda": 0.2}, hubble0=0.001),
]


def at(a: float, snapshot: Snapshot) -> Snapshot:
    snapshot.time = a
    return snapshot


def follow_in_physical_space(universe: Universe, start: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """The comoving positions and velocities at a = 1, from Newton's law for unsoftened particles."""
    shape = start["pos"].shape

    def slopes(a: float, state: np.ndarray) -> np.ndarray:
        place, velocity = state.reshape(2, *shape)
        offsets = place[None] - place[:, None]
        cubes = np.linalg.norm(offsets, axis=2) ** 3 + np.eye(len(place))
        smooth = sum((1 + 3 * state) * universe.density(name, a) for name, state in STATES.items())
        pull = (offsets * (start["mass"] / cubes)[..., None]).sum(axis=1)
        pull -= universe.hubble0**2 / 2 * smooth * place
        return np.ravel(np.array([velocity, pull]) / (a * universe.hubble(a)))

    a = start.time
    state = np.ravel([a * start["pos"], a * (start["vel"] + universe.hubble(a) * start["pos"])])
    state = solve_ivp(slopes, (a, 1), state, "DOP853", rtol=1e-9, atol=1e-12).y[:, -1]
    place, velocity = state.reshape(2, *shape)
    return place, velocity - universe.hubble0 * place


class OpenBoundaries(WhimgravCase):
    def test_a_binary_and_a_bystander_follow_newton_in_any_universe(self) -> None:
        for universe, processes in zip(UNIVERSES, (1, 2, 1), strict=True):
            with self.subTest(str(universe)):
                pos = np.array([[0.3, 0, 0], [0.7, 0, 0], [-2, 1, 1]])
                vel = universe.hubble0 * np.array([[0, -2, 0], [-1, 2, 0.5], [1, 0, 0]])
                start = at(0.25, make_snapshot(pos, vel, 0.02 * universe.hubble0**2, 0.001, "double"))
                self.save(start)
                output = self.succeed(
                    f"-I input -o run {universe} -zto 0 -n 100 -oi 0 -eta 0.3 +dp +dv +overwrite -v 1",
                    processes=processes,
                    threads=1,
                )
                self.assertGreater(max(step["evaluations"] for step in timings(output, "step")), 2)
                end = read_snapshot(self.folder / "run.000100", "double")
                pos, vel = follow_in_physical_space(universe, start)
                self.assertEqual(end.time, 1)
                np.testing.assert_allclose(end["pos"], pos, atol=1e-3)
                np.testing.assert_allclose(end["vel"], vel, atol=3e-3 * universe.hubble0)

                log = read_log(self.folder / "run.log")
                ages = [universe.age(1 / (1 + z)) for z in log["redshift"][::20]]
                np.testing.assert_allclose(log["time"][::20], ages, rtol=1e-10)
                np.testing.assert_allclose(log["total"], log["kinetic"] + log["potential"] - log["cosmo"])
                self.assertLess(np.ptp(log["total"]), 1e-3 * np.abs(log["cosmo"]).max())

    def test_a_closed_universe_turns_around_and_its_end_is_refused(self) -> None:
        self.save(at(1, cluster(2)))
        # With Omega = 2 and H0 = 1, a = 1 - cos(angle) at the time angle - sin(angle).
        self.succeed(f"-I input +cm dHubble0=1 dOmega0=2 -epsacc -oi 1 -n 2 -dt {np.pi / 2 + 1}")
        for step, a in ((1, 2), (2, 1)):
            self.assertAlmostEqual(read_snapshot(self.folder / f"pargrav.{step:06}").time, a, places=10)
        self.refuse("-I input -o crunch +cm dHubble0=1 dOmega0=2 -n 6 -dt 1", "collapses")

    def test_physical_softening_shrinks_and_is_capped(self) -> None:
        base = np.resize([0.02, 0.05, 0.11, 0], 400)
        start = at(0.1, cluster(400, soft=base))
        start.families["dark"]["mass"] *= 1e-3
        cases = {
            "-eMax 3 -zto 4": 3 * base,
            "-eMax 3 -zto 1": 2 * base,
            "-SMM -eMax 0.13 -zto 1": np.minimum(2 * base, 0.13),
        }
        for options, lengths in cases.items():
            with self.subTest(options):
                arguments = f"+cm dHubble0=1e3 dOmega0=1e-20 +PhysSoft -epsacc dForceTolerance=1e-4 {options}"
                end, acc, _ = self.forces_after(start, 3, arguments, processes=2, threads=1)
                np.testing.assert_array_equal(end["soft"], start["soft"])
                scaled = make_snapshot(end["pos"], 0, end["mass"], lengths, "positions")
                self.assert_accurate(scaled, acc, end["phi"], 1e-4)

    def test_listed_outputs_come_at_the_end_of_their_steps(self) -> None:
        self.save(at(0.1, cluster(20)))
        first, step = FLAT.age(0.1), (FLAT.age(1) - FLAT.age(0.1)) / 40
        lines = [
            "# outputs",
            "Z 1",
            "",
            " 3.0 # bare",
            "a=0.8",
            f"t {first + 30 * step}",
            "n 6",
            "20",
            "-0.5",
        ]
        (self.folder / "run.red").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
        self.succeed(f"-I input -o run {FLAT} -zto 0 -n 40 -oi 0 -epsacc -den")
        reaching = [np.ceil((FLAT.age(a) - first) / step) for a in (0.25, 0.5, 0.8)]
        written = {int(name[4:]) for name in self.files() if name[4:].isdigit()}
        self.assertEqual(written, {*reaching, 6, 30, 40})


def zeldovich_wave(a: float) -> Snapshot:
    """Eight sheets in the unit box. Until they cross, each moves exactly with the linear growth factor."""

    def growth(b: float) -> float:
        return FLAT.hubble(b) * integrate_up_to(b, lambda c: (c * FLAT.hubble(c)) ** -3)

    along, across = (np.arange(8) + 0.8) / 8 - 0.5, (np.arange(16) + 0.5) / 16 - 0.5
    places = np.stack(np.meshgrid(along, across, across), axis=-1).reshape(-1, 3)
    shifts = np.outer(0.08 / growth(1) * np.cos(2 * np.pi * places[:, 0] + 2.5), [1, 0, 0])
    rate = FLAT.hubble(a) * (growth(a * 1.0001) - growth(a * 0.9999)) / 0.0002
    mass = FLAT.densities["dOmega0"] / len(places)
    return at(a, make_snapshot(places + growth(a) * shifts, rate * shifts, mass, 0.03, "double"))


class PeriodicBox(WhimgravCase):
    def test_a_zeldovich_wave_grows_as_it_should_across_a_restart(self) -> None:
        self.save(zeldovich_wave(0.2))
        run = f"-I input +per {FLAT} -zto 0 -n 30 -oi 0 -epsacc +dp +dv"
        self.succeed(f"{run} -o run -oc 28", processes=2, threads=1)
        end, exact = read_snapshot(self.folder / "run.000030", "double"), zeldovich_wave(1)
        self.assertGreater(np.abs(exact["pos"]).max(), 0.5)
        self.assertLessEqual(np.abs(end["pos"]).max(), 0.5)
        misses = end["pos"] - exact["pos"]
        self.assertLess(np.abs(misses - misses.round()).max(), 0.002 * 0.08)
        self.assertLess(np.abs(end["vel"] - exact["vel"]).max(), 0.003 * np.abs(exact["vel"]).max())

        self.succeed("--restart run.chk -o again", processes=2, threads=1)
        self.assertTrue(
            (self.folder / "again.000030").read_bytes() == (self.folder / "run.000030").read_bytes()
        )

    def test_what_is_no_box_is_refused(self) -> None:
        self.save(cluster(50))
        for options, words in {
            "-L 100 -Lz 50": "must be a cube",
            "-L 100 -ewald": "bEwald = 0",
            "-L 100 -e 26": "quarter of the box",
            "-L 0.01": "outside the box",
        }.items():
            self.refuse(f"-I input -n 0 +per {options}", words)


class DynamicalTime(WhimgravCase):
    def deepest_rung(self, snapshot: Snapshot, arguments: str, **layout: Any) -> int:
        self.save(snapshot)
        output = self.succeed(f"-I input -n 1 +bench +overwrite -epsacc +gravstep {arguments}", **layout)
        return int(output.split("deepest rung")[1].split()[0])

    def test_the_tightest_pair_sets_the_rung_wherever_it_is_cut(self) -> None:
        snapshot = cluster(500, soft=0)
        pos, mass = snapshot["pos"], snapshot["mass"]
        cubes = np.linalg.norm(pos[None] - pos[:, None], axis=2) ** 3 + np.diag(np.full(500, np.inf))
        step = 0.03 / ((mass[None] + mass[:, None]) / cubes).max() ** 0.5
        for processes in (1, 5):
            for margin, rung in ((0.99, 2), (1.01, 3)):
                found = self.deepest_rung(
                    snapshot, f"-dt {4 * margin * step}", processes=processes, threads=1
                )
                self.assertEqual(found, rung)

    def test_softening_and_expansion_scale_the_step(self) -> None:
        # Well inside their softening h, two masses m have the rate 2 m x 4 / (3 h^3).
        pair = at(0.25, make_snapshot([[0, 0, 0], [1e-3, 0, 0]], 0, 3 / 8, 1))
        for margin, rung in ((0.99, 1), (1.01, 2)):
            options = f"+cm dHubble0=1e-3 -dt {2 * margin * 0.03 * 0.25**1.5}"
            self.assertEqual(self.deepest_rung(pair, options), rung)

    def test_a_pair_across_the_side_of_a_box_counts(self) -> None:
        pair = make_snapshot([[-0.495, 0, 0], [0.495, 0, 0]], 0, 0.5, 0)
        for margin, rung in ((0.99, 1), (1.01, 2)):
            self.assertEqual(self.deepest_rung(pair, f"+per -dt {2 * margin * 0.03 * 0.01**1.5}"), rung)

    def test_a_satellite_steps_by_the_whole_mass_of_its_host(self) -> None:
        # The satellite has the rate 1e-12. The host's particles coincide, and so have none.
        pos = np.vstack([np.zeros((2000, 3)), [[1e4, 0, 0]]])
        system = make_snapshot(pos, 0, np.append(np.full(2000, 1 / 2000), 0), 0)
        for margin, rung in ((0.95, 0), (1.05, 1)):
            self.assertEqual(self.deepest_rung(system, f"-dt {margin * 0.03 * 1e6}"), rung)


if __name__ == "__main__":
    main()
