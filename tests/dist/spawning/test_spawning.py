"""Spawned chares and work stealing."""

import os
import re
import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "runtime"))
from programs import BUILD_DIR, RuntimeTest

PROGRAMS = BUILD_DIR / "tests/dist/spawning"
FIBONACCI = str(BUILD_DIR / "examples/fibonacci")
MISTAKES = {
    "send_after_the_end": "flutter was sent to a spawned Moth that has ended",
    "send_to_a_predecessor": "flutter was sent to a spawned Moth that has ended",
    "wrong_type": "burn_out is a method of Lamp but was sent to a chare of type Moth",
    "end_of_a_member": "whim_end needs the `self` of a spawned chare",
    "contribution": "a spawned chare belongs to no collection",
    "broadcast": "a spawned chare belongs to no collection",
    "stall": r"(?s)spawned chares of type Moth that have not ended: \d+.*the job has stalled",
}


class Spawning(RuntimeTest):
    def check_matrix(self, matrix, program, *arguments):
        command = [*matrix.split(), "--same-output", str(program), *arguments]
        result = self.run_job(*command, program=os.environ["WHIMTEST"])
        self.assertEqual(result.returncode, 0, result.stdout)

    def test_seeds_on_any_layout(self):
        lines = self.lines_of("-n 1 -t 1", str(PROGRAMS / "seeds"))
        self.assertEqual(lines.count("a chare that never ended was destroyed"), 1)
        self.check_matrix("-n 1,3 -t 1,3 --transport shm --chaos off,1", PROGRAMS / "seeds")
        self.check_matrix("-n 2 -t 2 --transport tcp --chaos off,2", PROGRAMS / "seeds")

    def test_order(self):
        self.check_matrix(
            "-n 1 -t 1 --chaos off", PROGRAMS / "stealing", "the_owner_takes_the_newest_of_the_most_urgent"
        )
        self.check_matrix("-n 1 -t 2 --chaos off", PROGRAMS / "stealing", "a_thief_takes_the_oldest")

    def test_stealing(self):
        scenarios = ["sleepers_steal_from_a_busy_driver", "seeds_begin_on_a_cache_line"]
        self.check_matrix("-n 1 -t 2,5 --chaos off", PROGRAMS / "stealing", *scenarios)
        scenarios = ["seeds_reach_every_worker", "a_recursion_needs_little_memory"]
        self.check_matrix("-n 1,3 -t 1,4 --transport shm --chaos off", PROGRAMS / "stealing", *scenarios)

    def test_mistakes(self):
        for scenario, message in MISTAKES.items():
            for layout in ["-n 1 -t 1", "-n 2 -t 2"]:
                with self.subTest(scenario=scenario, layout=layout):
                    self.assert_fails(
                        self.run_job(*layout.split(), PROGRAMS / "mistakes", scenario), 1, message
                    )

    def test_fibonacci_and_its_statistics(self):
        for layout in ["-n 1 -t 1", "-n 2 -t 2", "-n 2 -t 2 --chaos 3"]:
            with self.subTest(layout=layout):
                result = self.run_job(*layout.split(), "--stats", FIBONACCI, "18")
                self.assertEqual((result.returncode, result.stdout), (0, "fib(18) = 2584\n"), result.stderr)
                calls = dict(re.findall(r"(?m)^(call_\w+) +\S+ +\S+ +(\d+)", result.stderr))
                self.assertEqual(calls, {"call_begin": str(2 * 2584 - 1), "call_add": str(2 * 2584 - 2)})

    def test_fibonacci_refuses_bad_input(self):
        for argument in ["", "x", "-1", "93"]:
            self.assert_fails(self.run_job(argument, program=FIBONACCI), 2, "usage")


unittest.main()
