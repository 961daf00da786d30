"""The cloudwind example on the CPU and on the test device."""

import os
import unittest
from pathlib import Path

import cloudwind_checks
import numpy as np
from cloudwind_checks import attempt, run, sod_errors

ON_TEST_DEVICE = Path(os.environ["BUILD_DIR"], "tests/gpu/cloudwind_device")


class Cloudwind(cloudwind_checks.Checks):
    def test_sod_along_each_axis(self):
        self.check_sod([(0, 0), (1, 1), (2, 3)])

    def test_sod_converges(self):
        coarse, fine = (
            sod_errors(run("-n 1 -t 1", f"--problem sod --cells {n}x1x1 --device cpu")[1], 0)
            for n in (100, 400)
        )
        np.testing.assert_array_less(fine, coarse / 2.5)

    def test_cloud_keeps_its_mass_and_gains_speed(self):
        options = "--cells 40x24x24 --scalars 2 --device cpu"
        (_, start), (_, end) = (run("-n 1 -t 2", f"{options} --time {time}") for time in (0, 0.1))
        np.testing.assert_allclose(end[5:].sum(axis=(1, 2, 3)), start[5:].sum(axis=(1, 2, 3)), rtol=1e-12)
        self.assertGreater((end[5] * end[1] / end[0]).sum() / end[5].sum(), 0.01)
        np.testing.assert_allclose(end[0], end[0, ::-1, ::-1], rtol=1e-9)
        self.assertLess(np.abs(end[5] / end[0] - 0.5).max(), 0.501)

    def test_same_bits_on_any_layout(self):
        variants = [
            ("-n 2 -t 2 --chaos 1", "--device cpu --blocks 3x2x4"),
            ("-n 3 -t 1 --chaos 2 --transport tcp", "--device cpu"),
        ]
        lines = {
            self.assert_same_as_one_cpu_block(f"--cells 21x13x9 --steps 7 --scalars {scalars}", variants)
            for scalars in (0, 1, 4)
        }
        self.assertEqual(len(lines), 3)

    def test_same_bits_on_the_test_device(self):
        for scalars, layout in enumerate(["-n 1 -t 2", "-n 2 -t 1 --chaos 3", "-n 3 -t 2 --chaos 4"]):
            options = f"--cells 12x9x8 --steps 3 --scalars {scalars**2}"
            self.assert_same_as_one_cpu_block(
                options, [(layout, "--device gpu --blocks 2x2x2")], ON_TEST_DEVICE
            )

    def test_refusals(self):
        for options, complaint in {
            "--cells 8x8": "--cells takes three numbers",
            "--scalars -1": "--scalars takes a whole number",
            "--cells 999999999x999999999x999999999": "more than 1e+15 values",
            "--cells 8x8x8 --blocks 1x5x1": "fewer than 2 cells along y",
            "--output missing/state.npy": "cannot write missing/state.npy",
        }.items():
            result = attempt("-n 1 -t 1", f"--device cpu {options}")
            self.assertEqual(result.returncode, 1)
            self.assertIn(complaint, result.stderr)


if __name__ == "__main__":
    unittest.main()
