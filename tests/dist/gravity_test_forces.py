"""Forces, potentials and the log's sums against a direct sum."""

from typing import Any

import numpy as np
from gravity_exact import direct_sum
from gravity_support import (
    Snapshot,
    WhimgravCase,
    cluster,
    main,
    make_snapshot,
    read_log,
    read_snapshot,
    read_vectors,
)

COUNT = 6000


def clumps(count: int) -> Snapshot:
    """Tight clumps of very different sizes in a uniform background."""
    rng = np.random.default_rng(2)
    centres, sizes = rng.random((12, 3)), np.geomspace(3e-2, 1e-4, 12)
    host = rng.integers(12, size=count)
    pos = centres[host] + sizes[host, None] * rng.normal(size=(count, 3))
    pos[::4] = rng.random(pos[::4].shape)
    return make_snapshot(pos, 0, 1 / count, 1e-8, "double")


class Forces(WhimgravCase):
    def check(self, snapshot: Snapshot, arguments: str = "", tolerance: float = 1e-3, **layout: Any) -> None:
        self.assert_accurate(snapshot, *self.forces(snapshot, arguments, **layout), tolerance)

    def test_distributions_on_one_to_three_processes(self) -> None:
        uniform = make_snapshot(np.random.default_rng(3).random((COUNT, 3)), 0, 1 / COUNT, 0)
        for name, snapshot in (("cluster", cluster(COUNT)), ("uniform", uniform), ("clumps", clumps(COUNT))):
            for processes in (1, 2, 3):
                with self.subTest(name, processes=processes):
                    self.check(snapshot, processes=processes)

    def test_softening_that_reaches_a_thousand_leaves(self) -> None:
        # On a GPU several warps share such a list.
        snapshot = cluster(24000, soft=np.where(np.arange(24000) % 6000, 0.001, 10))
        for tolerance in (1e-3, 1e-5):
            self.assert_accurate(snapshot, *self.forces(snapshot, f"dForceTolerance={tolerance}"), tolerance)

    def test_unequal_softening(self) -> None:
        self.check(cluster(COUNT, soft=np.geomspace(1e-4, 0.5, COUNT)), processes=2)

    def test_tolerance_is_honoured_across_its_range(self) -> None:
        for tolerance in (1e-2, 1e-4, 1e-5):
            with self.subTest(tolerance=tolerance):
                self.check(cluster(COUNT), f"dForceTolerance={tolerance}", tolerance)

    def test_far_from_the_origin(self) -> None:
        near = cluster(COUNT)
        far = make_snapshot(near["pos"] + [1e9, -3e8, 7e8], 0, near["mass"], 0.01, "double")
        self.check(far, processes=2)

    def test_cgs_units(self) -> None:
        unit = cluster(COUNT)
        self.check(make_snapshot(unit["pos"] * 3e21, 0, unit["mass"] * 2e37, 3e19))

    def test_massless_tracers(self) -> None:
        base = cluster(COUNT)
        self.check(make_snapshot(base["pos"], 0, base["mass"] * (base["pos"][:, 0] > 0), 0.01), processes=2)

    def test_a_sheet_and_a_line(self) -> None:
        base = cluster(2000)
        for mask in ([1, 1, 0], [0, 0, 1]):
            with self.subTest(mask=mask):
                self.check(make_snapshot(base["pos"] * mask, 0, base["mass"], 0.01))

    def test_dsoft_replaces_every_softening(self) -> None:
        acc, phi = self.forces(cluster(1000, soft=0.001), "dSoft=0.25")
        self.assert_accurate(cluster(1000, soft=0.25), acc, phi)
        np.testing.assert_array_equal(read_snapshot(self.folder / "forces.000000")["soft"], 0.25)

    def test_each_snapshot_has_the_accelerations_of_its_step(self) -> None:
        self.save(cluster(3000))
        self.succeed("-I input -o run -n 2 -dt 0.05 -eta 0.2 -oi 1 +dp bDoAccOutput=1", processes=2)
        for name in ("run.000001", "run.000002"):
            snapshot = read_snapshot(self.folder / name, "positions")
            self.assert_accurate(snapshot, read_vectors(self.folder / f"{name}.acc2"), snapshot["phi"])

    def test_log_columns(self) -> None:
        base = cluster(800)
        # Lengths and masses far from 1 show any slip in converting back from the solver's units.
        snapshot = make_snapshot(base["pos"] * 300, base["vel"] * 5, base["mass"] * 7000, 3)
        snapshot.time = 2.5
        self.forces(snapshot, "dForceTolerance=1e-5", processes=3)
        log = {name: column[0] for name, column in read_log(self.folder / "forces.log").items()}

        mass, pos, vel = snapshot["mass"], snapshot["pos"], snapshot["vel"]
        acc, phi = direct_sum(snapshot, np.arange(len(mass)))
        self.assertEqual([log[name] for name in ("time", "redshift", "cosmo", "thermal")], [2.5, 0, 0, 0])
        np.testing.assert_allclose(log["kinetic"], mass @ (vel**2).sum(axis=1) / 2, rtol=1e-12)
        np.testing.assert_allclose([log["lx"], log["ly"], log["lz"]], mass @ np.cross(pos, vel), rtol=1e-10)
        np.testing.assert_allclose(log["potential"], mass @ phi / 2, rtol=1e-5)
        np.testing.assert_allclose(log["virial"], mass @ (acc * pos).sum(axis=1), rtol=1e-5)
        self.assertEqual(log["total"], log["kinetic"] + log["potential"])
        self.assertEqual(log["total_virial"], log["kinetic"] + log["virial"])


if __name__ == "__main__":
    main()
