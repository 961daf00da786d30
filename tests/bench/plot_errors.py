#!/usr/bin/env python3
"""Draw time against force error as an SVG, with a panel for each set and size. Needs matplotlib.

The CSV files have at least the columns code, set, particles, ms and p99, as from gravity.py --csv. A code's
line joins those of its points that no other beats in both time and error; the rest are faint.
"""

import argparse
import csv
import math
import sys
from collections import defaultdict
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

Point = tuple[float, float]  # p99, ms
Panels = dict[tuple[int, str], dict[str, list[Point]]]
MARKERS = "os^Dv<>"


def read_points(paths: list[Path]) -> Panels:
    panels: Panels = defaultdict(lambda: defaultdict(list))
    for path in paths:
        try:
            for row in csv.DictReader(path.read_text().splitlines()):
                point = float(row["p99"]), float(row["ms"])
                if not all(0 < value < math.inf for value in point):
                    raise ValueError(f"{row['code']} has p99 {row['p99']} and ms {row['ms']}")
                panels[int(row["particles"]), row["set"]][row["code"]].append(point)
        except KeyError as column:
            sys.exit(f"{path} has no column {column}")
        except (OSError, TypeError, ValueError) as error:
            sys.exit(f"{path}: {error}")
    return panels or sys.exit("the files hold no rows")


def best_of(points: list[Point]) -> list[Point]:
    best: list[Point] = []
    for point in sorted(points):
        if not best or point[1] < best[-1][1]:
            best.append(point)
    return best


def draw(panels: Panels, title: str) -> Figure:
    sizes, sets = sorted({size for size, _ in panels}), list(dict.fromkeys(name for _, name in panels))
    codes = list(dict.fromkeys(code for panel in panels.values() for code in panel))
    figure = Figure((1 + 3 * len(sets), 0.8 + 2.8 * len(sizes)), layout="constrained")
    grid = figure.subplots(len(sizes), len(sets), sharex=True, sharey="row", squeeze=False)
    lines = {}
    for (size, name), panel in panels.items():
        axes = grid[sizes.index(size), sets.index(name)]
        axes.set(title=f"{name}, {size:,} particles", xscale="log", yscale="log")
        axes.grid(alpha=0.3)
        for code, points in panel.items():
            style = {"color": f"C{codes.index(code)}", "marker": MARKERS[codes.index(code) % len(MARKERS)]}
            axes.scatter(*zip(*points, strict=True), s=12, alpha=0.25, **style)
            (lines[code],) = axes.plot(*zip(*best_of(points), strict=True), markersize=4, **style)
    for axis in (axes.yaxis for axes in grid.flat):
        axis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter=StrMethodFormatter("{x:g}"))
        axis.set_minor_formatter(NullFormatter())
    figure.suptitle(title)
    figure.supxlabel("99th percentile of the relative force error")
    figure.supylabel("Time (ms)")
    figure.legend(lines.values(), lines.keys(), loc="outside right center", frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path, metavar="CSV")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--title", default="")
    options = parser.parse_args()
    # Text stays text, and the same tables give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "0"})
    draw(read_points(options.tables), options.title).savefig(options.output, metadata={"Date": None})


if __name__ == "__main__":
    main()
