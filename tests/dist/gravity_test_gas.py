"""Gas against its equations, and against analytic solutions."""

import os
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from gas_equations import evaluate
from gas_solutions import Sedov, isothermal_tube, sod
from gravity_formats import FormatCase
from gravity_support import (
    DEADLINE_SECONDS,
    DEVICE,
    WHIMGRAV,
    WHIMRUN,
    Snapshot,
    cluster,
    main,
    make_snapshot,
    read_log,
    read_snapshot,
    read_vectors,
)

COLLAPSE = Path(os.environ.get("SHARED_DIR", "/nonexistent")).resolve() / "data" / "testcollapse"


def scaled(start: Snapshot, **factors: float) -> Snapshot:
    for records in start.families.values():
        for field in factors.keys() & (records.dtype.names or ()):
            records[field] *= factors[field]
    return start


class Equations(FormatCase):
    def check(self, start: Snapshot, arguments: str, processes: int, gravity: Any = 0, **rule: Any) -> None:
        self.save(start)
        self.succeed(f"-I input -o run -n 0 +hout {arguments}", processes=processes, threads=1)
        gas = start.families["gas"]
        for name, expected in evaluate(gas, **rule).items():
            path = self.folder / f"run.000000.{name}"
            found = read_vectors(path) - gravity if name == "acc2" else np.loadtxt(path, skiprows=1)
            rounding = 1e-4 * np.median(np.abs(expected))
            np.testing.assert_allclose(found[: len(gas)], expected, rtol=1e-4, atol=rounding, err_msg=name)
            if name == "acc2":
                np.testing.assert_allclose(found[len(gas) :], 0, atol=rounding, err_msg="other families")

    def test_among_other_families_in_an_expanding_universe(self) -> None:
        start = cluster(500, soft=0.2, gas=350, stars=50)
        start.time = 0.25
        arguments = "+cm -Hub 0.3 dForceTolerance=1e-6"
        gravity, _ = self.forces(start, f"{arguments} -gas")
        self.check(start, f"{arguments} -hmin 0.5", 3, gravity, least_h=0.5, a=0.25, hubble=2.4)

    def test_in_an_oblong_box_without_gravity_in_cgs_units(self) -> None:
        rng = np.random.default_rng(0)
        sides = np.array([3e19, 1e19, 1.5e19])
        pos = (rng.random((400, 3)) - 0.5) * sides
        start = make_snapshot(pos, rng.normal(0, 1e7, (400, 3)), rng.uniform(1e25, 2e25, 400), 0, gas=400)
        arguments = "-g +per -Lx 3e19 -Ly 1e19 -Lz 1.5e19 -s 20 -gamma 1.4 -alpha 0.5 -beta 3"
        rule = {"neighbours": 20, "gamma": 1.4, "alpha": 0.5, "beta": 3}
        self.check(scaled(start, temperature=1e14), arguments, 2, sides=sides, **rule)

    def test_isothermal_without_a_limiter(self) -> None:
        start = cluster(200, gas=200)
        self.check(
            start, "-g +GasIsothermal -ivlim 0 -s 70", 1, isothermal=True, balsara=False, neighbours=70
        )

    def test_a_gamma_next_to_one_keeps_the_pressure(self) -> None:
        self.check(cluster(100, gas=100), "-g -gamma 1.000001", 1, gamma=1.000001)


