"""What makes a run pass, fail or count as skipped, and that no ending leaves a process."""

import os
import shutil
import signal
import unittest
from pathlib import Path
from xml.etree import ElementTree

from suites import ASSERTING, FOREVER, WHIMTEST, SuiteTest, only, shell, verdicts

STUBBORN = shell(f"trap '' INT TERM; setsid {FOREVER} & touch ready$WHIM_RANK; {FOREVER}")


class Statuses(SuiteTest):
    def test_all_skipped(self):
        result = self.suite(77, *only("2"), ASSERTING)
        self.assertEqual(verdicts(result), ["ok 1 - -n 2 -t 1 --transport shm # SKIP exited with status 77"])

    def test_some_skipped(self):
        result = self.suite(0, *only("1,2"), *shell("((WHIM_RANKS > 1)) || exit 77"))
        self.assertIn("# 1 passed, 0 failed, 1 skipped", result.stdout)

    def test_a_signal_keeps_its_name(self):
        result = self.suite(1, *only("2"), *shell(f"((WHIM_RANK)) && kill -USR1 $$; exec {FOREVER}"))
        self.assertRegex(result.stdout, f"rank 1 on .* was killed by signal {signal.SIGUSR1.value} ")

    def test_assertions_name_rank_file_line_and_expression(self):
        lines = Path(__file__).with_name("asserting.c").read_text().splitlines()
        expression = "whim_rank() % 100 != args->culprit"
        with_values, plain = (number for number, line in enumerate(lines, 1) if expression in line)
        result = self.suite(1, *only("1,2"), ASSERTING, "1")
        self.assertEqual(verdicts(result), ["ok 1 - -n 1 -t 1", "not ok 2 - -n 2 -t 1 --transport shm"])
        self.assertRegex(result.stdout, f"rank 1: .*asserting.c:{plain}: ")
        self.assertIn(f"assertion failed: {expression}\n", result.stdout)
        result = self.suite(1, *only(), ASSERTING, "0", "values")
        self.assertIn(f".c:{with_values}: assertion failed: {expression}: 2 evaluations\n", result.stdout)


class Processes(SuiteTest):
    def test_an_overdue_run_fails_and_the_next_goes_ahead(self):
        result = self.suite(1, *only("1,2"), "--deadline", "0.1", *shell(f"{FOREVER} & exec {FOREVER}"))
        self.assertEqual(result.stdout.count("# still running after 0.1 s\n"), 2)

    def test_a_launcher_that_does_not_stop_is_killed(self):
        whimrun = self.folder / "whimrun"
        whimrun.write_text(f"#!/bin/sh\ntrap '' TERM; touch ready; exec {FOREVER}\n")
        whimrun.chmod(0o755)
        suite = self.start(*only(), "true", program=shutil.copy(WHIMTEST, self.folder))
        self.wait_until((self.folder / "ready").exists)
        suite.terminate()
        self.assertEqual(self.finish(suite).returncode, -signal.SIGTERM)

    def test_a_daemon_fails_its_run(self):
        result = self.suite(1, *only("2"), *shell(f"((!WHIM_RANK)) || (setsid {FOREVER} &>/dev/null &)"))
        self.assertIn("# left processes running\n", result.stdout)
        lists_children = Path(f"/proc/self/task/{os.getpid()}/children").exists()
        self.assertRegex(result.stdout, r"rank 1 left process \d+ \(sleep\)" if lists_children else "rank 1")

    def test_a_filter_on_the_output_is_no_leftover(self):
        self.suite(0, *only(), *shell("exec echo filtered > >(exec cat >log)"))
        self.assertEqual((self.folder / "log").read_text(), "filtered\n")

    def start_stubborn_job(self):
        suite = self.start(*only("2", "1,2"), "--junit", "report.xml", *STUBBORN)
        self.wait_until(lambda: len(list(self.folder.glob("ready*"))) == 2)
        return suite

    def test_ctrl_c(self):
        suite = self.start_stubborn_job()
        os.killpg(suite.pid, signal.SIGINT)
        result = self.finish(suite)
        self.assertEqual((result.returncode, verdicts(result)), (-signal.SIGINT, []))
        self.assertRegex(result.stdout, "\nBail out! interrupted\n$")
        report = ElementTree.parse(self.folder / "report.xml")
        self.assertEqual([error.get("message") for error in report.iter("error")], ["interrupted"])

    def test_a_killed_whimtest_leaves_nothing(self):
        self.start_stubborn_job().kill()
        self.wait_until(lambda: not self.processes())


