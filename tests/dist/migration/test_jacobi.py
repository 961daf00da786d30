"""The Jacobi example agrees with a serial solver, however it is balanced and restarted."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

JACOBI = Path(os.environ["BUILD_DIR"], "examples/jacobi")
BLOCKS, CELLS, FLOOR_SWEEPS = 4, 16, 20
STEPS = 7


def relaxed(block, sweeps):
    inside = (slice(1, -1),) * 3
    block = block.copy()
    for _ in range(sweeps):
        block[inside] = sum(np.roll(block, shift, axis) for axis in range(3) for shift in (-1, 1))[inside] / 6
    return block[inside]


def serial_heat():
    cube = np.zeros((BLOCKS * CELLS + 2,) * 3)
    cube[0] = 1
    for _ in range(STEPS):
        old = cube.copy()
        for point in np.ndindex(BLOCKS, BLOCKS, BLOCKS):
            window = tuple(slice(i * CELLS, (i + 1) * CELLS + 2) for i in point)
            cube[window][1:-1, 1:-1, 1:-1] = relaxed(old[window], FLOOR_SWEEPS if point[0] == 0 else 1)
    return cube[1:-1].sum()


class Jacobi(unittest.TestCase):
    expected = f"After {STEPS} steps the cube holds {serial_heat():.6f} units of heat\n"

    def run_jacobi(self, layout, *arguments):
        command = [os.environ["WHIMRUN"], *layout.split(), JACOBI, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result

    def test_every_strategy_gives_the_serial_answer(self):
        for layout, strategy in [
            ("-n 1 -t 1", "none"),
            ("-n 1 -t 3", "greedy"),
            ("-n 2 -t 1", "in-order"),
            ("-n 2 -t 2 --chaos 1", "refine"),
        ]:
            with self.subTest(layout=layout, strategy=strategy):
                result = self.run_jacobi(layout, strategy, STEPS)
                self.assertEqual(result.stdout, self.expected)
                self.assertEqual("Moved" in result.stderr, strategy != "none")

    def test_a_restart_on_another_layout_gives_it_too(self):
        with tempfile.TemporaryDirectory() as directory:
            self.run_jacobi("-n 2 -t 1", "greedy", STEPS - 2, directory)
            result = self.run_jacobi("-n 1 -t 3", "greedy", STEPS, directory)
        self.assertIn(f"Restarted at step {STEPS - 2}\n", result.stderr)
        self.assertEqual(result.stdout, self.expected)


unittest.main()
