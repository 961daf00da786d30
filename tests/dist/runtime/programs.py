"""Runs the runtime's test programs, with the launcher tests' deadline and search for leftover processes."""

import os
import re
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "launcher"))
from jobs import JobTest

BUILD_DIR = Path(os.environ["BUILD_DIR"])


def program(name):
    return str(BUILD_DIR / "tests/dist/runtime" / name)


def scenarios_of(name):
    source = Path(os.environ["SOURCE_DIR"], "tests/dist/runtime", f"{name}.c").read_text()
    return re.findall(r"SCENARIO\((\w+)\)", source)


class RuntimeTest(JobTest):
    def lines_of(self, layout, path, *arguments):
        """The output of a job that must succeed. `layout` holds whimrun's options."""
        return self.output_of(*layout.split(), path, *arguments).splitlines()

    def expect_lines(self, layout, lines, *command):
        """Has whimtest check that the job prints just these lines, in any order and on either stream."""
        with self.subTest(layout=layout, command=command), tempfile.NamedTemporaryFile("w") as expected:
            print(*lines, sep="\n", file=expected, flush=True)
            options = ["--transport", "auto", "--chaos", "off", *layout.split(), "--same-lines"]
            merged = ["sh", "-c", 'exec "$0" "$@" 2>&1', *command]
            result = self.run_job(
                *options, "--expect", expected.name, *merged, program=os.environ["WHIMTEST"]
            )
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def run_scenario(self, layout, name, scenario):
        with self.subTest(layout=layout, scenario=scenario):
            self.assertEqual(self.lines_of(layout, program(name), scenario), [f"passed {scenario}"])
