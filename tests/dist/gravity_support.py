"""What whimgrav's end-to-end tests share: running it, its files, and judging its forces.

Each gravity_test_*.py runs by itself, against a build tree or an installed prefix:

    WHIMGRAV, WHIMRUN   the programs (default: from PATH)
    TEST_DEVICE         cpu (default) or gpu
    SHARED_DIR          the folder with data/teststep, for the King test
    SHAPE_PARTICLES     the size of the systems in gravity_test_shapes.py and gravity_test_evolved.py
    SHAPE_SEED          another draw of the latter's
"""

import functools
import os
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gravity_exact import direct_sum, relative_errors


def program(name: str) -> str:
    """Tests run in folders of their own, so a relative path must be settled first."""
    path = os.environ.get(name.upper(), name)
    return os.path.abspath(path) if os.sep in path else path


WHIMGRAV, WHIMRUN = program("whimgrav"), program("whimrun")
DEVICE = os.environ.get("TEST_DEVICE", "cpu")
# For long checks of accuracy, whose code the tests of shapes, substeps and motion also run.
skip_if_sanitized = unittest.skipIf("-fsanitize" in os.environ.get("TEST_CC", ""), "slow under sanitizers")
DEADLINE_SECONDS = 550
SKIPPED = 77
TOOLS = ("ic", "info", "convert", "image", "halos")
PAIRS_IN_A_CHECK = 15000**2

FAMILY_FIELDS = {
    "gas": ("density", "temperature", "soft", "metals"),
    "dark": ("soft",),
    "star": ("metals", "formed", "soft"),
}
# The sizes of a coordinate and of a velocity component.
PRECISIONS = {"single": (4, 4), "positions": (8, 4), "double": (8, 8)}
LOG_COLUMNS = ["time", "redshift", "total_virial", "total", "kinetic", "virial", "potential"]
LOG_COLUMNS += ["cosmo", "thermal", "lx", "ly", "lz", "seconds"]


def header_type(order: str) -> np.dtype:
    return np.dtype([("time", order + "f8"), ("counts", order + "u4", 6)])


def record_type(family: str, precision: str, order: str) -> np.dtype:
    position, velocity = PRECISIONS[precision]
    motion = [("pos", f"{order}f{position}", 3), ("vel", f"{order}f{velocity}", 3)]
    rest = [(name, order + "f4") for name in (*FAMILY_FIELDS[family], "phi")]
    return np.dtype([("mass", order + "f4"), *motion, *rest])


