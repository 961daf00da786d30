"""The protocol between whimrun and its ranks, from both sides."""

import socket
import unittest

from jobs import FOREVER, MEMBER, JobTest, shell

DESERTED = r"rank 1 on \S+ exited with status 0 while other ranks still waited"


class Rendezvous(JobTest):
    def test_a_lone_process(self):
        self.assertEqual(self.output_of("gather", "barrier", "identify", program=MEMBER), "0 of 1\n")

    def test_gathers(self):
        for count in (1, 2, 3, 8):
            with self.subTest(ranks=count):
                lines = self.sorted_lines_of("-n", str(count), MEMBER, "gather", "barrier", "identify")
                self.assertEqual(lines, [f"{rank} of {count}" for rank in range(count)])

    def test_a_script_may_run_programs_in_turn(self):
        lines = self.sorted_lines_of("-n", "2", *shell(f"{MEMBER} barrier && {MEMBER} gather identify"))
        self.assertEqual(lines, ["0 of 2", "1 of 2"])

    def test_a_barrier_holds_and_naps_between_calls_of_progress(self):
        job = self.start("-n", "2", MEMBER, "0:read", "0:barrier", "1:idle-barrier", "identify")
        calls = [job.stdout.readline().split() for _ in range(100)]
        self.assertEqual({call[0] for call in calls}, {"idle"})
        # Naps reach a millisecond within ten calls; a busy machine only makes them longer.
        self.assertGreater(float(calls[-1][1]), 80)
        self.assertEqual(self.finish(job, "\n").returncode, 0)

    def test_a_rank_that_exits_0_too_early_fails_the_job(self):
        for case, command in {
            "others gather": [MEMBER, "1:desert", "barrier"],
            "others wait for messages": [MEMBER, "barrier", "1:desert", "hang"],
            "left before a gather": [MEMBER, "1:leave", "barrier"],
            "never joined": shell(f"((WHIM_RANK == 1)) || exec {MEMBER} barrier"),
            "gone before others join": shell(f"((WHIM_RANK == 1)) || {{ sleep 0.2; exec {MEMBER} hang; }}"),
        }.items():
            with self.subTest(case):
                self.assert_fails(self.run_job("-n", "3", *command), 1, DESERTED)

    def test_ranks_that_never_join_are_named(self):
        script = f"((WHIM_RANK % 2)) && exec {FOREVER}; exec {MEMBER} barrier"
        result = self.run_job("-n", "4", "--join-timeout", "1", *shell(script))
        self.assert_fails(result, 1, r"rank \d on \S+ did not call whim_run within 1 s.*also missing: .*3\n")

    def test_ranks_that_have_left_may_exit_in_any_order(self):
        script = f"{MEMBER} barrier; sleep 0.$WHIM_RANK; echo $WHIM_RANK"
        self.assertEqual(self.sorted_lines_of("-n", "3", *shell(script)), ["0", "1", "2"])

    def test_another_protocol_is_refused(self):
        result = self.run_job(*shell(f"echo 'not a frame' >&$WHIM_CONTROL_FD; exec {FOREVER}"))
        self.assert_fails(result, 1, "rank 0 .* broke the start-up protocol")

    def test_a_vanished_launcher_ends_the_rank(self):
        for step in ("barrier", "idle-barrier", "hang"):
            launcher, rank = socket.socketpair()
            with self.subTest(step), launcher, rank:
                self.environment.update(WHIM_RANK="1", WHIM_RANKS="2", WHIM_CONTROL_FD=str(rank.fileno()))
                member = self.start("identify", step, program=MEMBER, pass_fds=[rank.fileno()])
                self.assertEqual(member.stdout.readline(), "1 of 2\n")
                launcher.close()
                self.assert_fails(self.finish(member), 1, "rank 1: the launcher has gone")

    def test_a_bad_environment_is_named(self):
        for settings, message in [
            ({"WHIM_CONTROL_FD": "99"}, "WHIM_RANKS is not"),
            ({"WHIM_RANKS": "2", "WHIM_RANK": "2"}, "WHIM_RANK is '2', not a number from 0 to 1"),
            ({"WHIM_RANK": "1"}, "descriptor 99, which is closed"),
        ]:
            with self.subTest(message):
                self.environment.update(settings)
                self.assert_fails(self.run_job(program=MEMBER), 1, message)


unittest.main(verbosity=2)
