"""The benchmarks still understand whimgrav's output, and measure what they say. No time is judged."""

import csv
import os
import subprocess
import sys
import unittest
from pathlib import Path

from gravity_boxes import zeldovich
from gravity_support import (
    DEADLINE_SECONDS,
    DEVICE,
    WHIMGRAV,
    WHIMRUN,
    WhimgravCase,
    main,
    make_snapshot,
    skip_if_sanitized,
)

BENCH = Path(__file__).resolve().parents[1] / "bench"
TOOLS = Path(os.environ.get("SHARED_DIR", "/nonexistent")).resolve() / "tools"


class Benchmarks(WhimgravCase):
    def output(self, script: str, *arguments: str | Path) -> str:
        command = [sys.executable, BENCH / script, "--whimgrav", WHIMGRAV, "--whimrun", WHIMRUN]
        command += ["--threads", "2", *arguments]
        return subprocess.check_output(command, cwd=self.folder, text=True, timeout=DEADLINE_SECONDS)

    def table(self, script: str, arguments: str) -> list[dict[str, str]]:
        """The rows under the last heading."""
        output = self.output(script, "--tools", TOOLS, "--cache", ".", "--steps", "2", *arguments.split())
        heading, *rows = output.split("times in ms\n")[-1].splitlines()
        return [dict(zip(heading.split(), row.split(), strict=False)) for row in rows]

    def test_errors_follow_the_tolerance(self) -> None:
        self.table("gravity.py", f"--device {DEVICE} --sets disc --sizes 5k --tolerances 1e-2 1e-4 --csv out")
        loose, tight = csv.DictReader((self.folder / "out").read_text().splitlines())
        for column in ("first_p99", "p99"):
            self.assertTrue(0 < float(tight[column]) < 1e-4 < float(loose[column]) < 1e-2, (loose, tight))

    @unittest.skipUnless(TOOLS.is_dir(), "SHARED_DIR does not hold tools")
    def test_substeps_serve_a_hundredth_of_the_particles(self) -> None:
        rows = self.table("gravity_substeps.py", f"--device {DEVICE} --sizes 20k")
        self.assertEqual([row["set"] for row in rows], ["innermost", "random"])
        for row in rows:
            self.assertEqual(row["evals"], "8")
            self.assertAlmostEqual(float(row["active"].rstrip("%")), 1, delta=0.1)

    def test_a_tiled_box_has_the_forces_of_its_tile(self) -> None:
        self.save(make_snapshot(zeldovich(6, 0.3)["pos"], 0, 1 / 216, 0.01))
        (row,) = self.table(
            "gravity_periodic.py", f"--device {DEVICE} --snapshots input --tiles 2 --sample 200"
        )
        self.assertEqual((row["set"], row["N"]), ("input*2^3", "1728"))
        self.assertTrue(0 < float(row["p99"]) < 1e-3, row)

    @skip_if_sanitized
    def test_mixtures_are_judged_against_their_tolerance(self) -> None:
        arguments = ["--device", DEVICE, "--mixtures", "1", "--first-seed", "1124"]  # a small one
        self.assertIn("1 of 1 within", self.output("gravity_accuracy.py", *arguments))
        self.assertIn(
            "0 of 1 within", self.output("gravity_accuracy.py", *arguments, "--params", "dSoft=0.2")
        )

    def test_scaling_compares_the_right_layouts(self) -> None:
        rows = self.table("gravity_scaling.py", "--sets disc --sizes 2k")
        self.assertEqual([(row["layout"], row["reference"]) for row in rows], [("1x2", "2"), ("2x1", "1")])


if __name__ == "__main__":
    main()
