"""What an inbox says when it is misused or left waiting."""

import re
import unittest

from programs import BUILD_DIR, RuntimeTest

MISTAKES = str(BUILD_DIR / "tests/dist/inbox/mistakes")
JOIN = "Desk 3, inbox forms, tag 7"


class Inbox(RuntimeTest):
    def run_mistake(self, scenario):
        return self.run_job("-n", "2", "-t", "1", MISTAKES, scenario)

    def test_each_mistake_is_named(self):
        for scenario, message in {
            "same_key": f"two messages have the key 5 for {JOIN}",
            "too_many": f"too many messages for {JOIN}: waits for 1, has 2",
            "expected_twice": f"whim_expect was called twice for {JOIN}",
            "negative_count": f"cannot expect -1 messages for {JOIN}",
        }.items():
            with self.subTest(scenario=scenario):
                self.assert_fails(self.run_mistake(scenario), 1, f"rank 1: {message}")

    def test_the_report_of_a_stall_lists_joins_by_tag(self):
        result = self.run_mistake("stall")
        self.assert_fails(result, 1, "the job has stalled")
        self.assertEqual(
            re.findall(r"(rank \d) worker 0: Desk (\d), inbox forms, (.*)", result.stderr),
            [
                ("rank 0", "1", "tag 8: waits for 20, has 10 (by key: 0, 1, 2, 3, 4, 5, 6, 7, ...)"),
                ("rank 0", "0", "tag 9: waits for 1, has 0"),
                ("rank 1", "3", "tag 7: waits for 3, has 2 (by key: 1, 4)"),
                ("rank 1", "3", "tag 2: not expected yet, has 1 (by key: 5)"),
            ],
        )

    def test_a_job_that_ends_in_a_join_warns(self):
        result = self.run_mistake("never_awaited")
        warning = f"the job has ended in the middle of a join: {JOIN}: waits for 2, has 1 (by key: 4)"
        self.assertEqual((result.returncode, result.stderr), (0, f"whimbrel: rank 1: warning: {warning}\n"))

    def test_a_deletion_in_a_join_has_a_warning_of_its_own(self):
        warnings = re.findall(
            r"warning: (.*) in the middle", self.run_mistake("deleted_and_never_awaited").stderr
        )
        self.assertEqual(warnings, ["an element was deleted", "the job has ended"])


unittest.main()
