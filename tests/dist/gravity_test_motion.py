"""Orbits with known solutions, and systems that leave pieces or processes with nothing to do."""

import numpy as np
from gravity_support import (
    Snapshot,
    WhimgravCase,
    cluster,
    main,
    make_snapshot,
    read_log,
    read_snapshot,
    timings,
)

MASSES = np.array([3.0, 1.0]) * 100
AXIS, ECCENTRICITY = 40.0, 0.6
PERIOD = 2 * np.pi * np.sqrt(AXIS**3 / MASSES.sum())


def kepler_pair(time: float) -> Snapshot:
    """Two bodies, `time` after their closest approach."""
    mean_anomaly = anomaly = 2 * np.pi * time / PERIOD
    for _ in range(200):
        anomaly = mean_anomaly + ECCENTRICITY * np.sin(anomaly)
    squash = np.sqrt(1 - ECCENTRICITY**2)
    rate = 2 * np.pi / PERIOD / (1 - ECCENTRICITY * np.cos(anomaly))
    separation = AXIS * np.array([np.cos(anomaly) - ECCENTRICITY, squash * np.sin(anomaly), 0])
    velocity = AXIS * rate * np.array([-np.sin(anomaly), squash * np.cos(anomaly), 0])
    shares = np.array([[-MASSES[1]], [MASSES[0]]]) / MASSES.sum()
    return make_snapshot(shares * separation, shares * velocity, MASSES, 0.5, "double")


