"""Starts whimtest for its own tests, which fail if they leave a process behind."""

import os
import re
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "launcher"))
import jobs

WHIMTEST = os.environ["WHIMTEST"]
ASSERTING = str(Path(os.environ["BUILD_DIR"], "tests/dist/harness/asserting"))
FOREVER = jobs.FOREVER
shell = jobs.shell


def only(processes="1", threads="1", transport="shm", chaos="off"):
    """Options for one run, or for the lists that are given."""
    return ["-n", processes, "-t", threads, "--transport", transport, "--chaos", chaos]


def verdicts(result):
    return re.findall(r"^(?:not )?ok .*", result.stdout, re.MULTILINE)


def reruns(result):
    return re.findall(r"^# rerun: (.*)", result.stdout, re.MULTILINE)


class SuiteTest(jobs.JobTest):
    def setUp(self):
        super().setUp()
        scratch = tempfile.TemporaryDirectory(prefix="whimtest's folder ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def start(self, *arguments, program=WHIMTEST, **options):
        return super().start(*arguments, program=program, **({"cwd": self.folder} | options))

    def suite(self, status, *arguments, **options):
        result = self.run_job(*arguments, **options)
        self.assertEqual((result.returncode, result.stderr), (status, ""), result.stdout)
        return result

    def rerun_last_failure(self, result):
        return self.suite(1, "-c", reruns(result)[-1], program="bash", cwd="/")
