"""The tolerances that need double precision. Rounding to the files' floats takes up about 5e-8 of them."""

import os

import numpy as np
from gravity_exact import relative_errors
from gravity_shapes import hard_shapes, make_shape, step_length
from gravity_support import DEVICE, Snapshot, WhimgravCase, cluster, main

COUNT = 8000
TOLERANCES = (1e-6, 1e-7)


class Precise(WhimgravCase):
    def check(self, name: str, snapshot: Snapshot, layouts: tuple[int, ...] = (1, 3)) -> None:
        for tolerance in TOLERANCES:
            for processes in layouts:
                with self.subTest(name, tolerance=tolerance, processes=processes):
                    arguments, threads = f"dForceTolerance={tolerance}", 2 if processes == 1 else 1
                    found = self.forces(snapshot, arguments, processes=processes, threads=threads)
                    self.assert_accurate(snapshot, *found, tolerance)

    def test_shapes_on_one_and_three_processes(self) -> None:
        for name in ("merger", "zoom", "black_hole", "unequal_softenings", "far_away", "large_units"):
            self.check(name, make_shape(name, COUNT))

    def test_forces_that_cancel_and_very_close_pairs(self) -> None:
        shapes = hard_shapes(COUNT)
        for name in ("filament", "tight binaries"):
            self.check(name, shapes[name], layouts=(3,))

    def test_a_system_large_enough_for_expansions_to_matter(self) -> None:
        """At these tolerances a small one is summed mostly by pairs."""
        self.check("disc", make_shape("disc", 50000), layouts=(2,))

    def test_forces_after_steps_with_rungs(self) -> None:
        start = make_shape("merger", COUNT)
        arguments = f"-dt {step_length(start.families['dark'], COUNT)} -eta 0.1 dForceTolerance=1e-7"
        end, acc, steps = self.forces_after(start, 2, arguments, processes=3, threads=1)
        self.assertGreater(min(step["evaluations"] for step in steps), 1)
        self.assert_accurate(end, acc, end["phi"], 1e-7)

    def test_shared_and_global_scratch_agree_with_each_other_and_the_cpu(self) -> None:
        if DEVICE != "gpu":
            self.skipTest("needs a GPU")
        snapshot, arguments = make_shape("merger", COUNT), "dForceTolerance=1e-7"
        in_shared = self.forces(snapshot, arguments)
        in_global = self.forces(snapshot, arguments, env=os.environ | {"WHIM_GPU_SHARED_MEMORY": "0"})
        np.testing.assert_array_equal(in_shared[0], in_global[0])
        np.testing.assert_array_equal(in_shared[1], in_global[1])
        self.assert_accurate(snapshot, *in_global, 1e-7)
        on_cpu, _ = self.forces(snapshot, f"{arguments} --device cpu")
        self.assert_small(relative_errors(in_global[0], on_cpu), 2e-7)

    def test_a_tighter_tolerance_is_refused(self) -> None:
        self.save(cluster(100))
        self.refuse("-I input -n 0 dForceTolerance=9e-8", "dForceTolerance", "1e-07")
        self.assertEqual(self.files(), ["input"])


if __name__ == "__main__":
    main()
