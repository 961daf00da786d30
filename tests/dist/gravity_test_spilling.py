"""A run whose particles exceed the device's memory gives the same bits as one that fits."""

import hashlib
import os
import unittest
from typing import Any

import numpy as np
from gravity_boxes import clumps
from gravity_support import DEVICE, WhimgravCase, cluster, main, make_snapshot, read_log, timings

MIB = 1 << 20
# The first leaves the device next to nothing. The second holds a stretch of about 2,000 particles and a tree.
BUDGETS = (MIB, 6 * MIB)


class Spilling(WhimgravCase):
    def run_within(self, budget: int, name: str, arguments: str, **layout: Any) -> str:
        """A budget of 0 is none. The pool ends a job that exceeds --gpu-memory."""
        words = f"{arguments} -o {name} -v 1 +dp +dv -binout 1 bDoAccOutput=1 +overwrite"
        environment = dict(os.environ)
        if budget and DEVICE == "gpu":
            words += f" --gpu-memory {budget // MIB}M"
        elif budget:
            environment["WHIMGRAV_CPU_BUDGET"] = str(budget)
        return self.succeed(words, env=environment, **layout)

    def digests(self, name: str) -> dict[str, str]:
        paths = self.folder.glob(f"{name}.0*")
        return {path.name.removeprefix(name): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}

    def assert_same_results(self, name: str) -> None:
        self.assertGreater(len(self.digests("whole")), 1)
        self.assertEqual(self.digests(name), self.digests("whole"))
        log, expected = (read_log(self.folder / f"{run}.log") for run in (name, "whole"))
        for column in ("kinetic", "potential", "virial", "thermal"):
            np.testing.assert_allclose(log[column], expected[column], rtol=1e-9)

    def compare(self, arguments: str, budgets: tuple[int, ...] = (MIB,), **layout: Any) -> list[dict]:
        """Returns the last run's steps."""
        self.assertNotIn("stream from", self.run_within(0, "whole", arguments, **layout))
        for budget in budgets:
            output = self.run_within(budget, "spilled", arguments, **layout)
            self.assertEqual(output.count("stream from"), 1, output)
            self.assert_same_results("spilled")
        return timings(output, "step")

    def test_rungs_and_densities(self) -> None:
        self.save(cluster(20000))
        (step,) = self.compare("-I input -n 1 -dt 0.02 -eta 0.15 +den", BUDGETS)
        self.assertLess(step["active"], step["evaluations"] * 20000, "the run should use several rungs")

    def test_a_step_takes_three_tours_or_two_if_like_the_last(self) -> None:
        """The margins of such short stretches multiply what comes in by 7. A tour adds at least 230."""
        self.save(cluster(20000))
        first, second = self.compare("-I input -n 2 -dt 0.001 bEpsAccStep=0")
        self.assertLess(first["streamed"], 20000 * 1800)
        self.assertLess(second["streamed"], 20000 * 1250)

    def test_foreseen_drifts(self) -> None:
        """Fine keys order the close groups. A runaway changes the cube, and a snapshot gives the kick."""
        random = np.random.default_rng(2)
        pos, vel = random.normal(size=(2, 5000, 3))
        pos[:1000] = np.repeat(pos[:250], 4, axis=0) + 1e-6 * random.normal(size=(1000, 3))
        vel[:1000] = np.repeat(vel[:250], 4, axis=0) + 1e-4 * random.normal(size=(1000, 3))
        pos[-1], vel[-1] = (40, 0, 0), (100, 0, 0)
        self.save(make_snapshot(pos, vel, 1 / 5000, 0.1))
        for outputs in (0, 7):
            steps = self.compare(f"-I input -n 20 -dt 0.01 bEpsAccStep=0 -oi {outputs}")
            streamed = [step["streamed"] for step in steps]
            self.assertGreater(sum(volume < streamed[0] for volume in streamed), 8, streamed)
            self.assertGreater(sum(volume > streamed[0] for volume in streamed), 1, streamed)

    def test_a_line_whose_precision_rises_and_falls(self) -> None:
        pos = np.arange(5000)[:, None] * [2e-4, 1e-4, 0]
        self.save(make_snapshot(pos, np.random.default_rng(3).normal(size=pos.shape), 2e-4, 1e-5, "double"))
        steps = self.compare("-I input -n 4 -dt 1e-5 bEpsAccStep=0 -oi 1")
        self.assertEqual([step["raised"] for step in steps], [1, 0, 0, 0])

    def test_no_drift_of_an_expanding_system_is_like_the_last(self) -> None:
        snapshot = cluster(3000)
        snapshot.time = 0.5
        self.save(snapshot)
        self.compare("-I input -n 3 -dt 0.02 bEpsAccStep=0 bComove=1 dHubble0=1 dOmega0=0.3")

    def test_rungs_that_come_and_go(self) -> None:
        """One pair passes closely, so most stretches are idle in its substeps."""
        random = np.random.default_rng(4)
        pos, vel, mass = random.random((12000, 3)), np.zeros((12000, 3)), np.full(12000, 1e-9)
        pos[:2], vel[:2], mass[:2] = [(2, 1, 1), (2.8, 1.01, 1)], [(10, 0, 0), (-10, 0, 0)], 0.01
        self.save(make_snapshot(pos, vel, mass, 0.005))
        steps = self.compare("-I input -n 8 -dt 0.01 -eta 0.2 -oi 0")
        counts = [step["evaluations"] for step in steps]
        self.assertEqual((counts[:2], counts[-1]), ([1, 1], 1), counts)
        deepest = max(steps, key=lambda step: step["evaluations"])
        self.assertLess(deepest["streamed"] / deepest["evaluations"], 0.7 * steps[0]["streamed"], steps)

    def test_several_processes(self) -> None:
        self.save(cluster(12000))
        steps = self.compare("-I input -n 3 -dt 0.01 bEpsAccStep=0 +den", processes=3, threads=1, chaos=1)
        self.assertGreater(steps[-1]["sent_particles"], 0)

    def test_periodic_box(self) -> None:
        self.save(clumps(5000))
        for processes in (1, 2):
            self.compare("-I input -n 1 -dt 0.001 bEpsAccStep=0 bPeriodic=1 dPeriod=1", processes=processes)

    def test_precise_grade_and_encounters(self) -> None:
        self.save(cluster(5000))
        self.compare("-I input -n 1 -dt 0.002 dForceTolerance=1e-5 bGravStep=1", processes=2, threads=1)

    def test_gas(self) -> None:
        self.succeed("ic collapse -n 5000 -o input")
        for processes in (1, 2):
            self.compare("input.param -n 1", processes=processes)

    def test_long_ties_and_long_lists(self) -> None:
        """The outlier makes most keys equal, and this softening makes nearly all leaves meet."""
        pos = np.random.default_rng(1).random((6000, 3))
        pos[:300], pos[-1] = pos[0], 1e6
        self.save(make_snapshot(pos, 0, 1 / 6000, 0.4))
        self.compare("-I input -n 1 -dt 0.01")

    def test_restart_with_another_budget(self) -> None:
        self.save(cluster(6000))
        arguments = "-I input -dt 0.01 -oi 1 iCheckInterval=1"
        self.run_within(0, "whole", f"{arguments} -n 2")
        self.run_within(MIB, "parts", f"{arguments} -n 1")
        self.assertIn("stream from", self.run_within(2 * MIB, "parts", "--restart parts.chk -n 2"))
        self.assert_same_results("parts")

    def test_a_process_that_outgrows_its_budget(self) -> None:
        """The soft particles cost so much more that the other process comes to hold most of the rest."""
        pos = np.random.default_rng(3).random((12000, 3)) * [6, 1, 1]
        self.save(make_snapshot(pos, 0, 1 / 12000, np.where(pos[:, 0] < 2, 1, 0.002)))
        arguments = "-I input -n 2 -dt 0.001 bEpsAccStep=0"
        self.run_within(0, "whole", arguments, processes=2)
        output = self.run_within(4 * MIB, "spilled", arguments, processes=2)
        self.assertEqual(timings(output, "first")[0]["streamed"], 0)
        self.assertGreater(timings(output, "step")[-1]["streamed"], 0)
        self.assert_same_results("spilled")

    def test_steady_steps_allocate_nothing(self) -> None:
        self.succeed("ic plummer -n 20000 -o input")
        for budget, processes in ((0, 1), (0, 2), (6 * MIB, 1)):
            with self.subTest(budget=budget, processes=processes):
                output = self.run_within(budget, "run", "-I input -n 6 -dt 0.01 -oi 0", processes=processes)
                self.assertGreater(timings(output, "first")[0]["allocations"], 0)
                self.assertEqual([step["allocations"] for step in timings(output, "step")[2:]], [0] * 4)

    @unittest.skipIf(DEVICE != "gpu", "needs a GPU")
    def test_large_mail_stays_on_the_device_unless_it_spills(self) -> None:
        self.succeed("ic collapse -n 600000 -o input")
        for physics in ("bDoGas=0", "bDoGas=0 bPeriodic=1 dPeriod=2.5", "bDoGravity=0 +den"):
            with self.subTest(physics):
                arguments = f"input.param -n 1 -dt 1e-4 {physics}"
                for budget, name in ((0, "whole"), (32 * MIB, "spilled")):
                    (step,) = timings(self.run_within(budget, name, arguments, processes=3, chaos=1), "step")
                    self.assertEqual(step["device_data"] > 0, budget == 0, step)
                self.assert_same_results("spilled")

    @unittest.skipIf(DEVICE != "gpu", "needs a GPU")
    def test_too_small_a_budget_is_refused(self) -> None:
        self.save(cluster(10))
        self.refuse("-I input -n 0 --gpu-memory 100k", "at least 1 MiB")


if __name__ == "__main__":
    main()