class Flows(FormatCase):
    def flow(self, arguments: str, processes: int = 1) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The gas after ten steps, and the log. The momentum must stay 0."""
        self.succeed(f"input.param -o run -oc 0 +overwrite {arguments}", processes=processes, threads=1)
        end = read_snapshot(self.folder / "run.000010")
        moving = end["mass"] @ np.linalg.norm(end["vel"], axis=1)
        np.testing.assert_allclose(end["mass"] @ end["vel"] / moving, 0, atol=1e-3, err_msg="the momentum")
        return end.families["gas"], read_log(self.folder / "run.log")

    def prepare(self, kind: str) -> None:
        """Nudges the particles, since the lattice's symmetry would keep any momentum at 0."""
        self.succeed(f"ic {kind} -o input")
        start = read_snapshot(self.folder / "input")
        gas = start.families["gas"] = start.families["gas"].copy()
        gas["pos"] += np.random.default_rng(0).normal(0, 0.2, gas["pos"].shape) * gas["soft"][:, None]
        self.save(start)

    def assert_follows(self, gas: np.ndarray, exact: Any, limits: tuple[float, ...]) -> None:
        """By the mean error over the particles of the middle tube."""
        gas = gas[np.abs(gas["pos"][:, 0]) < 0.5]
        found = gas["density"], gas["vel"][:, 0], gas["density"] * gas["temperature"]
        errors = np.abs(np.subtract(found, exact(gas["pos"][:, 0] / 0.2))).mean(axis=1)
        np.testing.assert_array_less(errors, limits, "density, velocity and pressure")

    def test_sods_shock_tube(self) -> None:
        self.prepare("tube --grid 48 --width 4")
        for processes, gamma in ((1, 1.4), (3, 5 / 3)):
            with self.subTest(processes=processes):
                gas, log = self.flow(f"-gamma {gamma}", processes)
                self.assert_follows(gas, lambda speed, gamma=gamma: sod(speed, gamma), (0.018, 0.04, 0.022))
                np.testing.assert_allclose(log["total"], 1.1 / (gamma - 1) / 144, rtol=3e-4)

    def test_an_isothermal_shock_tube(self) -> None:
        self.prepare("tube --grid 48 --width 4")
        start = read_snapshot(self.folder / "input")
        start.families["gas"] = start.families["gas"].copy()
        start.families["gas"]["temperature"] = 1
        self.save(start)
        gas, _ = self.flow("+GasIsothermal")
        np.testing.assert_allclose(gas["temperature"], 1, rtol=2e-7)
        self.assert_follows(gas, isothermal_tube, (0.02, 0.055, 0.02))

    def test_sedovs_blast_wave(self) -> None:
        self.prepare("blast --grid 14")
        gas, log = self.flow("", processes=2)
        exact = Sedov(0.05)
        radius = np.linalg.norm(gas["pos"], axis=1)
        outward = (gas["pos"] * gas["vel"]).sum(axis=1) / radius
        shells = 4 * np.pi * exact.radii**2 * exact.density * exact.velocity * np.gradient(exact.radii)
        found = [gas["mass"] @ outward, np.average(radius, weights=outward), log["kinetic"][-1]]
        expected = [shells.sum(), np.average(exact.radii, weights=shells), exact.kinetic]
        np.testing.assert_allclose(found, expected, rtol=0.03, err_msg="radial momentum, its radius, kinetic")
        densest = radius[np.argsort(gas["density"])[-len(gas) // 40 :]]
        self.assertAlmostEqual(np.median(densest), exact.radius, delta=0.03)
        np.testing.assert_allclose(log["total"], 1, rtol=6e-3)

    def test_an_expanding_box_cools_and_keeps_its_energy(self) -> None:
        """Without gravity the gas stays even. With it, it falls towards the dark matter."""
        rng = np.random.default_rng(0)
        lattice = (np.indices((6, 6, 6)).reshape(3, -1).T + 0.5) / 6 - 0.5
        start = make_snapshot(np.vstack([lattice, rng.random((100, 3)) - 0.5]), 0, 1 / 316, 0.03, gas=216)
        start.families["gas"]["temperature"] = 2
        start.time = 0.25
        self.save(start)
        run = "-I input -o run +per +cm -Hub 2.894405 -zto 1 -oi 0 -oc 0 -eta 0.1 +overwrite"
        self.succeed(f"{run} -n 2 -g -gamma 1.4")
        gas = read_snapshot(self.folder / "run.000002").families["gas"]
        np.testing.assert_allclose(gas["temperature"], 2 * 0.5**1.2, rtol=1e-4)
        self.succeed(f"{run} -n 20", threads=1)
        log = read_log(self.folder / "run.log")
        self.assertAlmostEqual(log["thermal"][0], 3 * 216 / 316, delta=1e-6)
        parts = log["kinetic"] + log["potential"] + log["thermal"] / (1 + log["redshift"]) ** 2 - log["cosmo"]
        np.testing.assert_allclose(log["total"], parts, rtol=1e-12)
        np.testing.assert_allclose(log["total"], log["total"][0], atol=2e-3 * log["kinetic"][-1])

    def test_comoving_coordinates_change_nothing_physical(self) -> None:
        """A cloud of all families, which falls in while a matter-only universe with t = a^1.5 expands."""
        first, last = 0.125, 0.125 + 0.1
        ends = []
        for arguments in ("+cm -Hub 0.6666666666666666", ""):
            start = scaled(cluster(300, soft=0.1, gas=200, stars=50, precision="double"), temperature=0.2)
            a, hubble = first ** (2 / 3), 2 / (3 * first)
            for records in start.families.values() if arguments else ():
                records["vel"] = (records["vel"] - hubble * records["pos"]) / a
                records["pos"] /= a
            start.time = a if arguments else first
            self.save(start)
            arguments += " +PhysSoft -eMax 10 +GasIsothermal -epsacc -ss +dp +dv"
            self.succeed(f"-I input -o run -n 20 -dt 0.005 -oi 0 -oc 0 +overwrite {arguments}", threads=1)
            ends.append(read_snapshot(self.folder / "run.000020", "double"))
        (comoving, plain), a = ends, last ** (2 / 3)
        np.testing.assert_allclose(a * comoving["pos"], plain["pos"], atol=1e-3)
        densities = comoving.families["gas"]["density"] / a**3, plain.families["gas"]["density"]
        np.testing.assert_allclose(densities[0], densities[1], rtol=1e-3)

    @unittest.skipUnless(
        COLLAPSE.is_dir() and DEVICE == "gpu", "needs data/testcollapse, and a GPU for speed"
    )
    def test_changas_collapse(self) -> None:
        command = [sys.executable, Path(__file__).resolve().parents[1] / "bench" / "gas_collapse.py"]
        command += ["--device", DEVICE, "--problem", COLLAPSE, "--whimgrav", WHIMGRAV, "--whimrun", WHIMRUN]
        subprocess.run(command, check=True, timeout=DEADLINE_SECONDS)


if __name__ == "__main__":
    main()
