"""Times every feature at a tenth of a usual size, at that size and at ten times it, and flags steep growth.

    sweep.py                        everything
    sweep.py whimrun 'sparse-*'     an area, and some cases
    sweep.py --list                 the cases, and what n counts in each

Each figure is of a whole command, start-up included, from the best of the repeats. `cpu` adds up all threads
and processes; `peak` is the memory of the largest process. `growth` compares the last two sizes. The status
is 1 if a case fails or is flagged.
"""

import argparse
import fnmatch
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from plumbing import RunFailed, exit_after, output_of, plain_parser, positive, program
from sweep_cases import Case, all_cases

# Ten times the work may cost this much more: sorting adds a logarithm, and larger data miss the caches.
TIME_LIMIT = 20
MEMORY_LIMIT = 15
# What a job that keeps nothing may still gain, as its pools fill.
SLACK_MIB = 4


class Cost(NamedTuple):
    cpu: float
    wall: float
    peak_mib: float


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(options: argparse.Namespace, case: Case, size: int) -> Cost:
    variables = {name.upper(): program(name) for name in ("whimrun", "whimtest", "whimgrav")}
    variables |= {"n": size, "device": options.device, "threads": options.processes * options.threads}
    variables["layout"] = f"-n {options.processes} -t {options.threads}"
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    with tempfile.TemporaryDirectory(prefix="sweep-", dir=options.folder) as folder:

        def shell(command: str, *wrapper: str) -> None:
            words = [*wrapper, "timeout", "--foreground", options.deadline, "bash", "-c", command]
            output_of(*words, cwd=folder, env=environment, stdout=subprocess.DEVNULL)

        if case.setup:
            shell(f"set -e; {case.setup}")
        cpu, wall = children_seconds(), time.perf_counter()
        # A child's own peak would start from the size of this interpreter.
        shell(case.command, "time", "--format=%M", "--output=peak")
        cpu, wall = children_seconds() - cpu, time.perf_counter() - wall
        return Cost(cpu, wall, int(Path(folder, "peak").read_text()) / 1024)


def flags_of(case: Case, usual: Cost, large: Cost) -> list[str]:
    most_memory = usual.peak_mib + SLACK_MIB if case.keeps_nothing else MEMORY_LIMIT * usual.peak_mib
    return ["TIME"] * (large.cpu > TIME_LIMIT * usual.cpu) + ["MEMORY"] * (large.peak_mib > most_memory)


def sweep(options: argparse.Namespace, case: Case) -> bool:
    """Prints the case's row, and returns whether all is well."""
    usual = options.size or max(1, case.usual_size // (10 if options.quick else 1))
    sizes = [max(1, usual // 10), usual, 10 * usual]
    print(f"{case.name:25} {usual:9}", end=" ", flush=True)
    rounds: list[tuple[list[str], list[Cost]]] = []
    # One unlucky round should not raise a flag, so a flag gets two more chances to go.
    while len(rounds) < options.repeats + 2 * all(flags for flags, _ in rounds):
        costs = []
        try:
            for size in sizes:
                costs.append(run_once(options, case, size))
        except RunFailed as failure:
            print(f"FAILED at n = {size}\n{failure}", flush=True)
            return False
        rounds.append((flags_of(case, *costs[1:]), costs))
    flags, (small, middle, large) = min(rounds, key=lambda result: (len(result[0]), result[1][-1].cpu))
    cells = [f"{1e3 * seconds:8.0f}" for seconds in (small.cpu, middle.cpu, large.cpu)]
    cells += [f"{large.cpu / middle.cpu:6.1f}", f"{1e3 * large.wall:8.0f}"]
    print(*cells, f"{middle.peak_mib:8.0f} {large.peak_mib:8.0f}", *flags, flush=True)
    return not flags


def parse_options() -> tuple[argparse.Namespace, dict[str, list[Case]]]:
    parser = plain_parser(__doc__)
    add = parser.add_argument
    add("names", nargs="*", default=["*"], metavar="NAME", help="areas and cases; wildcards work")
    add("--list", action="store_true")
    add("--quick", action="store_true", help="a tenth of the sizes")
    add("--size", type=positive, help="replaces the usual size, such as 8M")
    add("--repeats", type=positive, default=1)
    add("--processes", type=positive, default=1)
    add("--threads", type=positive, default=2, help="of each process (default: 2)")
    add("--device", choices=["auto", "cpu", "gpu"], default="cpu")
    add("--deadline", type=positive, default=120, help="seconds for each command")
    add("--folder", type=Path, help="on the file system to measure")
    options = parser.parse_args()
    areas = all_cases()

    def matches(pattern: str, area: str, case: Case) -> bool:
        return bool(fnmatch.filter([area, case.name], pattern))

    for pattern in options.names:
        if not any(matches(pattern, area, case) for area, cases in areas.items() for case in cases):
            parser.error(f"no area or case is named {pattern}; see --list")
    for area, cases in areas.items():
        cases[:] = [case for case in cases if any(matches(name, area, case) for name in options.names)]
    return options, {area: cases for area, cases in areas.items() if cases}


def main() -> int:
    options, areas = parse_options()
    if options.list:
        for area, cases in areas.items():
            print(*(f"{area:9} {case.name:25} {case.usual_size:9}  {case.job}" for case in cases), sep="\n")
        return 0
    print(f"-n {options.processes} -t {options.threads} --device {options.device}; in ms and MiB")
    troubled = []
    for area, cases in areas.items():
        times = f"{'cpu n/10':>8} {'cpu n':>8} {'cpu 10n':>8} growth wall 10n"
        print(f"{area.upper():25} {'n':>9} {times} {'peak n':>8} peak 10n")
        troubled += [case.name for case in cases if not sweep(options, case)]
    print("Failed or flagged:", *(troubled or ["none"]))
    return int(bool(troubled))


if __name__ == "__main__":
    exit_after(main)
