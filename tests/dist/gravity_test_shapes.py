"""Systems that strain the tree, the acceptance test or single precision, against a direct sum."""

import os
from unittest import mock

import numpy as np
from gravity_exact import relative_errors
from gravity_shapes import at_rest, hard_shapes
from gravity_support import DEVICE, WhimgravCase, cluster, main, make_snapshot, timings

COUNT = int(os.environ.get("SHAPE_PARTICLES", "12000"))


class Shapes(WhimgravCase):
    def test_hard_shapes_on_one_and_three_processes(self) -> None:
        for name, snapshot in hard_shapes(COUNT).items():
            for processes in (1, 3):
                with self.subTest(name, processes=processes):
                    self.assert_accurate(snapshot, *self.forces(snapshot, processes=processes, threads=1))

    def test_a_lattice_at_the_loosest_tolerance(self) -> None:
        """Its cells have particles in every corner, where expansions are worst."""
        snapshot = at_rest(np.indices((48, 48, 48)).reshape(3, -1).T + 0.5)
        self.assert_accurate(snapshot, *self.forces(snapshot, "dForceTolerance=1e-2"), 1e-2)

    def test_a_line_whose_pulls_cancel_on_both_sides_of_the_change_of_precision(self) -> None:
        snapshot = at_rest(np.random.default_rng(1).random((8000, 1)) * [1, 0, 0], soft=2e-3)
        for tolerance in (1e-4, 1e-5):
            with self.subTest(tolerance=tolerance):
                acc = self.forces(snapshot, f"dForceTolerance={tolerance}")[0]
                targets, exact, _ = snapshot.exact
                self.assertLessEqual(np.percentile(relative_errors(acc[targets], exact), 99), tolerance)

    def test_an_evenly_spaced_line_whose_neighbours_pulls_cancel(self) -> None:
        """Floats are too coarse for it. A mass beyond its end keeps forces off zero."""
        count = 20000
        pos = np.r_[-0.1, np.arange(count) / count][:, None] * [1, 0.5, 0]
        snapshot = at_rest(pos, np.r_[30, np.full(count, 1 / count)], 1e-6)
        for processes in (1, 3):
            with self.subTest(processes=processes):
                self.assert_accurate(snapshot, *self.forces(snapshot, processes=processes, threads=1))

    def test_a_light_filament_around_a_heavy_particle(self) -> None:
        """Its cells have much of their mass at their ends, where the series converges slowly."""
        angles = np.linspace(0, 4, 10000)
        arc = np.column_stack([np.cos(angles), 0.8 * np.sin(angles), 0.6 * np.sin(angles)])
        for mass in (1e-3, 3e-4):
            with self.subTest(mass=mass):
                snapshot = at_rest(np.r_[[[0, 0, 0]], arc], np.r_[1, np.full(10000, mass / 10000)], 1e-5)
                self.assert_accurate(snapshot, *self.forces(snapshot))

    def test_a_hierarchical_triple(self) -> None:
        snapshot = at_rest([[1, 1, 1], [1 + 3e-9, 1, 1 - 4e-9], [-2, 0, 0]])
        self.assert_accurate(snapshot, *self.forces(snapshot), tolerance=1e-5)

    def test_an_escaper_does_not_make_the_work_quadratic_or_precise(self) -> None:
        self.save(hard_shapes(COUNT)["escaper"])
        (first,) = timings(self.succeed("-I input -o run -n 0 -v 1"), "first")
        self.assertLess(first["pairs"], 2500)
        self.assertEqual(first["raised"], 0)

    def test_forces_that_fall_steeply_within_a_step(self) -> None:
        base = cluster(COUNT)
        start = make_snapshot(base["pos"], 100 * base["vel"], base["mass"], 0)
        end, acc, _ = self.forces_after(start, 1, "-dt 1", processes=2)
        self.assert_accurate(end, acc, end["phi"])

    def test_a_cluster_too_small_for_single_precision_is_an_error(self) -> None:
        pos = cluster(2000)["pos"]
        pos[0] = 1e25
        self.save(at_rest(pos))
        self.refuse("-I input -o run -n 1 -dt 1e-9", "infinite")

    def test_interaction_lists_that_outgrow_their_room(self) -> None:
        if DEVICE != "gpu":
            self.skipTest("only the GPU stores its lists")
        snapshot = cluster(80000, soft=1)
        self.assert_accurate(snapshot, *self.forces(snapshot, processes=2))

    def test_each_vector_width(self) -> None:
        if DEVICE != "cpu":
            self.skipTest("vector widths belong to the CPU")
        snapshot = cluster(4000, soft=np.geomspace(1e-4, 0.1, 4000))
        self.save(snapshot)
        for width, name in (("portable", "portable"), ("avx2", "AVX2"), ("avx512", "AVX-512")):
            with self.subTest(width), mock.patch.dict(os.environ, WHIMGRAV_VECTORS=width):
                probe = self.launch("-I input -n 0 +overwrite")
                if width != "portable" and probe.returncode and "WHIMGRAV_VECTORS" in probe.stderr:
                    self.skipTest(probe.stderr)
                self.assertIn(name, probe.stdout)
                self.assert_accurate(snapshot, *self.forces(snapshot, processes=2))


if __name__ == "__main__":
    main()
