#!/usr/bin/env python3
"""Measure how whimgrav's CPU back end scales over threads and over processes.

threads    one run on --threads threads, against as many runs of one thread at once, which share the memory
           system in the same way but never wait for each other
processes  two processes of one thread, against one process of two

`ratio` is the throughput, in particles a second, over that of the reference.
"""

import argparse
import itertools
import os
from concurrent.futures import ThreadPoolExecutor

from gravity_runs import Build, Table, layout_of, make_parser, median_of, milliseconds
from gravity_sets import KINDS, ParticleSet, make_sets
from plumbing import exit_after, positive

COMPARISONS = ["threads", "processes"]


def run_copies(
    options: argparse.Namespace, build: Build, particles: ParticleSet, copies: int = 1
) -> list[str]:
    with ThreadPoolExecutor(copies) as pool:
        arguments = options, particles.path, f"dDelta={particles.step}"
        runs = [pool.submit(build.time, *arguments) for _ in range(copies)]
        return [run.result() for run in runs]


def compare(options: argparse.Namespace, table: Table, what: str, whimgrav: str, whole: ParticleSet) -> None:
    if what == "threads":
        threads = options.threads or len(os.sched_getaffinity(0))
        (part,) = make_sets(options, [whole.kind], [options.independent_size or whole.count])
        build = Build(whimgrav, "cpu", 1, threads)
        references = run_copies(options, Build(whimgrav, "cpu", 1, 1, shares_host=True), part, threads)
    else:
        build, part = Build(whimgrav, "cpu", 2, 1), whole
        references = run_copies(options, Build(whimgrav, "cpu", 1, 2), part)
    (output,) = run_copies(options, build, whole)
    ideal = whole.count / sum(part.count / median_of(reference) for reference in references)
    row = {"set": whole.kind, "N": whole.count, "layout": layout_of(output)}
    row |= {"step": milliseconds(median_of(output)), "ideal": milliseconds(ideal)}
    row["ratio"] = f"{ideal / median_of(output):.1%}"
    row["reference"] = f"{len(references)} x {layout_of(references[0])} on {part.count}"
    table.show(output, build, row)


def main() -> None:
    parser = make_parser(__doc__, steps=3)
    parser.add_argument("--sets", nargs="+", choices=KINDS, default=["plummer"])
    parser.add_argument("--compare", nargs="+", choices=COMPARISONS, default=COMPARISONS)
    parser.add_argument(
        "--independent-size", type=positive, help="of the one-thread runs (default: the same)"
    )
    options = parser.parse_args()
    table, sets = Table(options), make_sets(options, options.sets, options.sizes)
    for what, particles, whimgrav in itertools.product(options.compare, sets, options.whimgrav):
        compare(options, table, what, whimgrav, particles)


if __name__ == "__main__":
    exit_after(main)
