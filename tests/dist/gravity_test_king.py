"""ChaNGa's King sphere test, from its own parameter file."""

import os
import unittest
from pathlib import Path

import numpy as np
from gravity_support import WhimgravCase, main, read_log, read_snapshot, skip_if_sanitized

PROBLEM = Path(os.environ.get("SHARED_DIR", "/nonexistent")).resolve() / "data" / "teststep"


@unittest.skipUnless(PROBLEM.is_dir(), "SHARED_DIR does not hold data/teststep")
class KingSphere(WhimgravCase):
    def check_run(self, processes: int) -> None:
        for name in ("test_pg.param", "king_soft.bin"):
            (self.folder / name).symlink_to(PROBLEM / name)
        self.succeed("test_pg.param", processes=processes, threads=2 if processes == 1 else 1)
        log = read_log(self.folder / "pgtest_ms.log")
        np.testing.assert_allclose(log["time"], np.linspace(0, 1, 11))
        self.assertAlmostEqual(log["total"][-1], -32.19, delta=0.005)
        self.assertLessEqual(np.abs(log["total"] / log["total"][0] - 1).max(), 2e-5)

        theirs = read_log(PROBLEM / "changa-output" / "pgtest_ms.log")
        for column in ("kinetic", "potential", "virial", "total_virial"):
            np.testing.assert_allclose(log[column], theirs[column], rtol=2e-3, err_msg=column)
        for column in ("lx", "ly", "lz"):
            np.testing.assert_allclose(log[column], theirs[column], atol=5e-4, err_msg=column)
        self.assertEqual(read_snapshot(self.folder / "pgtest_ms.000010").time, 1)

    @skip_if_sanitized
    def test_one_process(self) -> None:
        self.check_run(1)

    @skip_if_sanitized
    def test_two_processes(self) -> None:
        self.check_run(2)

    @skip_if_sanitized
    def test_three_processes(self) -> None:
        self.check_run(3)

    def test_forces(self) -> None:
        king = read_snapshot(PROBLEM / "king_soft.bin")
        self.assert_accurate(king, *self.forces(king))


if __name__ == "__main__":
    main()
