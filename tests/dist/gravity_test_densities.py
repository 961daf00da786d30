"""Densities and smoothing lengths, against brute force and against ChaNGa's."""

import itertools
import os
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from gravity_support import Snapshot, WhimgravCase, cluster, main, make_snapshot

CHANGA = Path(os.environ.get("SHARED_DIR", "/nonexistent")).resolve() / "data/teststep/changa-output"


def spline(distance: np.ndarray, h: np.ndarray) -> np.ndarray:
    q = distance / h
    shape = np.where(q < 1, 1 - 1.5 * q**2 + 0.75 * q**3, 0.25 * np.maximum(2 - q, 0) ** 3)
    return shape / (np.pi * h**3)


def brute_force(snapshot: Snapshot, neighbours: int = 32, box: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """The densities and smoothing lengths."""
    pos, mass = snapshot["pos"], snapshot["mass"]
    shifts = box * np.array(list(itertools.product((-1, 0, 1) if box else (0,), repeat=3)))
    images = pos + shifts[:, None]
    distances = np.sqrt(sum((images[..., axis] - pos[:, None, None, axis]) ** 2 for axis in range(3)))
    ranked = np.sort(distances.reshape(len(pos), -1))
    nearest_apart = np.where(ranked > 0, ranked, np.inf).min(axis=1)
    h = np.maximum(ranked[:, min(neighbours, ranked.shape[1]) - 1], nearest_apart) / 2
    weights = spline(distances, h[:, None, None]).sum(axis=1)
    return (weights @ mass + mass @ weights) / 2, h


def at_rest(pos: Any, soft: float = 0.01) -> Snapshot:
    return make_snapshot(pos, 0, np.random.default_rng(2).uniform(0.5, 1.5, len(pos)), soft, "positions")


class Densities(WhimgravCase):
    defaults = ()

    def measure(self, snapshot: Snapshot, arguments: str = "", **layout: Any) -> list[np.ndarray]:
        self.save(snapshot)
        self.succeed(f"-I input -o out -n 0 -binout 1 +overwrite {arguments}", **layout)
        paths = [self.folder / f"out.000000.{suffix}" for suffix in ("den", "smoothlength")]
        return [np.fromfile(path, ">f4", offset=4) for path in paths]

    def check(self, snapshot: Snapshot, neighbours: int = 32, box: float = 0) -> None:
        densities, lengths = brute_force(snapshot, neighbours, box)
        arguments = f"nSmooth={neighbours}" + (f" +per -L {box}" if box else "")
        for processes in (1, 3):
            found = self.measure(snapshot, arguments, processes=processes, threads=1)
            np.testing.assert_allclose(found[1], lengths, rtol=1e-6, err_msg=f"{processes} processes")
            np.testing.assert_allclose(found[0], densities, rtol=1e-5, err_msg=f"{processes} processes")

    def test_a_cluster(self) -> None:
        for neighbours in (2, 32, 75):
            with self.subTest(neighbours):
                self.check(cluster(700), neighbours)

    def test_a_periodic_box(self) -> None:
        self.check(at_rest(np.random.default_rng(5).normal(1.5, 0.7, (300, 3)) % 3), box=3)

    def test_fewer_particles_than_neighbours(self) -> None:
        self.check(cluster(5))

    def test_particles_at_one_point_get_zeros(self) -> None:
        for count in (0, 1, 50):
            found = self.measure(at_rest(np.ones((count, 3))))
            np.testing.assert_array_equal(found, np.zeros((2, count)))

    def test_piles_of_coincident_particles(self) -> None:
        points = np.random.default_rng(3).normal(size=(200, 3))
        self.check(at_rest(np.repeat(points, [150, 33, 32, 31, 2, 2, *[1] * 194], axis=0)))

    def test_ties_on_a_lattice(self) -> None:
        self.check(at_rest(np.indices((8, 8, 8)).reshape(3, -1).T))

    def test_outliers_and_a_distant_origin(self) -> None:
        pos = cluster(500)["pos"]
        pos[:4] *= [[1e3], [1e5], [1e7], [1e7]]
        self.check(at_rest(pos + np.array([1e9, -3e8, 0])))

    def test_same_bits_for_any_threads_and_message_order(self) -> None:
        snapshot = cluster(3000)
        first = self.measure(snapshot, processes=3, threads=1)
        np.testing.assert_array_equal(first, self.measure(snapshot, processes=3, threads=3, chaos=5))

    def test_a_snapshot_leaves_the_run_as_it_was(self) -> None:
        self.save(cluster(600))
        for processes in (1, 2):
            run = "-I input -n 3 -dt 0.02 +dp +dv +overwrite"
            self.succeed(f"{run} -o often -oi 1 +hout", processes=processes)
            self.succeed(f"{run} -o once -den", processes=processes)
            self.assertEqual(*((self.folder / f"{name}.000003").read_bytes() for name in ("often", "once")))
        expected = [f"often.00000{step}{end}" for step in (1, 2, 3) for end in ("", ".den", ".smoothlength")]
        self.assertEqual(self.files(), ["input", *expected, "often.log", "once.000003", "once.log"])

    def test_values_beyond_single_precision_are_noted(self) -> None:
        self.save(make_snapshot(cluster(100)["pos"] * 1e-14, 0, 1, 1e-14))
        self.assertIn("beyond single precision", self.succeed("-I input -n 0"))

    def test_bad_counts_are_refused(self) -> None:
        for count in (1, 513):
            self.refuse(f"-I input -n 0 -s {count}", f"nSmooth = {count}", "2 to 512")

    @unittest.skipUnless(CHANGA.is_dir(), "SHARED_DIR does not hold data/teststep")
    def test_changas_densities(self) -> None:
        (self.folder / "input").symlink_to(CHANGA / "pgtest_ms.000010")
        self.succeed("-I input -n 0")
        theirs = np.loadtxt(CHANGA / "pgtest_ms.000010.den")
        np.testing.assert_allclose(np.loadtxt(self.folder / "pargrav.000000.den"), theirs, rtol=1e-4)


if __name__ == "__main__":
    main()
