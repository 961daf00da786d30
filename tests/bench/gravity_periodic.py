#!/usr/bin/env python3
"""Time whole steps of whimgrav in a periodic unit box, and measure its force errors against an Ewald sum.

The sets are `halos` of the given sizes, initial conditions at the given redshifts, and the given tipsy files.
The last two stand still, and can be tiled. Times are medians over the steps, with every particle active;
interactions are per particle.
"""

import argparse
import itertools
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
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
from gravity_sets import make_sets
from plumbing import exit_after, output_of, positive

sys.path.append(str(Path(__file__).resolve().parents[1] / "dist"))
from gravity_ewald import ewald_sum
from gravity_exact import relative_errors
from gravity_support import Snapshot, make_snapshot, read_snapshot, read_vectors

COUNTS = {"pairs": "pairs", "cell_cell": "m2l", "evaluations": "evals"}
INSTANT = 1e-9


@dataclass
class Box:
    name: str
    count: int
    path: Path
    step: float = INSTANT
    tile: Snapshot | None = None  # what the box repeats, if it stands still
    tiles: int = 1  # along an axis


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__)
    add_layout_options(parser)
    parser.set_defaults(sizes=[])
    add = parser.add_argument
    add("--redshifts", nargs="+", type=float, default=[], help="of 48^3 particles in 300 Mpc/h")
    add("--snapshots", nargs="+", type=Path, default=[], help="standard tipsy, in single precision")
    add("--tiles", nargs="+", type=positive, default=[1], help="copies along each axis")
    add("--sample", type=int, default=2000, help="exact forces to compare with; 0 for none")
    options = parser.parse_args()
    if options.sample < 0 or not (options.sizes or options.redshifts or options.snapshots):
        parser.error("give --sizes, --redshifts or --snapshots, and a --sample of 0 or more")
    return options


def tiled(source: Path, tiles: int, path: Path) -> Box:
    tile = read_snapshot(source)
    corners = np.indices((tiles,) * 3).reshape(3, -1, 1).transpose(1, 2, 0)
    pos = ((tile["pos"] + 0.5 + corners) / tiles - 0.5).reshape(-1, 3)
    mass, soft = np.tile(tile["mass"] / tiles**3, tiles**3), np.tile(tile["soft"] / tiles, tiles**3)
    path.write_bytes(make_snapshot(pos, 0, mass, soft, "positions").to_bytes())
    return Box(f"{source.name}*{tiles}^3", len(pos), path, tile=tile, tiles=tiles)


def boxes(options: argparse.Namespace, folder: Path) -> Iterator[Box]:
    for particles in make_sets(options, ["halos"], options.sizes):
        yield Box(particles.kind, particles.count, particles.path, particles.step)
    sources = list(options.snapshots)
    for redshift in options.redshifts:
        sources.append(folder / f"z{redshift:g}")
        settings = f"--grid 48 --box 300 --redshift {redshift} --precision single".split()
        output_of(options.whimgrav[0], "ic", "zeldovich", *settings, "-o", sources[-1])
    for source, tiles in itertools.product(sources, options.tiles):
        yield tiled(source, tiles, folder / "tiled")


def errors_in(box: Box, path: Path, sample: int) -> np.ndarray:
    acc = read_vectors(Path(f"{path}.acc2"), binary=True)
    targets = np.random.default_rng(1).choice(box.count, min(sample, box.count), replace=False)
    tile = box.tile or read_snapshot(path, "positions")
    exact, _ = ewald_sum(tile, targets % (box.count // box.tiles**3), 1)
    return relative_errors(acc[targets], exact / box.tiles)


def measure(options: argparse.Namespace, box: Box, build: Build, folder: Path, table: Table) -> None:
    params = ["bPeriodic=1", "bDoDensity=0", "bOverwrite=1", f"nSteps={options.steps}", f"dDelta={box.step}"]
    params += ["bDoublePos=1", "bDoAccOutput=1", "iBinaryOutput=1"] if options.sample else ["bBenchmark=1"]
    output = build.run(options, box.path, folder / "run", *params)
    row: dict[str, object] = {"set": box.name, "N": box.count, "layout": layout_of(output)}
    row |= {kind: milliseconds(median_of(output, kind=kind)) for kind in ("step", "first")}
    row |= {phase[:7]: milliseconds(median_of(output, phase)) for phase in PHASES}
    row |= {short: f"{median_of(output, name):.1f}" for name, short in COUNTS.items()}
    if options.sample:
        errors = errors_in(box, folder / f"run.{options.steps:06}", options.sample)
        row |= {"p99": f"{np.percentile(errors, 99):.1e}", "max": f"{errors.max():.1e}"}
    table.show(output, build, row)


def main() -> None:
    options = parse_options()
    options.cache.mkdir(parents=True, exist_ok=True)
    table = Table(options)
    with tempfile.TemporaryDirectory(dir=options.cache) as folder:
        for box in boxes(options, Path(folder)):
            for build in builds_of(options):
                measure(options, box, build, Path(folder), table)


if __name__ == "__main__":
    exit_after(main)
