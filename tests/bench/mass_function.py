"""Runs ChaNGa's cosmological test, and compares the final halo mass function with that of ChaNGa's snapshot.

    mass_function.py --device cpu gpu

Each pair of results must agree at every mass within 5% or Poisson noise, whichever is larger. The exit
status is 1 if they do not, and 77 without the test's files.
"""

import argparse
import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np
from plumbing import SHARED, SKIPPED, add_program_options, exit_after, output_of, plain_parser, positive


def mass_function(options: argparse.Namespace, snapshot: Path, prefix: Path) -> dict[float, float]:
    output_of(options.whimgrav, "halos", snapshot, "--box", 1, "--members", options.members, "-o", prefix)
    return {mass: count for mass, count, _ in np.loadtxt(f"{prefix}.hmf", ndmin=2)}


def evolve(options: argparse.Namespace, device: str, prefix: Path) -> Path:
    run = [options.whimgrav, "--device", device, "-o", prefix, "-den", "iCheckInterval=0"]
    output_of(options.whimrun, "-n", options.processes, *run, options.problem / "cube300.param")
    return Path(f"{prefix}.000128")


def count_above(function: dict[float, float], mass: float) -> float:
    return max((count for edge, count in function.items() if edge >= mass), default=0)


def compare(functions: dict[str, dict[float, float]]) -> bool:
    print(*(name.rjust(10) for name in ("mass", *functions, "allowed", "worst")))
    agrees = True
    for mass in sorted(set().union(*functions.values())):
        counts = [count_above(function, mass) for function in functions.values()]
        allowed = max(0.05 * counts[0], counts[0] ** 0.5, 1)
        worst = max(abs(one - other) for one, other in itertools.combinations(counts, 2))
        cells = [
            f"{mass:10.3e}",
            *(f"{count:10.0f}" for count in counts),
            f"{allowed:10.1f}",
            f"{worst:10.0f}",
        ]
        print(*cells, *(["too far apart"] if worst > allowed else []))
        agrees &= worst <= allowed
    return agrees


def main() -> int:
    parser = plain_parser(__doc__)
    add = parser.add_argument
    add("--device", nargs="+", choices=["cpu", "gpu"], default=["cpu"])
    add("--processes", type=positive, default=1)
    add("--members", type=positive, default=20, help="the fewest in a halo")
    add("--problem", type=Path, default=SHARED / "data" / "testcosmo", help="the folder with cube300.param")
    add_program_options(parser)
    options = parser.parse_args()
    theirs = options.problem / "changa-output" / "cube300.000128"
    if not theirs.exists():
        print(f"{theirs} is missing; give --problem", file=sys.stderr)
        return SKIPPED
    with tempfile.TemporaryDirectory() as folder:
        functions = {"ChaNGa": mass_function(options, theirs, Path(folder, "changa"))}
        for device in dict.fromkeys(options.device):
            prefix = Path(folder, device)
            functions[device] = mass_function(options, evolve(options, device, prefix), prefix)
    return 0 if compare(functions) else 1


if __name__ == "__main__":
    exit_after(main)
