"""The cloudwind example on a real card, where it gives the CPU's bits. Skipped without one."""

import sys
import unittest

import cloudwind_checks

SKIPPED = 77


class Cloudwind(cloudwind_checks.Checks):
    device = "gpu"

    def test_sod(self):
        self.check_sod([(0, 0), (1, 1), (2, 3)])

    def test_same_bits_on_any_layout(self):
        for scalars, layout, blocks in [
            (0, "-n 1 -t 1", "1x1x1"),
            (1, "-n 2 -t 1 --chaos 1", "2x2x2"),
            (4, "-n 2 -t 2 --chaos 2", "3x1x2"),
        ]:
            options = f"--cells 75x41x30 --steps 7 --scalars {scalars}"
            self.assert_same_as_one_cpu_block(options, [(layout, f"--device gpu --blocks {blocks}")])


if __name__ == "__main__":
    complaint = cloudwind_checks.attempt("-n 1 -t 1", "--device gpu --cells 2x2x2 --steps 0").stderr
    if "cannot use the GPU" in complaint:
        print(complaint, end="")
        sys.exit(SKIPPED)
    unittest.main()