class Motion(WhimgravCase):
    def evolve(self, snapshot: Snapshot, steps: int, arguments: str, processes: int = 1) -> Snapshot:
        self.save(snapshot)
        self.output = self.succeed(
            f"-I input -o run -n {steps} -oi 0 +dp +dv +overwrite -v 1 {arguments}",
            processes=processes,
            threads=2 if processes == 1 else 1,
        )
        return read_snapshot(self.folder / f"run.{steps:06}", "double")

    def test_no_particles(self) -> None:
        for processes in (1, 3):
            end = self.evolve(cluster(0), 2, "-dt 0.5 bDoAccOutput=1", processes)
            self.assertEqual((len(end["mass"]), end.time), (0, 1))
            self.assertEqual((self.folder / "run.000002.acc2").read_text(), "0\n")
            np.testing.assert_array_equal(read_log(self.folder / "run.log")["total"], [0, 0, 0])

    def test_one_particle_coasts(self) -> None:
        for processes in (1, 3):
            end = self.evolve(make_snapshot([[1, 2, 3]], [0.5, -4, 0], 2, 0.125), 4, "-dt 0.5", processes)
            np.testing.assert_array_equal(end["pos"], [[2, -6, 3]])
            np.testing.assert_array_equal(end["vel"], [[0.5, -4, 0]])
            np.testing.assert_array_equal(end["phi"], [0])

    def test_two_bodies_follow_kepler_through_changes_of_rung(self) -> None:
        expected = kepler_pair(PERIOD / 2)
        for processes in (1, 2, 3):
            end = self.evolve(kepler_pair(0), 4, f"-dt {PERIOD / 8} -eta 0.12", processes)
            np.testing.assert_allclose(end["pos"], expected["pos"], atol=2e-3 * AXIS)
            np.testing.assert_allclose(end["vel"], expected["vel"], atol=1e-2 * AXIS / PERIOD)
            substeps = [step["evaluations"] for step in timings(self.output, "step")]
            self.assertGreater(substeps[0], 2 * substeps[-1])

    def test_the_error_falls_with_the_square_of_the_step(self) -> None:
        errors = []
        for steps in (40, 80):
            end = self.evolve(kepler_pair(0), steps, f"-dt {PERIOD / 4 / steps} -epsacc")
            self.assertEqual({step["evaluations"] for step in timings(self.output, "step")}, {1})
            errors.append(np.linalg.norm(end["pos"] - kepler_pair(PERIOD / 4)["pos"]))
        self.assertAlmostEqual(errors[0] / errors[1], 4, delta=0.1)

    def test_block_steps_agree_with_short_equal_steps(self) -> None:
        start = cluster(400, soft=0.05)
        equal = self.evolve(start, 128, f"-dt {0.25 / 128} -epsacc")
        blocks = self.evolve(start, 1, "-dt 0.25 -eta 0.03", processes=2)
        (step,) = timings(self.output, "step")
        self.assertLess(step["active"], 0.9 * step["evaluations"] * 400)
        np.testing.assert_allclose(blocks["pos"], equal["pos"], atol=1e-4)
        np.testing.assert_allclose(blocks["vel"], equal["vel"], atol=1e-3)

    def test_a_particle_leaves_the_cube_within_a_step(self) -> None:
        base = cluster(500, soft=0.05)
        vel = base["vel"]
        vel[7] = [3000, 0, -4000]
        start = make_snapshot(base["pos"], vel, base["mass"], 0.05)
        end = self.evolve(start, 1, "-dt 0.1", processes=3)
        np.testing.assert_allclose(end["pos"][7], start["pos"][7] + 0.1 * vel[7], atol=1e-3)
        potential = read_log(self.folder / "run.log")["potential"]
        self.assertAlmostEqual(potential[1] / potential[0], 1, delta=0.05)

    def test_any_number_of_pieces(self) -> None:
        few, many = cluster(5), cluster(1500)
        for snapshot, pieces, processes in (
            (few, 64, 1),
            (few, 1000, 3),
            (many, 1, 3),
            (many, 2, 3),
            (many, 7, 2),
        ):
            with self.subTest(particles=len(snapshot["mass"]), pieces=pieces, processes=processes):
                acc, phi = self.forces(snapshot, f"-p {pieces}", processes=processes, chaos=pieces)
                self.assert_accurate(snapshot, acc, phi)
                self.evolve(snapshot, 2, f"-dt 0.02 -eta 0.1 -oi 1 -p {pieces}", processes)
                total = read_log(self.folder / "run.log")["total"]
                self.assertAlmostEqual(total[-1] / total[0], 1, delta=1e-3)

    def test_thousands_of_particles_at_one_point(self) -> None:
        for soft, processes in ((0, 1), (0.125, 3)):
            start = make_snapshot(np.tile([1.5, -2, 8], (3000, 1)), [1, 0, 0], 1 / 3000, soft)
            end = self.evolve(start, 2, "-dt 0.25", processes)
            np.testing.assert_array_equal(end["pos"], start["pos"] + [0.5, 0, 0])
            np.testing.assert_array_equal(end["phi"], 0)

    def test_thousands_of_coincident_particles_among_others(self) -> None:
        base = cluster(5000)
        pos = base["pos"]
        pos[1000:4000] = pos[0]
        for soft, processes in ((0, 2), (0.01, 1), (0.01, 3)):
            with self.subTest(soft=soft, processes=processes):
                snapshot = make_snapshot(pos, 0, base["mass"], soft)
                self.assert_accurate(snapshot, *self.forces(snapshot, processes=processes))

    def test_a_step_too_short_for_the_deepest_rung(self) -> None:
        self.save(kepler_pair(0))
        self.refuse("-I input -dt 1e12", "deepest rung", "dDelta", processes=2)
        self.assertEqual(self.files(), ["input"])

    def test_a_system_that_outgrows_its_units(self) -> None:
        end = self.evolve(make_snapshot([[0, 0, 0], [1, 0, 0]], [[0, 0, 0], [1e9, 0, 0]], 1, 0), 1, "-dt 1")
        np.testing.assert_allclose(end["phi"], -1e-9, rtol=1e-5)
        self.refuse("-I input -o far -dt 1e7", "step 1", "grown", processes=2)

    def test_a_position_that_overflows(self) -> None:
        self.save(make_snapshot([[0, 0, 0], [1, 0, 0]], [[1e150, 0, 0], [0, 0, 0]], 1, 0, "double"))
        self.refuse("-I input -dt 1e200", "step 1", "infinite or NaN")


if __name__ == "__main__":
    main()
