#!/usr/bin/env python3
"""Time whole steps of whimgrav with every particle active, and measure its force errors.

Times are medians over the steps; `first` is the start-up evaluation with its rough pass, and `cost` is the
step over the Plummer sphere's. Interactions are per particle. A second table gives the errors of the first
evaluation and of the last step, against a direct sum. Nothing else runs while a step is timed.
"""

import argparse
import contextlib
import csv
import itertools
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from gravity_memory import polling_card, pool_peak
from gravity_runs import (
    PHASES,
    Build,
    Table,
    add_layout_options,
    builds_of,
    layout_of,
    make_parser,
    median_of,
    milliseconds,
)
from gravity_sets import KINDS, STANDARD, ParticleSet, make_sets
from plumbing import RunFailed, exit_after

sys.path.append(str(Path(__file__).resolve().parents[1] / "dist"))
from gravity_exact import CORES, direct_sum, relative_errors
from gravity_support import read_snapshot, read_vectors

COUNTS = {"pairs": "pairs", "cell_cell": "m2l", "cell_particle": "m2p", "evaluations": "evals"}
OUTPUTS = ["bDoublePos=1", "bDoAccOutput=1", "iBinaryOutput=1"]
ERRORS = ["first_p99", "first_max", "p99", "max"]
# Results wait on disk, at 56 bytes a particle, until this many particles are worth checking together.
PARTICLES_IN_A_BATCH = 10**8


@dataclass
class Case:
    particles: ParticleSet
    tolerance: float
    build: Build
    output: str = ""

    def run(self, options: argparse.Namespace, prefix: Path, steps: int, stats: bool = False) -> str:
        params = [f"nSteps={steps}", f"dDelta={self.particles.step}", f"dForceTolerance={self.tolerance}"]
        params += OUTPUTS if options.sample else ["bBenchmark=1"]
        return self.build.run(options, self.particles.path, prefix, *params, stats=stats)

    def names(self) -> dict[str, object]:
        names = {"set": self.particles.kind, "N": self.particles.count, "layout": layout_of(self.output)}
        return {**names, "tol": f"{self.tolerance:g}"}


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__)
    add_layout_options(parser)
    add = parser.add_argument
    add("--sets", nargs="+", choices=[*KINDS, "all"], default=STANDARD)
    add("--tolerances", nargs="+", type=float, default=[1e-3])
    add("--sample", type=int, default=2000, help="exact forces to compare with; 0 for none")
    add("--memory", action="store_true", help="give peak GPU bytes per particle; this may slow the steps")
    add("--csv", type=Path, help="append times and errors to this file, for plot_errors.py")
    options = parser.parse_args()
    if options.sample < 0 or (options.csv and not options.sample):
        parser.error("--sample must be 0 or more, and above 0 with --csv")
    return options


def time_case(options: argparse.Namespace, case: Case, folder: Path, plummer_steps: dict) -> dict:
    with polling_card() if options.memory else contextlib.nullcontext() as readings:
        output = case.output = case.run(options, folder / "last", options.steps, options.memory)
    count, step = case.particles.count, median_of(output)
    like = count, case.tolerance, case.build
    if case.particles.kind == "plummer":
        plummer_steps[like] = step
    row = {"step": milliseconds(step), "cost": f"{step / plummer_steps.get(like, np.nan):.2f}"}
    row["first"] = milliseconds(median_of(output, kind="first"))
    row |= {phase[:7]: milliseconds(median_of(output, phase)) for phase in PHASES}
    row |= {short: f"{median_of(output, name):.1f}" for name, short in COUNTS.items()}
    row |= {kind: f"{1e3 * median_of(output, kind=kind):.0f}" for kind in ("read", "write")}
    if options.memory:
        row["pool_B"] = f"{pool_peak(output) * case.build.processes / count:.0f}"
        row["card_B"] = f"{max(readings, default=np.nan) / count:.0f}"
    return row


def errors_in(options: argparse.Namespace, case: Case, folder: Path, is_first: bool) -> list[float]:
    """The 99th percentile and the largest. A run writes its first forces only if it takes no step."""
    if is_first:
        case.run(options, folder / "first", 0)
    path = folder / ("first.000000" if is_first else f"last.{options.steps:06}")
    count = case.particles.count
    targets = np.random.default_rng(1).choice(count, min(options.sample, count), replace=False)
    acc = read_vectors(Path(f"{path}.acc2"), binary=True)
    errors = relative_errors(acc[targets], direct_sum(read_snapshot(path, "positions"), targets)[0])
    return [np.percentile(errors, 99), errors.max() if np.isfinite(acc).all() else np.inf]


def append_csv(options: argparse.Namespace, case: Case, errors: dict[str, str]) -> None:
    code = case.build.whimgrav if len(options.whimgrav) > 1 else "whimgrav"
    row = {"code": code, "set": case.particles.kind}
    row |= {"particles": case.particles.count, "setting": f"{case.tolerance:g}"}
    row |= {"ms": milliseconds(median_of(case.output)), **errors, "layout": layout_of(case.output)}
    with options.csv.open("a", newline="") as file:
        writer = csv.DictWriter(file, list(row), lineterminator="\n")
        if not file.tell():
            writer.writeheader()
        writer.writerow(row)


def check_cases(options: argparse.Namespace, timed: dict[Path, Case], table: Table) -> None:
    largest = max((case.particles.count for case in timed.values()), default=1)
    with ThreadPoolExecutor(min(CORES, max(1, PARTICLES_IN_A_BATCH // largest))) as pool:
        checks = [
            (case, [pool.submit(errors_in, options, case, folder, is_first) for is_first in (True, False)])
            for folder, case in timed.items()
        ]
        for case, (first, last) in checks:
            errors = dict(zip(ERRORS, map("{:.2e}".format, first.result() + last.result()), strict=True))
            table.show(case.output, case.build, case.names() | errors)
            if options.csv:
                append_csv(options, case, errors)


def in_batches(cases: list[Case]) -> list[list[Case]]:
    batches: list[list[Case]] = [[]]
    for case in cases:
        if sum(earlier.particles.count for earlier in batches[-1]) >= PARTICLES_IN_A_BATCH:
            batches.append([])
        batches[-1].append(case)
    return batches


def main() -> int:
    options = parse_options()
    kinds = [kind for kind in KINDS if {kind, "all"} & set(options.sets)]
    sets = make_sets(options, kinds, options.sizes)
    cases = [Case(*case) for case in itertools.product(sets, options.tolerances, builds_of(options))]
    table, plummer_steps, status = Table(options), {}, 0
    for batch in in_batches(cases):
        with tempfile.TemporaryDirectory(dir=options.cache) as scratch:
            timed = {}
            for case in batch:
                folder = Path(tempfile.mkdtemp(dir=scratch))
                try:
                    row = time_case(options, case, folder, plummer_steps)
                except RunFailed as failure:
                    print(failure, file=sys.stderr)
                    status = 1
                    continue
                table.show(case.output, case.build, case.names() | row)
                timed[folder] = case
            if options.sample:
                check_cases(options, timed, table)
    return status


if __name__ == "__main__":
    exit_after(main)
