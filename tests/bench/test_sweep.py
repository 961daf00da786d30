"""The sweep's exercises are right, and its verdicts follow from what it measures. No time is judged."""

import argparse
import contextlib
import io
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from plumbing import output_of, program
from sweep import Cost, flags_of, sweep
from sweep_cases import EXERCISE, Case

ALL = [sys.executable, Path(__file__).with_name("all.py")]


class Sweep(unittest.TestCase):
    def test_every_exercise_passes_its_own_checks_under_chaos(self) -> None:
        names = [line.split()[0] for line in output_of(EXERCISE).splitlines()]
        self.assertIn("sparse-grow", names)
        with tempfile.TemporaryDirectory() as folder:
            for name in names:
                with self.subTest(name):
                    output_of(program("whimrun"), "-t", 2, "--chaos", 1, EXERCISE, name, 7, cwd=folder)

    def test_flags(self) -> None:
        usual, case = Cost(1, 1, 10), Case("any", 1, "", "")
        self.assertEqual(flags_of(case, usual, Cost(12, 100, 100)), [])
        self.assertEqual(flags_of(case, usual, Cost(100, 1, 1000)), ["TIME", "MEMORY"])

    def row_of(self, case: Case) -> str:
        options = argparse.Namespace(
            size=None, quick=False, repeats=1, processes=1, threads=1, device="cpu", deadline=60, folder=None
        )
        with contextlib.redirect_stdout(io.StringIO()) as row:
            self.assertFalse(sweep(options, case))
        return row.getvalue()

    def test_it_sees_memory_grow(self) -> None:
        hoard = Case("hoard", 10**6, "", "dd if=/dev/zero of=/dev/null bs=$n count=1", keeps_nothing=True)
        self.assertIn("MEMORY", self.row_of(hoard))

    def test_it_names_a_failure(self) -> None:
        self.assertIn("FAILED at n = 100\n", self.row_of(Case("brittle", 10, "", "test $n -lt 100")))

    def test_names_choose_what_runs(self) -> None:
        listed = [line.split()[0] for line in output_of(*ALL, "--list", "gas", "sparse-*").splitlines()]
        self.assertEqual(listed, ["gas", "sweep"])
        refusal = subprocess.run([*ALL, "gas", "gaz"], capture_output=True, text=True, check=False)
        self.assertEqual((refusal.returncode, refusal.stdout), (1, ""))
        self.assertIn("no area or case is named gaz", refusal.stderr)


if __name__ == "__main__":
    unittest.main(verbosity=2)