class Outputs(SuiteTest):
    def test_a_difference_is_shown_and_can_be_rerun(self):
        program = shell('((WHIM_RANK)) || printf "same\\n%s\\n" "${WHIM_CHAOS-calm}"')
        result = self.suite(1, *only("1,2", chaos="off,5"), "--same-output", *program)
        self.assertEqual([line.startswith("ok") for line in verdicts(result)], [True, False] * 2)
        self.assertIn("# line 2:\n#   expected: calm\n#   found:    5\n", result.stdout)
        self.assertEqual(verdicts(self.rerun_last_failure(result)), verdicts(result))

    def test_the_rerun_of_a_repeated_setting_makes_two_runs(self):
        result = self.suite(1, *only(threads="1,1"), "--same-output", *shell("echo x >>log; cat log"))
        self.assertIn("expected: (the end of the output)", result.stdout)
        self.assertEqual(verdicts(self.rerun_last_failure(result)), verdicts(result))

    def test_order_counts_only_for_same_output(self):
        program = shell(r"((WHIM_THREADS == 1)) && printf 'a\nb' || printf 'b\na'; echo $$ >&2")
        self.suite(0, *only(threads="1,2"), "--same-lines", *program)
        self.suite(1, *only(threads="1,2"), "--same-output", *program)

    def test_output_is_held_to_a_file(self):
        (self.folder / "it's expected").write_text("2\nend\n")
        program = ["--expect", "it's expected", *shell("echo $WHIM_THREADS; echo end")]
        result = self.suite(1, *only(threads="1,2"), *program)
        self.assertEqual(verdicts(result), ["not ok 1 - -n 1 -t 1", "ok 2 - -n 1 -t 2"])
        self.assertIn("#   expected: 2\n#   found:    1\n", result.stdout)
        self.assertEqual(verdicts(self.rerun_last_failure(result)), ["not ok 1 - -n 1 -t 1"])
        (self.folder / "it's expected").write_text("end\n2\n")
        self.suite(1, *only(threads="2"), *program)
        self.suite(0, *only(threads="2"), "--same-lines", *program)

    def test_a_file_that_cannot_be_compared_is_refused(self):
        for path, message in {"absent": "No such file", ".": "Is a directory", "/dev/zero": "64 MiB"}.items():
            self.assert_fails(self.run_job("--expect", path, "true"), 2, message)

    def test_same_lines_counts_repeats(self):
        self.suite(1, *only("1,2"), "--same-lines", "echo", "hello")

    def test_only_a_run_that_passed_is_the_reference(self):
        program = shell("echo $WHIM_THREADS; ((WHIM_THREADS > 1))")
        result = self.suite(1, *only(threads="1-3"), "--same-output", *program)
        self.assertIn("differs from that of run 2", result.stdout)

    def test_more_is_compared_than_is_shown(self):
        result = self.suite(1, *only(threads="1,2"), "--same-output", *shell("echo $WHIM_THREADS; seq 20000"))
        self.assertIn("# line 1:\n", result.stdout)

    def test_too_much_to_compare_fails(self):
        result = self.suite(1, *only(), "--same-output", *shell("yes $(seq 100) | head -c 65M"))
        self.assertIn("more than the 64 MiB that can be compared", result.stdout)


unittest.main()
