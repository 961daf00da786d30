"""Programs whose results must not depend on processes, threads, transport or the order of messages."""

import unittest

from programs import BUILD_DIR, RuntimeTest, program, scenarios_of

LAYOUTS = [
    "-n 1 -t 1",
    "-n 1 -t 4",
    "-n 1 -t 3 --chaos 1",
    "-n 2 -t 1",
    "-n 3 -t 2 --chaos 2",
    "-n 3 -t 2 --transport tcp",
    "-n 2 -t 1 --transport tcp --chaos 3",
    # More ranks than the tree's radix, than most arrays have elements, and than a small machine has cores.
    "-n 10 -t 1 --chaos 4",
]


class Layouts(RuntimeTest):
    def check_everywhere(self, name, other_lines=()):
        passes = [f"passed {scenario}" for scenario in scenarios_of(name)]
        self.assertTrue(passes)
        for layout in LAYOUTS:
            self.expect_lines(layout, [*passes, *other_lines], program(name))

    def test_messages(self):
        self.check_everywhere("messages")

    def test_collections(self):
        self.check_everywhere("collections", ["a runner ran 20 laps"] * 5)

    def test_reductions(self):
        self.check_everywhere("reductions")

    def test_events(self):
        self.check_everywhere("events", ["quiescence came after the driver"])

    def test_loops(self):
        self.check_everywhere("loops")

    def test_outside_work(self):
        self.check_everywhere("outside", ["the second hook ran", "the first hook ran"])

    def test_order(self):
        for layout in ["-n 1 -t 1", "-n 2 -t 2"]:
            for chaos, scenario in {"off": "the_lowest_priority_runs_first", "5": "chaos_reorders"}.items():
                self.expect_lines(
                    f"{layout} --chaos {chaos}", [f"passed {scenario}"], program("ordering"), scenario
                )

    def test_a_host_with_thousands_of_cpus(self):
        scenario = "each_allowed_core_gets_a_worker"
        self.assertEqual(self.output_of(scenario, program=program("wide_host")), f"passed {scenario}\n")

    def example_lines(self, name):
        """The line with an example's result, which sorts last, on two layouts."""
        path = str(BUILD_DIR / "examples" / name)
        return [sorted(self.lines_of(layout, path))[-1] for layout in ["-n 1 -t 1", "-n 3 -t 2 --chaos 6"]]

    def test_hello(self):
        self.assertEqual(self.example_lines("hello"), ["The indices add up to 28"] * 2)

    def test_heat(self):
        rod = [1.0] + [0.0] * 65
        for _ in range(200):
            rod[1:-1] = [(rod[i - 1] + 2 * rod[i] + rod[i + 1]) / 4 for i in range(1, 65)]
        expected = f"After 200 steps the rod holds {sum(rod[1:-1]):.9f} units of heat"
        self.assertEqual(self.example_lines("heat"), [expected] * 2)

    def test_pingpong(self):
        line = self.lines_of("-n 2 -t 1", str(BUILD_DIR / "examples/pingpong"))[0]
        self.assertRegex(line, r"^1000 round trips took \d+\.\d\d us each$")

    def test_primes(self):
        expected = "There are 78498 primes below 1000000; the widest gap is 114, after 492113"
        self.assertEqual(self.example_lines("primes"), [expected] * 2)


unittest.main()
