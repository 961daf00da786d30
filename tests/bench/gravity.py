#!/usr/bin/env python3
"""Time whole steps of whimgrav with every particle active, and measure the force error of the last.

The tools folder holds make_particles.py and force_error.py. Times are medians over the steps, in ms;
`first` is the start-up evaluation with its rough pass. Interactions are per particle.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

KINDS = ["plummer", "uniform", "halos"]
PHASES = ["drift", "decomposition", "sort", "tree", "moments", "remote", "walk", "far", "near", "kick"]
COUNTS = {"pairs": "pairs", "cell_cell": "m2l", "cell_particle": "m2p", "requests_per_launch": "req/launch"}
HEADINGS = ["set", "N", "layout", "step", "first", *(phase[:7] for phase in PHASES), *COUNTS.values()]
HEADINGS += ["p99", "max", "read", "write"]
RECORD = np.dtype([("mass", ">f4"), ("pos", ">f4", 3), ("vel", ">f4", 3), ("soft", ">f4"), ("phi", ">f4")])
HEADER_SIZE = 32
# Sets at rest get random velocities far above their orbital speeds, so that they move without collapsing.
STIRRING_SPEED = 100.0


def size(text: str) -> int:
    return round(float(text.upper().replace("K", "e3").replace("M", "e6")))


def parse_options() -> argparse.Namespace:
    shared = Path(os.environ.get("SHARED_DIR", Path(__file__).resolve().parents[3] / "shared"))
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sets", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--sizes", nargs="+", type=size, default=[10**6], help="such as 100k 1M 8M")
    parser.add_argument("--device", choices=["auto", "cpu", "gpu"], default="auto")
    parser.add_argument("--processes", nargs="+", type=int, default=[1])
    parser.add_argument("--threads", type=int, help="of each process (default: whimrun's)")
    parser.add_argument("--steps", type=int, default=5)
    parser.add_argument("--sample", type=int, default=2000, help="exact forces to compare with; 0 for none")
    parser.add_argument("--params", nargs="+", default=[], metavar="NAME=VALUE", help="passed to whimgrav")
    parser.add_argument("--tools", type=Path, default=shared / "tools")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "whimgrav-sets")
    parser.add_argument("--whimgrav", default=os.environ.get("WHIMGRAV", "whimgrav"))
    parser.add_argument("--whimrun", default=os.environ.get("WHIMRUN", "whimrun"))
    options = parser.parse_args()
    if not (options.tools / "make_particles.py").exists():
        parser.error(f"{options.tools} does not hold make_particles.py; give --tools")
    if options.steps < 1:
        parser.error("--steps must be 1 or more")
    return options


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    result = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        sys.exit(f"{result.stdout}{' '.join(words)} ended with status {result.returncode}")
    return result.stdout


def make_set(options: argparse.Namespace, kind: str, count: int) -> Path:
    path: Path = options.cache / f"{kind}-{count}.tipsy"
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}")
        output_of(sys.executable, options.tools / "make_particles.py", kind, count, draft)
        velocities = np.memmap(draft, RECORD, "r+", HEADER_SIZE)["vel"]
        if not velocities[:100].any():
            velocities[:] = (
                STIRRING_SPEED / 3**0.5 * np.random.default_rng(1).standard_normal((count, 3), "f4")
            )
        draft.rename(path)
    return path


def step_length(path: Path, count: int) -> float:
    """The time in which a typical particle moves a tenth of the median spacing."""
    sample = np.fromfile(path, RECORD, min(count, 20000), offset=HEADER_SIZE)  # the sets are shuffled
    positions, neighbours = sample["pos"].astype(float), 8
    radii = KDTree(positions).query(positions, [neighbours + 1])[0]
    spacing = np.median(radii) * (4 / 3 * np.pi / neighbours * len(sample) / count) ** (1 / 3)
    return float(0.1 * spacing / np.median(np.linalg.norm(sample["vel"], axis=1)))


def median_of(output: str, kind: str, name: str) -> float:
    values = re.findall(rf"^timing {kind} .*\b{name}=(\S+)", output, re.MULTILINE)
    return statistics.median(map(float, values)) if values else float("nan")


def measure(options: argparse.Namespace, path: Path, count: int, processes: int) -> tuple[str, list[str]]:
    """Returns the device, and a row of the table from its third column."""
    launcher = [options.whimrun, "-n", processes, *(["-t", options.threads] if options.threads else [])]
    params = [
        f"nSteps={options.steps}",
        f"dDelta={step_length(path, count)}",
        "bEpsAccStep=0",
        "iVerbosity=1",
    ]
    params += ["iOutInterval=0", "bDoublePos=1", "bDoAccOutput=1", "iBinaryOutput=1"]
    params += [f"bBenchmark={options.sample == 0}", *options.params]
    errors = ["-", "-"]
    with tempfile.TemporaryDirectory(dir=options.cache) as folder:
        files = ["-I", path, "-o", f"{folder}/run"]
        output = output_of(*launcher, options.whimgrav, "--device", options.device, *files, *params)
        if options.sample:
            snapshot = f"{folder}/run.{options.steps:06}"
            tool = options.tools / "force_error.py"
            report = output_of(sys.executable, tool, snapshot, f"{snapshot}.acc2", "--sample", options.sample)
            errors = re.findall(r" (?:p99|max) (\S+)", report)

    row = ["x".join(re.findall(r"Layout: +(\d+) process\w* x (\d+)", output)[0])]
    row += [f"{1e3 * median_of(output, kind, 'seconds'):.2f}" for kind in ("step", "first")]
    row += [f"{1e3 * median_of(output, 'step', phase):.2f}" for phase in PHASES]
    row += [f"{median_of(output, 'step', name):.1f}" for name in COUNTS]
    row += errors + [f"{1e3 * median_of(output, kind, 'seconds'):.0f}" for kind in ("read", "write")]
    return re.findall(r"Device: +(.*)", output)[0], [cell.replace("nan", "-") for cell in row]


def print_row(cells: list[str]) -> None:
    print(
        " ".join(cell.rjust(max(8, len(HEADINGS[column]))) for column, cell in enumerate(cells)), flush=True
    )


def main() -> None:
    options = parse_options()
    options.cache.mkdir(parents=True, exist_ok=True)
    cases = list(dict.fromkeys((kind, count) for count in options.sizes for kind in options.sets))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        paths = list(pool.map(lambda case: make_set(options, *case), cases))
    last_device = None
    for index, (kind, count) in enumerate(cases):
        for processes in options.processes:
            device, row = measure(options, paths[index], count, processes)
            if device != last_device:
                print(f"{device}; times in ms")
                print_row(HEADINGS)
                last_device = device
            print_row([kind, str(count), *row])


if __name__ == "__main__":
    main()
