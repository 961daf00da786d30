"""A job whose messages never arrive ends with a report; one that is merely slow does not."""

import os
import signal
import time
import unittest
from pathlib import Path

from programs import RuntimeTest, program

VERDICT = r"rank 0: the job has stalled: nothing has run for \d+ s, and the network has not delivered"


class Losses(RuntimeTest):
    def start_scenario(self, scenario, options="", seconds="1"):
        self.environment["WHIM_STALL_SECONDS"] = seconds
        return self.start("-n", "2", "-t", "2", *options.split(), program("losses"), scenario)

    def test_lost_messages_are_reported(self):
        began = time.monotonic()
        large = self.start_scenario("one_large_message_is_lost", "--transport tcp")
        link = self.start_scenario("the_link_is_dead", "--stats")
        flood = self.start_scenario("a_flood_is_lost")
        move = self.start_scenario("a_moving_element_is_lost")
        signals = self.start_scenario("only_signals_are_lost")
        switched_off = self.start_scenario("the_link_is_dead", seconds="0")
        for job, transport in [(large, "tcp/lo"), (link, "(posix|sysv)/memory")]:
            result = self.finish(job)
            if job is large:
                self.assertGreater(time.monotonic() - began, 1.9, "0.9 MB get 0.9 s more")
            for line in [
                r"rank 0 worker 0: the driver waits for future 0 at .*\.c:",
                rf"rank 0 worker 0: this process has sent \d+ messages to rank 1 .*, over {transport}",
                "rank 1 worker 1: Station 3, inbox freight, tag 0: waits for 2, has 1",
                r"rank 1: 1 of the \d+ messages from rank 0 are missing",
                rf"{VERDICT} all messages \(UCX 1\.",
            ]:
                self.assert_fails(result, 1, line)
        self.assert_fails(self.finish(flood), 1, f"{VERDICT} all messages")
        result = self.finish(move)
        self.assert_fails(result, 1, "element 0 of an array of Wagon was told to leave rank 0 worker 0")
        self.assert_fails(result, 1, "a balancing of an array of 1 waits for 1 of its 1 moves")
        self.assert_fails(self.finish(signals), 1, f"{VERDICT} the runtime's own signals")
        self.assertIsNone(switched_off.poll())
        switched_off.terminate()
        self.finish(switched_off)

    def assert_passes(self, job, scenario):
        result = self.finish(job)
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, f"passed {scenario}\n", ""))

    def test_slow_jobs_are_left_alone(self):
        scenarios = ["a_long_method", "a_busy_driver", "a_timer", "a_slow_device", "slow_destructors"]
        for scenario, job in [(scenario, self.start_scenario(scenario)) for scenario in scenarios]:
            with self.subTest(scenario=scenario):
                self.assert_passes(job, scenario)

    def process_of(self, rank):
        for pid in self.processes():
            if f"WHIM_RANK={rank}".encode() in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
                return pid
        return self.fail(f"there is no rank {rank}")

    def test_a_job_may_be_stopped_with_a_message_under_way(self):
        job = self.start_scenario("a_stopped_process")
        self.assertEqual(job.stdout.readline(), "ready\n")
        sender, receiver = self.process_of(0), self.process_of(1)
        os.kill(receiver, signal.SIGSTOP)
        print(file=job.stdin, flush=True)
        time.sleep(1.5)
        os.kill(sender, signal.SIGSTOP)
        time.sleep(1.5)
        for pid in (sender, receiver):
            os.kill(pid, signal.SIGCONT)
        self.assert_passes(job, "a_stopped_process")

    def test_a_bad_time_is_refused(self):
        self.assert_fails(
            self.finish(self.start_scenario("a_timer", seconds="soon")), 1, "WHIM_STALL_SECONDS is"
        )


unittest.main()
