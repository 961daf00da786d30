"""The gas's search for neighbours where it leaves its usual path, and the limiter between rungs."""

from typing import Any

import numpy as np
from gas_equations import evaluate, kernel
from gravity_support import (
    Snapshot,
    WhimgravCase,
    cluster,
    main,
    make_snapshot,
    read_log,
    read_snapshot,
    read_vectors,
    timings,
)

RNG = np.random.default_rng(0)


class Search(WhimgravCase):
    def check(self, start: Snapshot, arguments: str, gas: np.ndarray | None = None, **rule: Any) -> None:
        """The accelerations depend on all that is found. `gas` may add images after the input's."""
        self.save(start)
        count = len(start.families["gas"])
        exact = evaluate(start.families["gas"] if gas is None else gas, **rule)["acc2"][:count]
        for processes in (1, 3):
            run = f"-I input -o run -g -n 0 -binout 1 +overwrite {arguments}"
            self.succeed(run, processes=processes, threads=1)
            found = read_vectors(self.folder / "run.000000.acc2", binary=True)[:count]
            errors = np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact, axis=1)
            self.assertLess(errors.max(), 2e-4, f"{processes} processes")

    def test_more_neighbours_than_the_lists_hold(self) -> None:
        self.check(cluster(700, gas=700), "-s 512", neighbours=512)

    def test_a_least_length_that_reaches_many_leaves(self) -> None:
        """Dark particles fill the leaves, so that a few hundred of gas are enough."""
        self.check(cluster(9000, soft=0.5, gas=300), "-hmin 2", least_h=2)

    def test_a_box_so_thin_that_particles_meet_their_own_images(self) -> None:
        sides = np.array([1, 1, 0.05])
        start = make_snapshot(
            (RNG.random((60, 3)) - 0.5) * sides, RNG.normal(size=(60, 3)), 1, 0, "double", 60
        )
        tiled = np.tile(start.families["gas"], 12)
        tiled["pos"][:, 2] += np.repeat(np.arange(12) * sides[2], 60)
        self.check(start, "+per -Lx 1 -Ly 1 -Lz 0.05", tiled, sides=sides * [1, 1, 12])

    def test_clumps_too_small_for_single_precision(self) -> None:
        pos = RNG.normal(size=(300, 3)) * 1e-8 + np.repeat(np.eye(3), 100, axis=0)
        self.check(make_snapshot(pos, RNG.normal(size=(300, 3)), 1e-3, 0, "double", 300), "")

    def test_densities_stay_exact_when_the_predicted_reach_fails(self) -> None:
        """Without the gas's conditions on the step, particles pass many others in one."""
        self.save(cluster(600, gas=500))
        for processes, options in (
            (1, "-dt 0.3"),
            (1, "-dt 0.01"),
            (3, "-dt 0.01"),
            (2, "-dt 0.1 nTreePieces=1"),
        ):
            with self.subTest(options, processes=processes):
                run = f"-I input -o run -n 2 +dp +overwrite bSphStep=0 bEpsAccStep=0 {options}"
                self.succeed(run, processes=processes, threads=1)
                gas = read_snapshot(self.folder / "run.000002", "positions").families["gas"]
                apart = np.linalg.norm(gas["pos"][None] - gas["pos"][:, None], axis=2)
                weights, _ = kernel(apart, np.sort(apart, axis=1)[:, 31:32])
                np.testing.assert_allclose(gas["density"], weights @ gas["mass"], rtol=1e-5)


class Rungs(WhimgravCase):
    def test_a_blast_wakes_gas_that_is_in_the_middle_of_a_long_step(self) -> None:
        """In one big step it crosses most of the box, whose cold gas starts on the longest step."""
        self.succeed("ic blast --grid 10 -o input")
        ends, work = [], []
        for options in ("-n 1 -dt 0.05", "-n 128 -dt 0.000390625"):
            output = self.succeed(f"input.param -o run -oi 0 -oc 0 +overwrite -v 1 {options}", threads=1)
            work.append(sum(step["active"] for step in timings(output, "step")))
            ends.append([read_log(self.folder / "run.log")[name][-1] for name in ("kinetic", "thermal")])
        np.testing.assert_allclose(ends[0], ends[1], rtol=0.02)
        self.assertLess(work[0], work[1] / 2)

    def test_steps_do_not_depend_on_the_processes(self) -> None:
        start = cluster(600, gas=600)
        start.families["gas"]["temperature"][::100] = 1000
        self.save(start)
        work, velocities = [], []
        for processes in (1, 3):
            run = "-I input -o run -g -n 1 -dt 0.01 -den +overwrite -v 1"
            work.append(timings(self.succeed(run, processes=processes, threads=1), "step")[0]["active"])
            velocities.append(read_snapshot(self.folder / "run.000001")["vel"])
        np.testing.assert_allclose(work[0], work[1], rtol=1e-3)  # rounding may still tip a rare rung
        self.assertLess(np.median(abs(velocities[0] - velocities[1])), 1e-5)


if __name__ == "__main__":
    main()
