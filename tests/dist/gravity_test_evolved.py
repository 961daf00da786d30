"""Moving systems of many shapes: the forces at the start, after ten steps with rungs, and within a step."""

import os

import numpy as np
from gravity_exact import direct_sum
from gravity_shapes import SHAPES, make_shape, step_length
from gravity_support import Snapshot, WhimgravCase, main, make_snapshot, read_snapshot, skip_if_sanitized

COUNT = int(os.environ.get("SHAPE_PARTICLES", "8000"))
SEED = int(os.environ.get("SHAPE_SEED", "1"))


def eta_for_rungs(snapshot: Snapshot, big_step: float) -> float:
    """Puts a hundredth of the softened particles on rung 3 or deeper."""
    targets, acc, _ = snapshot.exact
    times = np.sqrt(snapshot["soft"][targets] / np.linalg.norm(acc, axis=1))
    return float(big_step / 4 / np.percentile(times[times > 0], 1))


class ExactStep:
    """One big step of the softened particles with direct sums. The others are kicked once, and coast."""

    def __init__(self, start: Snapshot, big_step: float, eta: float) -> None:
        pos, vel, mass, soft = (start[field] for field in ("pos", "vel", "mass", "soft"))
        rungs, active = np.zeros(len(mass), int), np.arange(len(mass))
        # The sum of the kicks' sizes, which the error of the velocity is judged against.
        self.kicked = np.zeros(len(mass))
        # So near the edge of a rung that an allowed error may change the particle's steps.
        self.is_undecided = np.zeros(len(mass), bool)
        self.took_substeps = np.zeros(len(mass), bool)
        self.vel, done, top_rung = vel, 0.0, 0
        while True:
            acc = direct_sum({"pos": pos, "mass": mass, "soft": soft}, active)[0]
            if done > 0:
                self.kick(active, acc, big_step / 2.0 ** rungs[active])
            if done == 1:
                return
            with np.errstate(divide="ignore"):
                wanted = np.log2(big_step / eta * np.sqrt(np.linalg.norm(acc, axis=1) / soft[active]))
            wanted[soft[active] == 0] = -0.5
            self.is_undecided[active] |= np.abs(wanted - wanted.round()) < 0.005
            rungs[active] = np.maximum(np.ceil(wanted), top_rung)
            self.took_substeps |= rungs > 0
            self.kick(active, acc, big_step / 2.0 ** rungs[active])
            share = 0.5 ** rungs.max()
            pos += vel * big_step * share
            done += share
            top_rung = done.as_integer_ratio()[1].bit_length() - 1
            active = np.flatnonzero((rungs >= top_rung) & (soft > 0))

    def kick(self, active: np.ndarray, acc: np.ndarray, steps: np.ndarray) -> None:
        self.vel[active] += acc * steps[:, None] / 2
        self.kicked[active] += np.linalg.norm(acc, axis=1) * steps / 2


class Evolved(WhimgravCase):
    @skip_if_sanitized
    def test_first_forces_and_those_after_ten_steps_with_rungs(self) -> None:
        for name in SHAPES:
            start = make_shape(name, COUNT, SEED)
            big_step = step_length(start.families["dark"][:20000], COUNT)
            arguments = f"-dt {big_step} -eta {eta_for_rungs(start, big_step)}"
            for processes in (1, 3):
                layout = {"processes": processes, "threads": 2 if processes == 1 else 1}
                with self.subTest(f"{name} at first", **layout):
                    self.assert_accurate(start, *self.forces(start, **layout))
                with self.subTest(f"{name} after ten steps", **layout):
                    end, acc, steps = self.forces_after(start, 10, arguments, **layout)
                    evaluations, active = (
                        sum(step[key] for step in steps) for key in ("evaluations", "active")
                    )
                    self.assertGreaterEqual(evaluations, 40)
                    self.assertLess(active, evaluations * COUNT)
                    self.assert_accurate(end, acc, end["phi"])

    def check_substeps(self, name: str, softened_share: float) -> None:
        """No file holds the forces of a substep, but the velocities sum them.

        The particles cross about a spacing within the step, so a tree that is not kept up with them shows.
        They are too fast for errors to bend their paths much.
        """
        base = make_shape(name, COUNT, SEED)
        soft = base["soft"] * (np.arange(COUNT) < softened_share * COUNT)
        start = make_snapshot(base["pos"], 10 * base["vel"], base["mass"], soft, "double")
        big_step = step_length(base.families["dark"][:20000], COUNT)
        eta = eta_for_rungs(start, big_step)
        exact = ExactStep(start, big_step, eta)
        judged = exact.took_substeps & ~exact.is_undecided
        self.assertGreater(judged.sum(), 20)
        self.save(start)
        for processes in (1, 3):
            with self.subTest(name, processes=processes):
                arguments = f"-I input -o run -n 1 -dt {big_step} -eta {eta} +dp +dv +overwrite"
                self.succeed(arguments, processes=processes, threads=1)
                missed = read_snapshot(self.folder / "run.000001", "double")["vel"] - exact.vel
                self.assert_small(np.linalg.norm(missed[judged], axis=1) / exact.kicked[judged], 1e-3)

    def test_substeps_with_few_particles_active(self) -> None:
        for name in ("merger", "zoom", "zoom_box", "black_hole", "large_softening", "far_away"):
            self.check_substeps(name, 0.05)

    def test_substeps_with_many_particles_active(self) -> None:
        for name in ("disc", "unequal_softenings"):
            self.check_substeps(name, 1)


if __name__ == "__main__":
    main()
