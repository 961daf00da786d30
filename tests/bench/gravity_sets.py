"""Makes the benchmarks' particle sets in parallel, and keeps them with their step lengths."""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from plumbing import RunFailed, output_of

sys.path.append(str(Path(__file__).resolve().parents[1] / "dist"))
from gravity_exact import CORES
from gravity_shapes import SHAPES, make_shape, shares, step_length
from gravity_support import header_type, record_type

# The peers were timed on these, so they come from the same program as theirs.
STANDARD = ["plummer", "uniform", "halos"]
KINDS = [*STANDARD, *SHAPES]
HEADER, RECORD = header_type(">"), record_type("dark", "single", ">")
# Sets at rest get random velocities far above their orbital speeds, so that they move without collapsing.
STIRRING_SPEED = 100.0
LARGEST_SINGLE_DRAW = 16 * 10**6


@dataclass(frozen=True)
class ParticleSet:
    kind: str
    count: int
    path: Path
    step: float


def records_in(path: Path, mode: str = "r") -> np.ndarray:
    return np.memmap(path, RECORD, mode, HEADER.itemsize)


def draw(options: argparse.Namespace, kind: str, count: int, path: Path, seed: int = 1) -> None:
    tool = options.tools / "make_particles.py"
    if not tool.exists():
        raise RunFailed(f"{options.tools} does not hold make_particles.py; give --tools")
    output_of(sys.executable, tool, kind, count, path, "--seed", seed)
    velocities = records_in(path, "r+")["vel"]
    if not velocities[:100].any():
        rng = np.random.default_rng(seed)
        velocities[:] = STIRRING_SPEED / 3**0.5 * rng.standard_normal((count, 3), "f4")


def draw_in_parts(options: argparse.Namespace, kind: str, count: int, path: Path) -> None:
    """For kinds whose particles are independent of each other."""
    sizes = shares(count, 16)
    np.array([(0, [count, 3, 0, count, 0, 0])], HEADER).tofile(path)

    def draw_part(index: int) -> None:
        part = path.with_suffix(f".{index}")
        draw(options, kind, sizes[index], part, seed=1 + index)
        records = np.array(records_in(part))
        part.unlink()
        records["mass"] = 1 / count
        with path.open("r+b") as file:
            file.seek(HEADER.itemsize + RECORD.itemsize * sum(sizes[:index]))
            file.write(records.data)

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(draw_part, range(len(sizes))))


def write_set(options: argparse.Namespace, kind: str, count: int, path: Path) -> np.ndarray:
    """Returns its records."""
    if kind in SHAPES:
        snapshot = make_shape(kind, count)
        path.write_bytes(snapshot.to_bytes())
        return snapshot.families["dark"]
    (draw if count <= LARGEST_SINGLE_DRAW or kind == "halos" else draw_in_parts)(options, kind, count, path)
    return records_in(path)


def make_set(options: argparse.Namespace, kind: str, count: int) -> ParticleSet:
    path = options.cache / f"{kind}-{count}.tipsy"
    step_file = path.with_suffix(".step")
    if not (path.exists() and step_file.exists()):
        with tempfile.TemporaryDirectory(dir=options.cache) as folder:
            draft, step_draft = Path(folder, path.name), Path(folder, step_file.name)
            sample = write_set(options, kind, count, draft)[:20000]  # the sets are shuffled
            step_draft.write_text(repr(step_length(sample, count)))
            draft.rename(path)
            step_draft.rename(step_file)
    return ParticleSet(kind, count, path, float(step_file.read_text()))


def make_sets(options: argparse.Namespace, kinds: list[str], sizes: list[int]) -> list[ParticleSet]:
    options.cache.mkdir(parents=True, exist_ok=True)
    cases = dict.fromkeys((kind, count) for count in sizes for kind in kinds)
    # NumPy lets go of the interpreter's lock in long loops, so threads are enough.
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(lambda case: make_set(options, *case), cases))
