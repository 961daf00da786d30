"""Forces and potentials in periodic boxes, against an Ewald sum."""

from typing import Any

import numpy as np
from gravity_boxes import clumps, in_box, lattice, plane_wave, zeldovich
from gravity_ewald import ewald_sum
from gravity_exact import relative_errors
from gravity_support import Snapshot, WhimgravCase, main, make_snapshot

BOX = "bPeriodic=1"
TARGETS = 500
MADELUNG = 2.837297479  # a simple cubic lattice's potential at its own points, in mass / spacing


class PeriodicCase(WhimgravCase):
    def assert_matches_ewald(
        self, snapshot: Snapshot, acc: np.ndarray, phi: np.ndarray, tolerance: float = 1e-3, box: float = 1
    ) -> None:
        self.assertTrue(np.isfinite(acc).all() and np.isfinite(phi).all())
        targets = np.random.default_rng(0).permutation(len(acc))[:TARGETS]
        exact_acc, exact_phi = ewald_sum(snapshot, targets, box)
        self.assert_small(relative_errors(acc[targets], exact_acc), tolerance)
        scale = np.maximum(np.abs(exact_phi), snapshot["mass"].sum() / box)
        self.assert_small(np.abs(phi[targets] - exact_phi) / scale, max(tolerance / 10, 2e-7))

    def check(self, snapshot: Snapshot, tolerance: float = 1e-3, box: float = 1, **layout: Any) -> None:
        found = self.forces(snapshot, f"{BOX} dPeriod={box} dForceTolerance={tolerance}", **layout)
        self.assert_matches_ewald(snapshot, *found, tolerance, box)


class Accuracy(PeriodicCase):
    def test_clumps_on_the_boundary(self) -> None:
        for tolerance, processes in ((1e-2, 1), (1e-3, 1), (1e-3, 3), (1e-5, 1), (1e-7, 2)):
            with self.subTest(tolerance=tolerance, processes=processes):
                self.check(clumps(3000), tolerance, processes=processes, threads=1)

    def test_initial_conditions(self) -> None:
        # The first is just within reach of single precision.
        for displacement, tolerance, processes in ((0.07, 1e-3, 1), (0.02, 1e-3, 2), (0.006, 1e-4, 1)):
            with self.subTest(displacement=displacement):
                self.check(zeldovich(18, displacement), tolerance, processes=processes, threads=1)

    def test_a_plane_wave_whose_cells_all_err_alike(self) -> None:
        self.check(plane_wave(16, 0.3))

    def test_all_mass_in_a_corner(self) -> None:
        # This is where the far images' series converges most slowly.
        pos = np.random.default_rng(4).random((400, 3)) - 0.5
        pos[0] = 0.499
        snapshot = make_snapshot(pos, 0, np.r_[1, np.full(399, 1e-9)], 0, "positions")
        exact, _ = ewald_sum(snapshot, np.arange(400), 1)
        for tolerance in (1e-3, 1e-4, 1e-7):
            with self.subTest(tolerance=tolerance):
                acc, _ = self.forces(snapshot, f"{BOX} dForceTolerance={tolerance}")
                self.assert_small(relative_errors(acc[1:], exact[1:]), tolerance)
                self.assertLess(np.linalg.norm(acc[0] - exact[0]), 0.1 * tolerance, "its pull on itself")

    def test_a_symmetric_group_on_the_boundary_leaves_its_middle_at_rest(self) -> None:
        """One force in nine is zero, and the far images' usual series would miss its floor."""
        pos = np.indices((3, 3, 1)).reshape(3, -1).T * 0.05 + [0.38, 0.38, 0.48]
        for processes in (1, 3):
            acc, _ = self.forces(in_box(pos, 1e-3), BOX, processes=processes, threads=1)
            self.assertLess(np.linalg.norm(acc[4]), 1e-3 * 0.01 / 9 ** (1 / 3))

    def test_any_box_size_and_units(self) -> None:
        unit = clumps(500)
        for box, mass, corner in ((1.99, 1.99, -0.5), (300, 1e-3, 0), (3e-5, 7e4, -0.5), (3.1e24, 2e38, 0)):
            with self.subTest(box=box):
                pos, soft = (unit["pos"] + 0.5 + corner) * box, unit["soft"] * box
                self.check(make_snapshot(pos, 0, unit["mass"] * mass, soft, "positions"), box=box)

    def test_softening_reaches_across_the_boundary(self) -> None:
        start = clumps(600)
        soft = np.random.default_rng(2).choice([0, 0.01, 0.25], 600, p=[0.1, 0.8, 0.1])
        for processes in (1, 2):
            self.check(in_box(start["pos"], soft), processes=processes, threads=1)

    def test_fewer_particles_than_processes(self) -> None:
        self.check(in_box(np.array([[0.49, -0.5, 0.1], [-0.48, 0.45, 0.1]]), 0.05), processes=3, threads=1)


class Lattices(PeriodicCase):
    def test_a_lattice_stays_still_in_linear_time(self) -> None:
        work = {}
        for side in (1, 2, 5, 8, 16):
            with self.subTest(side=side):
                start = lattice(side)
                end, acc, (step,) = self.forces_after(start, 1, f"{BOX} -dt 0.1")
                floor = 0.01 / side
                self.assert_small(np.linalg.norm(acc, axis=1) / floor, 1e-3)
                np.testing.assert_allclose(end["pos"], start["pos"], rtol=0, atol=1e-4 * floor)
                np.testing.assert_allclose(end["phi"], MADELUNG / side**2, rtol=0, atol=2e-5)
                self.assertEqual(step["evaluations"], 1)
                work[side] = step["pairs"] + 100 * step["cell_cell"]
        self.assertLess(work[16], 1.5 * work[8])


class Steps(PeriodicCase):
    def moving_clumps(self) -> Snapshot:
        start = clumps(1000, soft=2e-3)
        return make_snapshot(start["pos"], [3, -2, 0.5], start["mass"], start["soft"], "positions")

    def test_forces_hold_and_repeat_while_particles_cross_the_boundary(self) -> None:
        for processes in (1, 3):
            outcomes = []
            for threads, chaos in ((1, 0), (3, 5)):
                layout = {"processes": processes, "threads": threads, "chaos": chaos}
                end, acc, steps = self.forces_after(
                    self.moving_clumps(), 2, f"{BOX} -dt 0.004 -eta 0.5", **layout
                )
                outcomes.append((end.to_bytes(), acc.tobytes()))
            self.assertTrue(outcomes[0] == outcomes[1])
            self.assertGreater(min(step["evaluations"] for step in steps), 2)
            self.assertGreater((np.abs(end["pos"] - self.moving_clumps()["pos"]) > 0.5).sum(), 50)
            self.assert_matches_ewald(end, acc, end["phi"])

    def test_precision_falls_again_as_forces_grow(self) -> None:
        # The precise grade would take half as many pairs for the same particles.
        quiet, arguments = zeldovich(10, 0.005)["pos"], f"{BOX} bEpsAccStep=0"
        start = make_snapshot(quiet, 40 * (quiet - lattice(10)["pos"]), 1e-3, 0.002, "positions")
        end, _, (*_, grown) = self.forces_after(start, 2, f"{arguments} -dt 1")
        *_, (fresh,) = self.forces_after(in_box(end["pos"], 0.002), 1, f"{arguments} -dt 1e-6")
        self.assertGreater(grown["pairs"], 0.9 * fresh["pairs"])


if __name__ == "__main__":
    main()
