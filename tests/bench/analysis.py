"""Times densities and whimgrav halos.

    analysis.py --sizes 1M 8M --device gpu     both, on the standard sets; halos always uses the CPU
    analysis.py --sets hard --sizes 100k 400k  a lattice, coincident particles, outliers, a dense core
    analysis.py --peers scipy pynbody          the peers' searches for 32 neighbours, on as many threads

`densities` runs from the solver's tree to the values in the order of the file. `tree` is what the solver,
or a peer, spends on that tree; `search` is a peer's time after that. `halos` runs from start to exit, and
includes the three columns that follow it.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from gravity_runs import (
    Build,
    Table,
    add_layout_options,
    builds_of,
    layout_of,
    make_parser,
    median_of,
    milliseconds,
)
from gravity_sets import KINDS, STANDARD, make_sets
from gravity_support import make_snapshot, read_snapshot
from numpy.random import Generator
from plumbing import exit_after, launcher, output_of

NEIGHBOURS = 32


def lattice(_rng: Generator, count: int) -> np.ndarray:
    side = int(np.ceil(count ** (1 / 3) - 1e-9))
    return np.indices((side,) * 3).reshape(3, -1).T[:count] / 1024


def piles(rng: Generator, count: int) -> np.ndarray:
    """A tenth of the particles at one point, and ever fewer at the others."""
    return rng.random((count, 3))[(count ** rng.random(count) ** 1.3).astype(int) - 1]


def outliers(rng: Generator, count: int) -> np.ndarray:
    """A hundredth of them, up to a million radii out."""
    return rng.normal(size=(count, 3)) * 1e6 ** (rng.random((count, 1)) * (rng.random((count, 1)) < 0.01))


def core(rng: Generator, count: int) -> np.ndarray:
    """Nine tenths lie within a few linking lengths."""
    pos = rng.uniform(-0.5, 0.5, (count, 3))
    pos[count // 10 :] *= 0.8 * count ** (-1 / 3)
    return pos


HARD: dict[str, Callable[[Generator, int], np.ndarray]] = {
    shape.__name__: shape for shape in (lattice, piles, outliers, core)
}


def path_of(options: argparse.Namespace, kind: str, count: int) -> Path:
    if kind not in HARD:
        return make_sets(options, [kind], [count])[0].path
    path = options.cache / f"{kind}-{count}.tipsy"
    if not path.exists():
        rng = np.random.default_rng(1)
        path.write_bytes(
            make_snapshot(rng.permutation(HARD[kind](rng, count)), 0, 1 / count, 1e-8).to_bytes()
        )
    return path


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def time_scipy(pos: np.ndarray, threads: int) -> tuple[float, float]:
    """Only the radii. Asking in the tree's order is far faster than in the file's."""
    from scipy.spatial import KDTree

    began = time.perf_counter()
    tree = KDTree(pos, balanced_tree=False)
    built, ordered = time.perf_counter() - began, pos[tree.indices]
    return built, seconds_of(lambda: tree.query(ordered, [NEIGHBOURS], workers=threads))


def time_pynbody(pos: np.ndarray, threads: int) -> tuple[float, float]:
    """Smoothing lengths and the gathered densities."""
    import pynbody

    pynbody.config["number_of_threads"] = threads
    pynbody.config["sph"]["smooth-particles"] = NEIGHBOURS
    snapshot = pynbody.new(dm=len(pos))
    snapshot["pos"], snapshot["mass"] = pos, 1.0
    return seconds_of(snapshot.build_tree), seconds_of(lambda: snapshot["rho"])


PEERS = {"scipy": time_scipy, "pynbody": time_pynbody}


def measure(options: argparse.Namespace, build: Build, path: Path) -> tuple[str, dict[str, object]]:
    with tempfile.TemporaryDirectory(dir=options.cache) as folder:
        # Steps that go nowhere, so that the median leaves out what only the first snapshot pays for.
        still = [f"nSteps={options.steps}", "dDelta=1e-30", "iOutInterval=1", "iCheckInterval=0"]
        cheap = ["dForceTolerance=1e-2", "iBinaryOutput=1", "bDoDensity=1"]
        output = build.run(options, path, Path(folder, "run"), *still, *cheap)
        layout = launcher(options, build.processes, build.threads)
        began = time.perf_counter()
        halos = output_of(*layout, build.whimgrav, "halos", path, "-o", Path(folder, "run"), "--timings")
        wall = time.perf_counter() - began
    row: dict[str, object] = {
        "layout": layout_of(output),
        "tree": milliseconds(sum(median_of(output, phase) for phase in ("sort", "tree", "moments"))),
        "densities": milliseconds(median_of(output, kind="densities")),
        "halos": milliseconds(wall),
    }
    row |= {kind: milliseconds(median_of(halos, kind=kind)) for kind in ("read", "link", "write")}
    return output, row | {"found": re.findall(r"Halos: +(\d+)", halos)[0]}


def main() -> None:
    parser = make_parser(__doc__, steps=3)
    add_layout_options(parser)
    parser.add_argument("--sets", nargs="+", choices=[*KINDS, *HARD, "hard"], default=STANDARD)
    parser.add_argument("--peers", nargs="+", choices=list(PEERS), default=[])
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    table = Table(options)
    for kind in (kind for name in options.sets for kind in (HARD if name == "hard" else [name])):
        for count in options.sizes:
            path = path_of(options, kind, count)
            for build in builds_of(options):
                output, row = measure(options, build, path)
                for peer in options.peers:
                    threads = int(np.prod([int(factor) for factor in layout_of(output).split("x")]))
                    times = PEERS[peer](read_snapshot(path)["pos"], threads)
                    row |= {f"{peer} tree": milliseconds(times[0]), f"{peer} search": milliseconds(times[1])}
                table.show(output, build, {"set": kind, "N": count, **row})


if __name__ == "__main__":
    exit_after(main)
