"""Systems that strain the tree, the acceptance test or single precision, against a direct sum."""

import os
from typing import Any
from unittest import mock

import numpy as np
from gravity_support import (
    DEVICE,
    Snapshot,
    WhimgravCase,
    cluster,
    main,
    make_snapshot,
    read_snapshot,
    read_vectors,
    timings,
)

COUNT = int(os.environ.get("SHAPE_PARTICLES", "12000"))


def at_rest(pos: Any, mass: Any = 1.0, soft: Any = 0.0) -> Snapshot:
    return make_snapshot(pos, 0, mass, soft, "double")


def hard_shapes() -> dict[str, Snapshot]:
    rng = np.random.default_rng(5)
    blob, cube = cluster(COUNT)["pos"], rng.random((COUNT, 3))
    first, odd = np.arange(COUNT) == 0, np.arange(COUNT) % 2 == 1
    zoomed = np.array([1, 1e-3, 1e-6])[np.arange(COUNT) % 3]
    directions = blob / np.linalg.norm(blob, axis=1, keepdims=True)
    binaries = np.repeat(cube[: COUNT // 2], 2, axis=0) + 1e-9 * blob
    # A leaf for each satellite: more cells than the engine first makes room for.
    places = np.arange(COUNT)
    orbits = 0.01 * 0.5 ** np.minimum(places % 53, 20)
    satellites = cube[places // 53] + orbits[:, None] * directions
    return {
        "nested satellites": at_rest(satellites),
        "zoom": at_rest(blob * zoomed[:, None] + 0.3, zoomed, 1e-3 * zoomed),
        "light zoom": at_rest(blob * zoomed[:, None] + 0.3, zoomed**2),
        "black hole": at_rest(blob * ~first[:, None], np.where(first, COUNT, 1)),
        "merger": at_rest(blob * [1, 1, 0.02] + 3.0 * odd[:, None]),
        "filament": at_rest(cube * [1, 1e-3, 1e-3]),
        "shell": at_rest(directions),
        "escaper": at_rest(blob + 1e9 * first[:, None]),
        "distant pair of clusters": at_rest(blob + 1e8 * odd[:, None]),
        "tight binaries": at_rest(binaries),
        "power law": at_rest(directions * np.geomspace(1e-9, 1, COUNT)[:, None]),
        "masses of all sizes": at_rest(cube, 10 ** rng.uniform(-8, 0, COUNT)),
        "a few large softenings": at_rest(blob, soft=np.where(np.arange(COUNT) % 100, 1e-3, 5)),
        "large softening": at_rest(blob, soft=0.5),
    }


class Shapes(WhimgravCase):
    def test_hard_shapes_on_one_and_three_processes(self) -> None:
        for name, snapshot in hard_shapes().items():
            for processes in (1, 3):
                with self.subTest(name, processes=processes):
                    self.assert_accurate(snapshot, *self.forces(snapshot, processes=processes, threads=1))

    def test_a_hierarchical_triple(self) -> None:
        snapshot = at_rest([[1, 1, 1], [1 + 3e-9, 1, 1 - 4e-9], [-2, 0, 0]])
        self.assert_accurate(snapshot, *self.forces(snapshot), tolerance=1e-5)

    def test_an_escaper_does_not_make_the_work_quadratic(self) -> None:
        self.save(hard_shapes()["escaper"])
        (first,) = timings(self.succeed("-I input -o run -n 0 -v 1"), "first")
        self.assertLess(first["pairs"], 2500)

    def test_forces_that_fall_steeply_within_a_step(self) -> None:
        base = cluster(COUNT)
        self.save(make_snapshot(base["pos"], 100 * base["vel"], base["mass"], 0))
        self.succeed("-I input -o run -n 1 -dt 1 +dp bDoAccOutput=1", processes=2)
        snapshot = read_snapshot(self.folder / "run.000001", "positions")
        self.assert_accurate(snapshot, read_vectors(self.folder / "run.000001.acc2"), snapshot["phi"])

    def test_a_cluster_too_small_for_single_precision_is_an_error(self) -> None:
        pos = cluster(2000)["pos"]
        pos[0] = 1e25
        self.save(at_rest(pos))
        self.refuse("-I input -o run -n 1 -dt 1e-9", "infinite")

    def test_interaction_lists_that_outgrow_their_room(self) -> None:
        if DEVICE != "gpu":
            self.skipTest("only the GPU stores its lists")
        snapshot = cluster(80000, soft=1)
        self.assert_accurate(snapshot, *self.forces(snapshot, processes=2))

    def test_each_vector_width(self) -> None:
        if DEVICE != "cpu":
            self.skipTest("vector widths belong to the CPU")
        snapshot = cluster(4000, soft=np.geomspace(1e-4, 0.1, 4000))
        self.save(snapshot)
        for width, name in (("portable", "portable"), ("avx2", "AVX2"), ("avx512", "AVX-512")):
            with self.subTest(width), mock.patch.dict(os.environ, WHIMGRAV_VECTORS=width):
                probe = self.launch("-I input -n 0 +overwrite")
                if width != "portable" and probe.returncode and "WHIMGRAV_VECTORS" in probe.stderr:
                    self.skipTest(probe.stderr)
                self.assertIn(name, probe.stdout)
                self.assert_accurate(snapshot, *self.forces(snapshot, processes=2))


if __name__ == "__main__":
    main()
