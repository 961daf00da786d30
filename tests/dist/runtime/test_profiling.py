"""WHIM_STATS and WHIM_TRACE."""

import json
import re
import tempfile
import unittest
from collections import Counter
from itertools import pairwise
from pathlib import Path

from programs import BUILD_DIR, RuntimeTest, program

LAYOUTS = {"-n 1 -t 1": 1, "-n 2 -t 2": 4, "-n 3 -t 2 --transport tcp --chaos 1": 6}
OFFICE = program("profiled")


def rows_of(statistics):
    """The cells of each table row, by its name."""
    rows = [re.split(r" {2,}", line) for line in statistics.splitlines()]
    return {name: cells for name, *cells in rows}


class Profiling(RuntimeTest):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.trace = Path(folder.name, "a trace.json")

    def statistics_of(self, *arguments):
        result = self.run_job("--stats", *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(result.stderr.count("Whimbrel statistics"), 1)
        return result.stderr

    def events(self, kind):
        return [event for event in json.loads(self.trace.read_text()) if event["ph"] == kind]

    def test_statistics_cover_every_worker(self):
        for layout, workers in LAYOUTS.items():
            with self.subTest(layout=layout):
                text = self.statistics_of(*layout.split(), OFFICE)
                rows = rows_of(text)
                self.assertEqual((int(rows["doze"][2]), int(rows["blink"][2])), (workers, 300))
                self.assertGreaterEqual(float(rows["doze"][0]), 0.005 * workers)
                batches = [[int(cell) for cell in rows[size][:2]] for size in ["0", "1", "4-7"]]
                self.assertEqual(batches, [[workers, 0], [workers, workers], [2 * workers, 8 * workers]])
                messages, size = map(int, rows["between processes" if workers > 1 else "within a worker"])
                self.assertTrue(300 <= messages < 330 and 300_000 <= size < 302_000, text)
                self.assertGreater(int(rows["messages"][0]), 0)
                idle, least, most = map(float, re.findall(r"([\d.]+)%", text.splitlines()[1]))
                self.assertTrue(0 <= least <= idle <= most <= 100, text)

    def test_the_trace_has_a_track_for_every_worker(self):
        for layout, workers in LAYOUTS.items():
            with self.subTest(layout=layout):
                self.lines_of(layout, "--trace", str(self.trace), OFFICE)
                threads = {event["tid"] for event in self.events("M") if event["name"] == "thread_name"}
                self.assertEqual(len(threads), workers)
                spans = self.events("X")
                self.assertEqual(
                    Counter(span["name"] for span in spans),
                    {"(driver)": 1, "file_requests": workers, "doze": workers, "blink": 300},
                )
                dozes = [span for span in spans if span["name"] == "doze"]
                self.assertEqual([span["args"]["index"] for span in dozes], list(range(workers)))
                self.assertEqual({span["tid"] for span in dozes}, threads)
                self.assertGreaterEqual(min(span["dur"] for span in dozes), 5000)
                for first, second in pairwise(spans):
                    if first["tid"] == second["tid"]:
                        self.assertLessEqual(first["ts"] + first["dur"], second["ts"] + 1e-6)
                self.assert_batches_pair_up(4 * workers)

    def assert_batches_pair_up(self, count):
        begins, ends = ({event["id2"]["local"]: event["ts"] for event in self.events(kind)} for kind in "be")
        self.assertEqual((len(begins), begins.keys()), (count, ends.keys()))
        self.assertTrue(all(0 < begins[name] <= ends[name] for name in begins))

    def test_gpu_batches_and_pools_are_in_both(self):
        gpu_job = [str(BUILD_DIR / "tests/gpu/on_test_device"), "batching"]
        rows = rows_of(self.statistics_of("-n", "2", "-t", "1", "--trace", str(self.trace), *gpu_job))
        for pool in ["device memory", "pinned memory"]:
            allocations, requests, _, peak = map(int, rows[pool])
            self.assertTrue(0 < allocations <= requests and peak > 0, rows[pool])
        batches = sum(int(cells[0]) for name, cells in rows.items() if re.fullmatch(r"\d+(-\d+)?", name))
        self.assertGreater(batches, 0)
        self.assert_batches_pair_up(batches)

    def test_a_trace_that_cannot_be_written_fails_the_job(self):
        result = self.run_job("-t", "1", "--trace", str(self.trace / "nowhere"), OFFICE)
        self.assert_fails(result, 1, "cannot write the trace .*nowhere: No such file")
        self.assertEqual(result.stdout, "")
        result = self.run_job("-t", "1", "--trace", "/dev/full", OFFICE)
        self.assert_fails(result, 1, "cannot write the trace /dev/full: No space left")

    def test_bad_settings_are_refused(self):
        self.assert_fails(self.run_job("--trace", "", OFFICE), 2, "--trace needs a file name")
        result = self.run_job("-n", "2", "-t", "1", "bash", "-c", 'WHIM_STATS=$WHIM_RANK exec "$0"', OFFICE)
        self.assert_fails(result, 1, "ranks 0 and 1 differ in whether WHIM_STATS")
        self.environment["WHIM_STATS"] = "yes"
        self.assert_fails(self.run_job(OFFICE), 1, "WHIM_STATS is 'yes'")


unittest.main()
