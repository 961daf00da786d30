"""Runs ChaNGa's test of a collapsing gas sphere unchanged, and judges it against ChaNGa and Gasoline.

The status is 1 if a figure is past its limit. The limits on the profiles are a quarter more than the
difference between the two references, as the root mean square over Gasoline's radial bins.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from gravity_runs import add_layout_options, layout_of
from plumbing import SHARED, add_program_options, exit_after, launcher, output_of, plain_parser, positive

# isort: split
from gravity_support import read_log, read_snapshot

NAME = "adiabtophat_glass_28768_Std"
QUANTITIES = ("log density", "log entropy", "radial velocity")


def profiles(density: np.ndarray, temperature: np.ndarray, velocity: np.ndarray) -> np.ndarray:
    return np.array([np.log(density), np.log(temperature / density ** (2 / 3)), velocity])


def binned(path: Path, edges: np.ndarray) -> np.ndarray:
    """Means over the particles within each outer edge, as Gasoline's table has them."""
    gas = read_snapshot(path)
    radius = np.linalg.norm(gas["pos"], axis=1)
    bins = np.searchsorted(edges, radius)
    fields = gas.families["gas"]
    values = fields["density"], fields["temperature"], (gas["pos"] * gas["vel"]).sum(axis=1) / radius
    return profiles(*((np.bincount(bins, each) / np.bincount(bins).clip(1))[: len(edges)] for each in values))


def figures(ours: Path, problem: Path, show_bins: bool) -> list[tuple[str, float, float]]:
    """Each with its name and its limit."""
    theirs = problem / "changa-output"
    log, reference = (read_log(folder / f"{NAME}.log") for folder in (ours, theirs))
    found = [("largest energy error", np.abs(log["total"] / log["total"][0] - 1).max(), 5e-4)]
    for column in ("kinetic", "thermal"):
        found.append((f"{column} energy against ChaNGa", log[column][-1] / reference[column][-1] - 1, 0.03))
    table = np.loadtxt(problem / "gas.prof").T
    mine, changa = (binned(folder / f"{NAME}.000030", table[0]) for folder in (ours, theirs))
    gasoline = profiles(table[12], table[13], table[5])
    limits = 1.25 * np.sqrt(((changa - gasoline) ** 2).mean(axis=1))
    for name, other in (("ChaNGa", changa), ("gas.prof", gasoline)):
        differences = np.sqrt(((mine - other) ** 2).mean(axis=1))
        found += zip((f"{each} against {name}" for each in QUANTITIES), differences, limits, strict=True)
    if show_bins:
        print("radius, then for whimgrav, ChaNGa and gas.prof:", ", ".join(QUANTITIES))
        columns = np.stack([mine, changa, gasoline], axis=1).reshape(9, -1)
        np.savetxt(sys.stdout, np.vstack([table[0], columns]).T, "%7.3f")
    return found


def main() -> int:
    parser = plain_parser(__doc__)
    add_layout_options(parser)
    add = parser.add_argument
    add("--threads", type=positive, help="of each process (default: whimrun's)")
    add("--params", nargs="+", default=[], metavar="NAME=VALUE", help="passed to whimgrav")
    add("--problem", type=Path, default=SHARED / "data" / "testcollapse")
    add("--bins", action="store_true", help="print the profiles too")
    add_program_options(parser)
    options = parser.parse_args()
    if not (options.problem / f"{NAME}.param").exists():
        parser.error(f"{options.problem} does not hold {NAME}.param; see --problem")
    failed = False
    for processes in options.processes:
        with tempfile.TemporaryDirectory() as folder:
            command = launcher(options, processes, options.threads)
            command += [options.whimgrav, "--device", options.device, options.problem / f"{NAME}.param"]
            began = time.perf_counter()
            output = output_of(*command, "-o", Path(folder, NAME), *options.params)
            print(f"{layout_of(output)} on {options.device}: {time.perf_counter() - began:.2f} s")
            for name, value, limit in figures(Path(folder), options.problem, options.bins):
                passes = abs(value) <= limit
                failed |= not passes
                print(f"  {name:34} {value:9.3g}  limit {limit:<7.3g} {'ok' if passes else 'FAILED'}")
    return int(failed)


if __name__ == "__main__":
    exit_after(main)
