#!/usr/bin/env python3
"""Measure what several processes add to a step of whimgrav: kernel time, counted work and traffic.

The processes take turns, so they may share a GPU or a core. `summed` is the time of all their kernels, and
`ratio` and `work` compare it and the counted work with those of the first number of processes. The volumes
are what one process sends, in kB. Figures are medians over the steps. doc/scaling.md has the results.

With --instructions, Nsight Compute (ncu) counts those of all kernels in the last step: millions for warps,
summed over the processes, and then their ratio. It takes a run for each process.
"""

import argparse
import csv
import os
import tempfile
from dataclasses import replace
from pathlib import Path

from gravity_runs import Build, Table, add_layout_options, builds_of, make_parser, median_of, milliseconds
from gravity_sets import KINDS, make_sets
from plumbing import exit_after


def instructions_of_last_step(log: Path) -> int:
    rows = csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"'))
    kernels = [(row["Kernel Name"], int(row["Metric Value"].replace(",", ""))) for row in rows]
    start = max(place for place, (name, _) in enumerate(kernels) if "open_step" in name)
    return sum(count for name, count in kernels[start:] if "do_nothing" not in name)


def count_instructions(options: argparse.Namespace, build: Build, path: Path, step: str) -> int:
    """A card has one set of counters, so ncu watches one process at a time."""
    watch = "ncu --clock-control none --cache-control none --metrics smsp__inst_executed.sum --csv --log-file"
    script = f'log=$1; shift; [ "$WHIM_RANK" != "$0" ] || exec {watch} "$log" "$@"; exec "$@"'
    total = 0
    for rank in range(build.processes):
        with tempfile.NamedTemporaryFile() as log:
            replace(build, wrapper=("sh", "-c", script, str(rank), log.name)).time(options, path, step)
            total += instructions_of_last_step(Path(log.name))
    return total


def main() -> None:
    parser = make_parser(__doc__)
    add_layout_options(parser)
    parser.add_argument("--sets", nargs="+", choices=KINDS, default=["plummer"])
    parser.add_argument("--instructions", action="store_true", help="count them; needs a GPU and ncu")
    options = parser.parse_args()
    table = Table(options)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WHIMGRAV_TURNS"] = str(Path(folder, "turns"))
        os.environ["WHIMGRAV_SHARE_GPU"] = "1"
        for particles in make_sets(options, options.sets, options.sizes):
            first, first_count, step = "", 0, f"dDelta={particles.step}"
            for build in builds_of(options):
                output = build.time(options, particles.path, step)
                first = first or output
                row = {"set": particles.kind, "N": particles.count, "processes": build.processes}
                row["summed"] = milliseconds(median_of(output, "summed"))
                for column, name in (("ratio", "summed"), ("work", "work")):
                    row[column] = f"{median_of(output, name) / median_of(first, name):.3f}"
                if options.instructions:
                    count = count_instructions(options, build, particles.path, step)
                    first_count = first_count or count
                    row |= {"instructions": f"{count / 1e6:.0f}", "over_first": f"{count / first_count:.3f}"}
                row["imbalance"] = f"{median_of(output, 'imbalance'):.3f}"
                row["remote"] = milliseconds(median_of(output, "remote"))
                for kind in ("particles", "outlines", "trees"):
                    row[kind] = f"{median_of(output, f'sent_{kind}') / build.processes / 1e3:.0f}"
                table.show(output, build, row)


if __name__ == "__main__":
    exit_after(main)
