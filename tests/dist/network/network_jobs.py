"""The programs of the network's tests."""

import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "launcher"))
from jobs import JobTest


def program(name):
    return str(Path(os.environ["BUILD_DIR"], "tests/dist", name))


class NetworkTest(JobTest):
    def assert_passes(self, scenario, *command, **options):
        self.assertEqual(self.output_of(*command, scenario, **options), f"passed {scenario}\n")
