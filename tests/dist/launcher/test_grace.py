"""SIGTERM gives the ranks time to save their work, on one host and on several."""

import os
import signal
import unittest

from jobs import FOREVER
from remote_jobs import STUB_SHELL, RemoteJobTest

# Longer than the grace period of any other ending. Ignoring the signal first keeps a repeat from the sleep.
SAVE_SLOWLY = "trap 'trap \"\" TERM; kill $! 2>&-; sleep 1.3; echo saved; exit' TERM"
LINGER = f"trap 'trap \"\" TERM; echo asked; exec {FOREVER}' TERM"


class Grace(RemoteJobTest):
    def layouts(self):
        # As with ssh, the shell stays in whimrun's process group and the agent does not.
        self.remote_shell = f"""sh -c 'setsid "$@"; exit' sh {STUB_SHELL}"""
        return [["-n", "2"], self.on("a b")]

    def start_asked(self, options, script=LINGER):
        job = self.start_ready(*options, script=script)
        job.terminate()
        self.assertEqual([job.stdout.readline() for _ in range(2)], ["asked\n"] * 2)
        return job

    def test_ranks_finish_saving_after_a_signal_to_the_group(self):
        jobs = [self.start_ready(*options, script=SAVE_SLOWLY) for options in self.layouts()]
        for job in jobs:
            os.killpg(job.pid, signal.SIGTERM)
        for result in map(self.finish, jobs):
            self.assertEqual((result.returncode, result.stdout), (-signal.SIGTERM, "saved\n" * 2))

    def test_the_time_runs_out(self):
        for job in [self.start_asked(["--grace", "1", *options]) for options in self.layouts()]:
            self.assert_fails(self.finish(job), -signal.SIGTERM, r"\Awhimrun: killed .* 1 s after SIGTERM")

    def test_other_signals_cut_it_short(self):
        for number in (signal.SIGINT, signal.SIGKILL):
            jobs = [self.start_asked(options) for options in self.layouts()]
            for job in jobs:
                job.send_signal(number)
            for result in map(self.finish, jobs):
                self.assertEqual((result.returncode, result.stderr), (-number, ""))
            self.wait_until(lambda: not self.processes())

    def test_a_failure_cuts_it_short_and_is_named(self):
        script = f"trap 'trap \"\" TERM; echo asked; ((WHIM_RANK)) && exit 5; exec {FOREVER}' TERM"
        for job in [self.start_asked(options, script) for options in self.layouts()]:
            self.assert_fails(self.finish(job), -signal.SIGTERM, r"rank 1 on \S+ exited with status 5")


unittest.main(verbosity=2)
