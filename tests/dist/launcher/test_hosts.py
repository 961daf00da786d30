"""Jobs on several hosts, through a stub remote shell."""

import os
import shutil
import signal
import subprocess
import unittest

from jobs import FOREVER, MEMBER, WHIMRUN, shell
from remote_jobs import RemoteJobTest


class Hosts(RemoteJobTest):
    def test_arguments_directory_and_variables_arrive_intact(self):
        odd = 'it\'s "odd"  $HOME `x` \\ ;*'
        directory = self.folder / odd
        directory.mkdir()
        whimrun = shutil.copy(WHIMRUN, directory)
        self.environment.update(WHIM_NOTE=f"{odd}=\n", NOT_OURS="set")
        script = 'printf "[%s]" "$(pwd -P)" "$WHIM_NOTE" "$WHIM_CHAOS" "$NOT_OURS" "$WHIM_THREADS" "$@"'
        arguments = [odd, "", "two\nlines", "-n"]
        command = ["--chaos", "7", *shell(script), "name", *arguments]
        output = self.output_of(*self.on("a", 1), *command, program=whimrun, cwd=directory)
        expected = [directory.resolve(), f"{odd}=\n", "7", "", "", *arguments]
        self.assertEqual(output, "".join(f"[{word}]" for word in expected))

    def test_ranks_gather_whatever_a_login_prints(self):
        lines = self.sorted_lines_of(*self.on("a chatty", 3), MEMBER, "identify", "gather")
        self.assertEqual(lines, ["0 of 3", "1 of 3", "2 of 3"])

    def test_input_reaches_only_rank_0(self):
        text = "".join(f"{number}\n" for number in range(300_000))
        (self.folder / "input").write_text(text)
        with open(self.folder / "input") as file:
            self.assertTrue(self.output_of(*self.on("a b", 3), "cat", stdin=file) == text)

    def test_unread_input_holds_nothing_back(self):
        with open("/dev/zero") as endless:
            self.assertEqual(self.output_of(*self.on("a b"), MEMBER, "gather", stdin=endless), "")

    def test_last_lines_are_never_lost(self):
        for _ in range(20):
            result = self.run_job(*self.on("a b"), *shell(f"{MEMBER} barrier; echo out; echo err >&2"))
            self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "out\n" * 2, "err\n" * 2))

    def test_a_stalled_reader_neither_keeps_ranks_alive_nor_loses_output(self):
        # More than whimrun itself queues, so the rest is still on its way when the job fails.
        lines, pid_file = 700_000, self.folder / "pid"
        script = f"""if ((WHIM_RANK)); then echo $$ >{pid_file}; trap '' TERM; exec {FOREVER}; fi
                     yes | head -n {lines}; until [[ -s {pid_file} ]]; do sleep 0.01; done; exit 3"""
        job = self.start(*self.on("a b"), *shell(script))
        self.wait_until(lambda: pid_file.exists() and pid_file.read_text())
        self.wait_until(lambda: int(pid_file.read_text()) not in self.processes())
        result = self.finish(job)
        self.assertEqual((result.returncode, result.stdout.count("y\n")), (3, lines))

    def test_a_closed_reader_ends_the_job(self):
        job = self.start(*self.on("a b"), "yes", stderr=subprocess.DEVNULL)
        job.stdout.close()
        self.assertEqual(self.finish(job).returncode, 128 + signal.SIGPIPE)

    def test_a_dead_rank_is_named(self):
        script = f"((WHIM_RANK == 3)) || exec {FOREVER}; printf 'last words' >&2; kill -KILL $$"
        result = self.run_job(*self.on("a b", 4), *shell(script))
        self.assert_fails(result, 137, r"\Alast words\nwhimrun: rank 3 on b was killed by signal 9 .*\n\Z")

    def test_a_deserter_is_named(self):
        result = self.run_job(*self.on("a b"), MEMBER, "1:desert", "barrier")
        self.assert_fails(result, 1, "rank 1 on b exited with status 0 while other ranks still waited")

    def test_a_failing_shell_shows_host_command_and_stderr(self):
        result = self.run_job(*self.on("a refusing hanging", 3), *FOREVER.split())
        verdict = "cannot start on host refusing: the remote shell exited with status 255"
        command = r"sh .*stub_shell.sh'? refusing .*whimrun.* --agent"
        self.assert_fails(result, 255, rf"\Astub: connection refused\nwhimrun: {verdict}: {command}.*\n\Z")

    def test_shells_that_start_no_agent(self):
        for self.remote_shell, status, message in [
            ("true", 1, "exited with status 0"),
            ("./absent", 127, "exited with status 127"),
            ("sh -c cat", 1, "garbled the connection"),
        ]:
            with self.subTest(self.remote_shell):
                result = self.run_job(*self.on("a"), "true")
                self.assert_fails(result, status, f"cannot start on host a: the remote shell {message}")

    def test_a_missing_program(self):
        result = self.run_job(*self.on("a"), "./absent")
        self.assert_fails(result, 127, r"cannot run ./absent: No such .*\nwhimrun: cannot start on host a")

    def test_a_missing_directory(self):
        directory = self.folder / "only here"
        directory.mkdir()
        result = self.run_job(*self.on("homeless"), "true", cwd=directory)
        self.assert_fails(
            result, 1, r"cannot enter .*/only here: No such .*\n.*cannot start on host homeless"
        )

    def test_an_agent_of_another_version_refuses(self):
        self.assert_fails(self.run_job("--agent", "0/0", "0", "1", "60"), 2, "this host has version")

    def test_a_host_that_never_answers(self):
        result = self.run_job("--host-timeout", "1", *self.on("hanging"), "true")
        self.assert_fails(result, 1, "cannot start on host hanging: the remote shell was silent for 1 s")

    def test_quiet_ranks_are_not_a_silent_host(self):
        self.assertEqual(self.output_of("++timeout", "2", *self.on("a"), "sleep", "2.5"), "")

    def test_ctrl_c_lets_ranks_tidy_up(self):
        job = self.start_ready(*self.on("a b"), script="trap 'echo tidied; kill $!' TERM")
        os.killpg(job.pid, signal.SIGINT)
        result = self.finish(job)
        self.assertEqual((result.returncode, result.stdout), (-signal.SIGINT, "tidied\n" * 2))


unittest.main(verbosity=2)