@dataclass
class Snapshot:
    families: dict[str, np.ndarray]
    precision: str = "single"
    time: float = 0.0

    def __getitem__(self, field: str) -> np.ndarray:
        """A field of all particles, in file order and in double precision."""
        return np.concatenate([records[field] for records in self.families.values()]).astype(float)

    @functools.cached_property
    def exact(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Some particles, and their accelerations and potentials. A small system gives all of them."""
        count = len(self["mass"])
        targets = np.random.default_rng(0).permutation(count)[: max(2000, PAIRS_IN_A_CHECK // count)]
        return targets, *direct_sum(self, targets)

    def to_bytes(self, order: str = ">") -> bytes:
        counts = [len(records) for records in self.families.values()]
        parts = [np.array([(self.time, [sum(counts), 3, *counts, 0])], header_type(order))]
        for family, records in self.families.items():
            parts.append(records.astype(record_type(family, self.precision, order)))
        return b"".join(part.tobytes() for part in parts)


def make_snapshot(
    pos: Any, vel: Any, mass: Any, soft: Any, precision: str = "single", gas: int = 0, stars: int = 0
) -> Snapshot:
    """The first `gas` particles are gas and the last `stars` are stars; their other fields are random."""
    count = len(pos)
    given = {
        "pos": np.reshape(pos, (count, 3)),
        "vel": np.broadcast_to(vel, (count, 3)),
        "mass": np.broadcast_to(mass, count),
        "soft": np.broadcast_to(soft, count),
    }
    rng = np.random.default_rng(count)
    edges = [0, gas, count - stars, count]
    families = {}
    for index, (family, fields) in enumerate(FAMILY_FIELDS.items()):
        first, end = edges[index : index + 2]
        families[family] = np.zeros(end - first, record_type(family, precision, ">"))
        for name in ("mass", "pos", "vel", *fields):
            families[family][name] = given[name][first:end] if name in given else rng.random(end - first)
    return Snapshot(families, precision)


def cluster(count: int, seed: int = 1, soft: Any = 0.01, **options: Any) -> Snapshot:
    """A bound, centrally concentrated cluster with unequal masses."""
    rng = np.random.default_rng(seed)
    pos = rng.normal(size=(count, 3)) * rng.lognormal(-0.7, 0.7, (count, 1))
    mass = rng.uniform(0.5, 1.5, count) / max(count, 1)
    return make_snapshot(pos, rng.normal(0, 0.3, (count, 3)), mass, soft, **options)


def read_snapshot(path: Path, precision: str = "single") -> Snapshot:
    data = path.read_bytes()
    header = np.frombuffer(data, header_type(">"), 1)[0]
    total, dimensions, *counts, padding = map(int, header["counts"])
    assert (total, dimensions, padding) == (sum(counts), 3, 0), header
    families, offset = {}, header.nbytes
    for index, family in enumerate(FAMILY_FIELDS):
        families[family] = np.frombuffer(data, record_type(family, precision, ">"), counts[index], offset)
        offset += families[family].nbytes
    assert offset == len(data), f"{path} has {len(data)} bytes, not {offset}"
    return Snapshot(families, precision, float(header["time"]))


def read_vectors(path: Path, binary: bool = False) -> np.ndarray:
    if binary:
        count = int(np.fromfile(path, ">u4", 1)[0])
        return np.fromfile(path, ">f4", offset=4).reshape(count, 3).astype(float)
    first, *lines = path.read_text().splitlines()
    return np.array(lines, np.float32).reshape(3, int(first)).T.astype(float)


def read_log(path: Path) -> dict[str, np.ndarray]:
    rows = np.loadtxt(path, ndmin=2)
    assert rows.shape[1] == len(LOG_COLUMNS)
    return {name: rows[:, column] for column, name in enumerate(LOG_COLUMNS)}


def timings(output: str, kind: str) -> list[dict[str, float]]:
    lines = [line.split()[2:] for line in output.splitlines() if line.startswith(f"timing {kind} ")]
    return [{name: float(value) for name, value in (pair.split("=") for pair in line)} for line in lines]


class WhimgravCase(unittest.TestCase):
    """Each test runs whimgrav in a folder of its own."""

    # Options that go before a run's own.
    defaults: tuple[str, ...] = ("-den",)

    def setUp(self) -> None:
        os.environ["WHIMGRAV_SHARE_GPU"] = "1"  # so that processes on one card stand for several GPUs
        folder = tempfile.TemporaryDirectory(prefix="whimgrav-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def files(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())

    def save(self, snapshot: Snapshot, name: str = "input", order: str = ">") -> None:
        (self.folder / name).write_bytes(snapshot.to_bytes(order))

    def launch(
        self, arguments: str, processes: int = 1, threads: int = 2, chaos: int = 0, **options: Any
    ) -> subprocess.CompletedProcess:
        command = [WHIMRUN, "-n", str(processes), "-t", str(threads)]
        command += ["--chaos", str(chaos)] if chaos else []
        command += (
            [WHIMGRAV] if arguments.startswith(TOOLS) else [WHIMGRAV, "--device", DEVICE, *self.defaults]
        )
        return subprocess.run(
            command + arguments.split(),
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=DEADLINE_SECONDS,
            check=False,
            **options,
        )

    def succeed(self, arguments: str, **layout: Any) -> str:
        """Returns what the run printed."""
        result = self.launch(arguments, **layout)
        self.assertEqual(result.returncode, 0, f"{result.args}\n{result.stdout}{result.stderr}")
        return result.stdout

    def refuse(self, arguments: str, *words: str, **layout: Any) -> None:
        """The run must fail with one message of its own, which holds all the words."""
        result = self.launch(arguments, **layout)
        self.assertEqual(result.returncode, 1, f"{result.args}\n{result.stdout}{result.stderr}")
        messages = [line for line in result.stderr.splitlines() if not line.startswith("whimrun:")]
        self.assertEqual(len(messages), 1, result.stderr)
        for word in ("whimgrav: ", *words):
            self.assertIn(word, messages[0])

    def forces(self, snapshot: Snapshot, arguments: str = "", **layout: Any) -> tuple[np.ndarray, np.ndarray]:
        """The accelerations and potentials that whimgrav finds."""
        self.save(snapshot)
        self.succeed(f"-I input -o forces -n 0 -binout 1 +overwrite {arguments}", **layout)
        acc = read_vectors(self.folder / "forces.000000.acc2", binary=True)
        return acc, read_snapshot(self.folder / "forces.000000")["phi"]

    def forces_after(
        self, snapshot: Snapshot, steps: int, arguments: str, **layout: Any
    ) -> tuple[Snapshot, np.ndarray, list[dict[str, float]]]:
        """Where the particles end, the accelerations in use there, and each step's timings."""
        self.save(snapshot)
        fixed = f"-I input -o run -n {steps} -oi 0 -v 1 -binout 1 +dp +overwrite bDoAccOutput=1"
        output = self.succeed(f"{fixed} {arguments}", **layout)
        end = read_snapshot(self.folder / f"run.{steps:06}", "positions")
        return end, read_vectors(self.folder / f"run.{steps:06}.acc2", binary=True), timings(output, "step")

    def assert_small(self, errors: np.ndarray, tolerance: float) -> None:
        self.assertLessEqual(np.percentile(errors, 99), tolerance, "the 99th percentile")
        self.assertLessEqual(errors.max(), 10 * tolerance, "the largest error")

    def assert_accurate(
        self, snapshot: Snapshot, acc: np.ndarray, phi: np.ndarray, tolerance: float = 1e-3
    ) -> None:
        self.assertTrue(np.isfinite(acc).all() and np.isfinite(phi).all())
        targets, exact_acc, exact_phi = snapshot.exact
        self.assert_small(relative_errors(acc[targets], exact_acc), tolerance)
        self.assertLessEqual(np.percentile(np.abs(phi[targets] / exact_phi - 1), 99), tolerance)


def main() -> None:
    """Runs a module's tests, and exits as automake expects."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if len(result.skipped) >= result.testsRun else 0)
