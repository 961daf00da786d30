#!/usr/bin/env python3
"""Judges whimgrav's forces on random mixtures of shapes, against direct and Ewald sums.

The seed also chooses the tolerance, one to three processes, and for a quarter of the mixtures a periodic box.
Errors have the manual's floors, and are given over the tolerance. A mixture whose p99 is over 1 gets a line.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from gravity_runs import Build, make_run_parser
from plumbing import RunFailed, exit_after, positive

# isort: split
from gravity_ewald import ewald_sum
from gravity_exact import direct_sum
from gravity_mixtures import draw_mixture
from gravity_support import Snapshot, make_snapshot, read_vectors

TOLERANCES = [1e-3] * 4 + [1e-2, 1e-4, 1e-4, 1e-6]


def errors_of(snapshot: Snapshot, acc: np.ndarray, periodic: bool, rng: np.random.Generator) -> np.ndarray:
    mass, count = snapshot["mass"].sum(), len(acc)
    targets = rng.permutation(count)[: 300 if periodic else 3000]
    exact, phi = ewald_sum(snapshot, targets, 1) if periodic else direct_sum(snapshot, targets)
    floor = 0.01 * mass / count ** (1 / 3) if periodic else 1e-3 * phi**2 / mass
    return np.linalg.norm(acc[targets] - exact, axis=1) / np.maximum(np.linalg.norm(exact, axis=1), floor)


def judge(options: argparse.Namespace, seed: int, folder: Path) -> float | None:
    """None for a mixture beyond the range of floats, which whimgrav refuses."""
    rng = np.random.default_rng(seed)
    periodic, tolerance, processes = rng.random() < 0.25, rng.choice(TOLERANCES), rng.choice([1, 1, 2, 3])
    names, system = draw_mixture(rng, periodic)
    snapshot = make_snapshot(*vars(system).values(), "positions")
    (folder / "input").write_bytes(snapshot.to_bytes())
    params = ["nSteps=0", "iBinaryOutput=1", f"bPeriodic={periodic}", f"dForceTolerance={tolerance}"]
    build = Build(options.whimgrav[0], options.device, processes, options.threads)
    try:
        build.run(options, folder / "input", folder / "run", "+overwrite", *params)
    except RunFailed as failure:
        if "very close pairs" not in str(failure):
            raise
        return None
    acc = read_vectors(folder / "run.000000.acc2", binary=True)
    p99 = np.percentile(errors_of(snapshot, acc, periodic, rng), 99) / tolerance
    if not p99 <= 1:
        print(f"seed {seed}: {p99:.2f} with -n {processes}", *params[2:], "for", ", ".join(names), flush=True)
    return p99


def main() -> None:
    parser = make_run_parser(__doc__)
    parser.add_argument("--device", choices=["auto", "cpu", "gpu"], default="auto")
    parser.add_argument("--mixtures", type=positive, default=1000)
    parser.add_argument("--first-seed", type=positive, default=1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.mixtures)
    with tempfile.TemporaryDirectory() as folder:
        results = [judge(options, seed, Path(folder)) for seed in seeds]
    p99 = np.array([result for result in results if result is not None])
    print(f"{np.sum(p99 <= 1)} of {len(p99)} within the tolerance, and {results.count(None)} refused.")
    print(f"p99 over the tolerance: median {np.median(p99):.2f}, largest {p99.max():.2f}")


if __name__ == "__main__":
    exit_after(main)
