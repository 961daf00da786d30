"""Starts jobs for whimrun's tests, and fails any test that leaves a process behind."""

import contextlib
import os
import signal
import subprocess
import time
import unittest
import uuid
from pathlib import Path

WHIMRUN = os.environ["WHIMRUN"]
MEMBER = str(Path(os.environ["BUILD_DIR"], "tests/dist/launcher/member"))
DEADLINE = 60  # seconds; only a hang reaches it
FOREVER = "sleep 600"


def shell(script):
    return ["bash", "-c", script]


def inherit_no_ignored_signals():
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


class JobTest(unittest.TestCase):
    def setUp(self):
        self.mark = uuid.uuid4().hex
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("WHIM_")}
        self.environment.update(JOB_TEST_MARK=self.mark, LC_ALL="C")
        self.started = []
        # A background shell ignores some signals, and whimrun would respect that.
        inherit_no_ignored_signals()
        self.addCleanup(self.clean_up)

    def tearDown(self):
        self.assertEqual(self.processes(), [], "processes outlived whimrun")

    def clean_up(self):
        for pid in self.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        for job in self.started:
            with job:
                pass

    def processes(self):
        """The live processes that this test started, directly or not."""
        found = []
        for path in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if self.mark.encode() in (path / "environ").read_bytes():
                    found.append(int(path.name))
        return found

    def wait_until(self, condition):
        give_up = time.monotonic() + DEADLINE
        while not condition():
            self.assertLess(time.monotonic(), give_up, "waited in vain")
            time.sleep(0.01)

    def start(self, *arguments, program=WHIMRUN, **options):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        job = subprocess.Popen(
            [program, *arguments],
            env=self.environment,
            text=True,
            start_new_session=True,
            **(streams | options),
        )
        self.started.append(job)
        return job

    def finish(self, job, stdin=None):
        stdout, stderr = job.communicate(stdin, timeout=DEADLINE)
        return subprocess.CompletedProcess(job.args, job.returncode, stdout, stderr)

    def run_job(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))

    def output_of(self, *arguments, **options):
        result = self.run_job(*arguments, **options)
        self.assertEqual((result.returncode, result.stderr or ""), (0, ""))
        return result.stdout

    def sorted_lines_of(self, *arguments, **options):
        return sorted(self.output_of(*arguments, **options).splitlines())

    def assert_fails(self, result, status, message):
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertRegex(result.stderr, message)
