"""Runs the runtime's test programs, with the launcher tests' deadline and search for leftover processes."""

import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "launcher"))
from jobs import JobTest

BUILD_DIR = Path(os.environ["BUILD_DIR"])


def program(name):
    return str(BUILD_DIR / "tests/dist/runtime" / name)


class RuntimeTest(JobTest):
    def lines_of(self, layout, path, *arguments):
        """The output of a job that must succeed. `layout` holds whimrun's options."""
        return self.output_of(*layout.split(), path, *arguments).splitlines()

    def run_scenario(self, layout, name, scenario):
        with self.subTest(layout=layout, scenario=scenario):
            self.assertEqual(self.lines_of(layout, program(name), scenario), [f"passed {scenario}"])
