"""How a job ends: its status, its message, and that nothing of it is left."""

import os
import signal
import unittest

from jobs import FOREVER, MEMBER, WHIMRUN, JobTest, shell

# A child, and a daemon in a session of its own that holds none of the rank's streams.
START_FAMILY = f"{FOREVER} & (setsid {FOREVER} <&- >&- 2>&- &)"


class Endings(JobTest):
    def start_ready(self, script):
        """Two ranks that have run `script` and now wait for ever."""
        job = self.start("-n", "2", *shell(f"{script}; echo ready; exec {FOREVER}"))
        self.assertEqual([job.stdout.readline() for _ in range(2)], ["ready\n"] * 2)
        return job

    def test_the_failing_rank_gives_the_status_and_the_verdict_comes_last(self):
        script = f"((WHIM_RANK == 2)) || exec {FOREVER}; printf 'last words' >&2; exit 7"
        result = self.run_job("-n", "3", *shell(script))
        self.assert_fails(result, 7, r"\Alast words\nwhimrun: rank 2 on \S+ exited with status 7\n\Z")

    def test_a_killed_rank_is_named_with_its_signal(self):
        result = self.run_job("-n", "3", *shell(f"((WHIM_RANK == 1)) && kill -KILL $$; exec {FOREVER}"))
        self.assert_fails(result, 137, r"rank 1 on \S+ was killed by signal 9 \(Killed\)")

    def test_the_others_may_tidy_up_but_cannot_change_the_status(self):
        script = f"""trap 'echo tidied; kill $!; exit 9' TERM
                     ((WHIM_RANK)) && {{ {FOREVER} & }}
                     {MEMBER} barrier 0:desert; ((WHIM_RANK)) || exit 4; wait"""
        result = self.run_job("-n", "2", *shell(script))
        self.assertEqual((result.returncode, result.stdout), (4, "tidied\n"))

    def test_a_rank_that_ignores_sigterm_is_killed(self):
        script = f"trap '' TERM; {MEMBER} barrier 0:desert; ((WHIM_RANK)) && exec {FOREVER}; exit 5"
        self.assert_fails(self.run_job("-n", "2", *shell(script)), 5, "rank 0")

    def test_a_failure_after_an_orderly_shutdown_does_not_signal_the_others(self):
        script = f"trap 'echo signalled' TERM; {MEMBER} barrier; ((WHIM_RANK)) || exit 6; {FOREVER} & wait"
        result = self.run_job("-n", "2", *shell(script))
        self.assertEqual((result.returncode, result.stdout), (6, ""))

    def test_success_leaves_no_descendants(self):
        self.assertEqual(self.output_of("-n", "2", *shell(f"{START_FAMILY}; echo done")), "done\ndone\n")

    def test_signals_end_the_job_and_then_whimrun(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number.name):
                job = self.start_ready(f"(setsid {FOREVER} <&- >&- 2>&- &)")
                job.send_signal(number)
                result = self.finish(job)
                self.assertEqual((result.returncode, result.stderr, self.processes()), (-number, "", []))

    def test_ctrl_c_blames_no_rank(self):
        job = self.start_ready(START_FAMILY)
        os.killpg(job.pid, signal.SIGINT)
        result = self.finish(job)
        self.assertEqual((result.returncode, result.stderr), (-signal.SIGINT, ""))

    def test_sigkill_leaves_no_descendants(self):
        job = self.start_ready(f"trap '' TERM; {START_FAMILY}")
        job.kill()
        self.wait_until(lambda: not self.processes())

    def test_ranks_die_with_the_supervisor(self):
        job = self.start("-n", "2", *shell(f"echo $PPID; exec {FOREVER}"))
        os.kill(int(job.stdout.readline()), signal.SIGKILL)
        self.assert_fails(self.finish(job), 137, "supervisor was killed by signal 9")
        self.wait_until(lambda: not self.processes())

    def test_nohup_is_respected(self):
        job = self.start(WHIMRUN, *shell("echo ready; read; echo survived"), program="nohup")
        job.stdout.readline()
        os.killpg(job.pid, signal.SIGHUP)
        result = self.finish(job)
        self.assertEqual((result.returncode, result.stdout), (0, "survived\n"))

    def test_ranks_get_the_signal_handling_that_whimrun_got(self):
        show = ["-E", "^Sig(Blk|Ign)", "/proc/self/status"]
        self.assertEqual(self.output_of("grep", *show), self.output_of(*show, program="grep"))

    def test_running_out_of_descriptors(self):
        # Each limit leaves another number free. Only whimrun can end what the ranks have started.
        for limit in (60, 61, 62):
            script = f'ulimit -n {limit}; "$0" -n 50 sh -c "{FOREVER} & wait"'
            result = self.run_job("-c", script, WHIMRUN, program="bash")
            self.assert_fails(result, 1, r"cannot open pipes for rank \d+: Too many open files")


unittest.main(verbosity=2)
