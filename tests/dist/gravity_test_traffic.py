"""What processes send each other stays in proportion to what they need."""

import os

import numpy as np
from gravity_boxes import in_box
from gravity_ewald import ewald_sum
from gravity_exact import relative_errors
from gravity_support import WhimgravCase, cluster, main, make_snapshot

PROCESSES = 6
WHOLE_OUTLINE = 64 * 80  # at least, for a thousand particles: two regions for each leaf


def islands() -> np.ndarray:
    """One for each process, in octants of their own."""
    rng = np.random.default_rng(5)
    corners = np.array(list(np.ndindex(2, 2, 2)))[:PROCESSES] * 0.5 - 0.25
    return np.repeat(corners, 1000, axis=0) + rng.uniform(-0.1, 0.1, (PROCESSES * 1000, 3))


class Traffic(WhimgravCase):
    def test_far_processes_get_coarse_outlines_and_one_tree(self) -> None:
        snapshot = make_snapshot(islands(), 0, 1 / 6000, 0.001)
        end, acc, (step,) = self.forces_after(snapshot, 1, "-dt 1e-4", processes=PROCESSES, threads=1)
        self.assert_accurate(end, acc, end["phi"])
        self.assertLess(step["sent_outlines"], PROCESSES * (PROCESSES - 1) * WHOLE_OUTLINE / 2)

    def test_far_processes_in_a_periodic_box(self) -> None:
        snapshot, targets = in_box(islands(), 0.001), np.arange(0, 6000, 20)
        acc, _ = self.forces(snapshot, "bPeriodic=1", processes=PROCESSES, threads=1)
        self.assert_small(relative_errors(acc[targets], ewald_sum(snapshot, targets, 1)[0]), 1e-3)

    def test_more_near_processes_than_are_pruned_for_at_once(self) -> None:
        end, acc, _ = self.forces_after(cluster(4000), 1, "-dt 0.002", processes=11, threads=1)
        self.assert_accurate(end, acc, end["phi"])

    def test_only_the_particles_that_change_process_are_sent(self) -> None:
        start = cluster(9000)
        end, acc, steps = self.forces_after(start, 4, "-dt 0.002 bEpsAccStep=0", processes=3, threads=1)
        self.assert_accurate(end, acc, end["phi"])
        np.testing.assert_array_equal(end["mass"], start["mass"])
        self.assertTrue(0 < steps[-1]["sent_particles"] < 80 * 9000 / 16, steps)

    def test_taking_turns_changes_no_force(self) -> None:
        environment = os.environ | {"WHIMGRAV_TURNS": "turns"}
        _, expected, _ = self.forces_after(cluster(2000), 1, "-dt 0.002", processes=2)
        _, acc, (step,) = self.forces_after(cluster(2000), 1, "-dt 0.002", processes=2, env=environment)
        np.testing.assert_array_equal(acc, expected)
        self.assertIn("turns", self.files())
        self.assertTrue(step["near"] < step["summed"] < 2 * step["seconds"], step)


if __name__ == "__main__":
    main()
