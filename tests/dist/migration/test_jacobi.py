"""The Jacobi example agrees with a serial solver, however its blocks are balanced."""

import os
import subprocess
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
    def test_every_strategy_gives_the_serial_answer(self):
        expected = f"After {STEPS} steps the cube holds {serial_heat():.6f} units of heat\n"
        for layout, strategy in [
            ("-n 1 -t 1", "none"),
            ("-n 1 -t 3", "greedy"),
            ("-n 2 -t 1", "in-order"),
            ("-n 2 -t 2 --chaos 1", "refine"),
        ]:
            with self.subTest(layout=layout, strategy=strategy):
                command = [os.environ["WHIMRUN"], *layout.split(), str(JACOBI), strategy, str(STEPS)]
                result = subprocess.run(command, capture_output=True, text=True, timeout=120)
                self.assertEqual((result.returncode, result.stdout), (0, expected), result.stderr)
                self.assertEqual("Moved" in result.stderr, strategy != "none")


unittest.main()
