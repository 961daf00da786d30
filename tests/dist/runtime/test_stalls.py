"""The report of a stalled job says who waits for what."""

import os
import re
import unittest
from pathlib import Path

from programs import RuntimeTest, program

SOURCE = Path(os.environ["SOURCE_DIR"], "tests/dist/runtime/stalls.c")


class Stalls(RuntimeTest):
    def report_of(self, layout, scenario):
        """The workers' lines, without their common prefix."""
        result = self.run_job(*layout.split(), program("stalls"), scenario)
        self.assert_fails(result, 1, "rank 0: the job has stalled: [^;]*\\n")
        lines = [line.removeprefix("whimbrel: ") for line in result.stderr.splitlines()]
        transports = "tcp/lo" if "tcp" in layout else "(posix|sysv)/memory( and (posix|sysv)/memory)?"
        self.assertEqual(result.stderr.count("from it"), result.stderr.count("from it, over "))
        return [re.sub(f"(from it), over {transports}$", r"\1", line) for line in lines if " worker " in line]

    def test_a_reduction_that_lacks_a_member(self):
        line = SOURCE.read_text().partition("the line that the report names")[0].count("\n") + 1
        reduction = "reduction 0 of a collection of 12 (whim_sum_int64, for future 1) has"
        for options in ["", "--transport tcp --chaos 1", "--stats"]:
            with self.subTest(options=options):
                wait, *rest = self.report_of(f"-n 2 -t 2 {options}", "missing_member")
                self.assertRegex(
                    wait, f"^rank 0 worker 0: the driver waits for future 1 at .*stalls.c:{line}$"
                )
                self.assertEqual(
                    rest,
                    [
                        "rank 0 worker 0: other futures without a result: 1",
                        f"rank 0 worker 0: {reduction} 6 of the 12 contributions due here",
                        "rank 0 worker 0: this process has sent 2 messages to rank 1 and run 0 from it",
                        f"rank 1 worker 0: {reduction} 3 of the 6 contributions due here",
                        "rank 1 worker 0: this process has sent 0 messages to rank 0 and run 2 from it",
                        f"rank 1 worker 1: {reduction} 2 of the 3 contributions due here",
                    ],
                )

    def test_a_long_list_is_cut_short(self):
        wait, *rounds, rest = self.report_of("-n 1 -t 1", "many_rounds")
        self.assertEqual(wait, "rank 0 worker 0: the driver waits for future 0 at an unknown line")
        self.assertEqual(["for hear with tag 7) has 1 of the 2" in line for line in rounds], [True] * 8)
        self.assertEqual(rest, "rank 0 worker 0: and 12 more like that")

    def test_batchers_that_wait(self):
        report = self.report_of("-n 2 -t 2", "open_batches")
        lines = [line for line in report if ": batch" in line or ": a batch" in line]
        self.assertEqual(
            [line.replace(" worker 0", "").replace(" of this process", "") for line in lines],
            [
                "rank 0: batches that were launched and never completed: 3",
                "rank 0: a batcher holds 4 requests, and its round has not been told a count",
                "rank 1: a batcher has 2 of the 5 requests that its round expects",
            ],
        )


unittest.main()
