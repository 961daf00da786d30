#!/usr/bin/env python3
"""Measure what several processes add to a step of whimgrav: kernel time, counted work and traffic.

The processes take turns, so they may share a GPU or a core. `summed` is the time of all their kernels, and
`ratio` and `work` compare it and the counted work with those of the first number of processes. The volumes
are what one process sends, in kB. Figures are medians over the steps. doc/scaling.md has the results.
"""

import os
import tempfile
from pathlib import Path

from gravity_runs import Table, add_layout_options, builds_of, make_parser, median_of, milliseconds
from gravity_sets import KINDS, make_sets
from plumbing import exit_after


def main() -> None:
    parser = make_parser(__doc__)
    add_layout_options(parser)
    parser.add_argument("--sets", nargs="+", choices=KINDS, default=["plummer"])
    options = parser.parse_args()
    table = Table(options)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WHIMGRAV_TURNS"] = str(Path(folder, "turns"))
        os.environ["WHIMGRAV_SHARE_GPU"] = "1"
        for particles in make_sets(options, options.sets, options.sizes):
            first = ""
            for build in builds_of(options):
                output = build.time(options, particles.path, f"dDelta={particles.step}")
                first = first or output
                row = {"set": particles.kind, "N": particles.count, "processes": build.processes}
                row["summed"] = milliseconds(median_of(output, "summed"))
                for column, name in (("ratio", "summed"), ("work", "work")):
                    row[column] = f"{median_of(output, name) / median_of(first, name):.3f}"
                row["imbalance"] = f"{median_of(output, 'imbalance'):.3f}"
                row["remote"] = milliseconds(median_of(output, "remote"))
                for kind in ("particles", "outlines", "trees"):
                    row[kind] = f"{median_of(output, f'sent_{kind}') / build.processes / 1e3:.0f}"
                table.show(output, build, row)


if __name__ == "__main__":
    exit_after(main)
