"""Runs the benchmarks one after another, on the CPU and on a GPU if there is one, and prints a report.

    all.py --quick               all, on small sizes
    all.py gravity gas           only these
    all.py whimrun 'sparse-*'    other names are areas and cases of sweep.py

`make bench BENCH='...'` builds what they need and runs this. The status is 1 if one of them fails.
"""

import argparse
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plumbing import BUILD, SHARED, SKIPPED, RunFailed, exit_after, output_of, plain_parser, program

Command = list[str]
CORES = len(os.sched_getaffinity(0))


@dataclass
class Benchmark:
    name: str
    subject: str
    commands: list[Command]
    lacks: str = ""  # why it cannot run here


def why_no_gpu() -> str:
    with tempfile.TemporaryDirectory() as folder:
        output_of(program("whimgrav"), "ic", "uniform", "-n", 10, "-o", "in", cwd=folder)
        try:
            output_of(program("whimgrav"), "--device", "gpu", "-I", "in", "-n", 0, cwd=folder)
        except RunFailed as failure:
            return str(failure).splitlines()[0].removeprefix("whimgrav: ")
    return ""


def job(layout: str, name: str, arguments: str = "") -> Command:
    return [program("whimrun"), "--pin", "cores", *layout.split(), str(BUILD / name), *arguments.split()]


def script(name: str, arguments: str) -> Command:
    return [sys.executable, str(Path(__file__).with_name(f"{name}.py")), *arguments.split()]


def runtime_benchmarks(quick: bool, no_gpu: str) -> Iterator[Benchmark]:
    one_core = "it needs two cores" if CORES < 2 else ""
    short = "round-trip rate broadcast" if quick else ""
    commands = [job(layout, "runtime", short) for layout in ("-t 1", "-t 2", "-n 2 -t 1")]
    yield Benchmark("messages", "on one thread, two threads and two processes", commands, one_core)
    large = "" if quick else "migration sum round-trip million sparse-million"
    yield Benchmark("arrays", "migration, sums and large arrays", [job("-t 2", "arrays", large)], one_core)
    own_core = 'exec taskset -c "$(echo $0 | cut -d, -f$((WHIM_RANK + 1)))" "$@"'
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    bare = [program("whimrun"), "-n", "2", "sh", "-c", own_core, cores, str(BUILD / "ucx")]
    yield Benchmark("ucx", "the floor under messages", [bare + ["round-trip"] * quick], one_core)
    yield Benchmark("batching", "tiny requests to the GPU", [job("-t 2", "batching")], no_gpu)
    yield Benchmark("payloads", "device data between processes", [job("-n 2 -t 1", "payloads")], no_gpu)


def whimgrav_benchmarks(quick: bool, no_gpu: str) -> Iterator[Benchmark]:
    sizes = {"cpu": "20k" if quick else "1M"} | ({} if no_gpu else {"gpu": "100k" if quick else "8M"})
    has_tools = (SHARED / "tools").is_dir()
    # The standard particle sets come from a tool outside the repository. The others are our own.
    sets = "" if has_tools else "--sets disc"

    def on_each_device(name: str, arguments: str = "--sizes {}") -> list[Command]:
        return [script(name, f"--device {device} {arguments.format(size)}") for device, size in sizes.items()]

    def lacking(folder: str) -> str:
        return "" if (SHARED / folder).is_dir() else f"{SHARED / folder} is missing"

    yield Benchmark(
        "gravity", "whole steps and their errors", on_each_device("gravity", f"--sizes {{}} {sets}")
    )
    yield Benchmark(
        "substeps", "steps of 1% of the particles", on_each_device("gravity_substeps"), lacking("tools")
    )
    boxes = "--sample 200 " * quick + ("--sizes {}" if has_tools else "--redshifts 0")
    yield Benchmark("periodic", "steps in a periodic box", on_each_device("gravity_periodic", boxes))
    mixtures = on_each_device("gravity_accuracy", "--mixtures 20" * quick)
    yield Benchmark("accuracy", "force errors on random mixtures of shapes", mixtures)
    several = on_each_device("gravity_processes", f"--sizes {{}} --processes 1 2 4 {sets}")
    yield Benchmark("processes", "what several processes add", several)
    scaling = [script("gravity_scaling", f"--sizes {sizes['cpu']} {sets}")]
    yield Benchmark("scaling", "over a CPU's threads and processes", scaling)
    yield Benchmark("gas", "steps with gas", on_each_device("gas"))
    searches = on_each_device("analysis", f"--sizes {{}} --sets {'uniform halos' * has_tools} hard")
    yield Benchmark("analysis", "densities and halos", searches)
    yield Benchmark("files", "reading, writing and drawing", on_each_device("files", "--counts {}"))
    whole = "--quick leaves out whole simulations" if quick else ""
    collapse = on_each_device("gas_collapse", "")
    yield Benchmark("collapse", "ChaNGa's gas test", collapse, whole or lacking("data/testcollapse"))
    cosmology = [script("mass_function", f"--device {' '.join(sizes)}")]
    yield Benchmark("mass-function", "ChaNGa's cosmology test", cosmology, whole or lacking("data/testcosmo"))


def sweep_of(names: list[str], quick: bool, no_gpu: str) -> Benchmark:
    sweep = script("sweep", "--quick" * quick)
    commands = [sweep + names]
    if not names:
        commands += [[*sweep, "--processes", "2", "--threads", "1", "runtime", "runs"]]
        commands += [] if no_gpu else [[*sweep, "--device", "gpu", "runs"]]
    return Benchmark("sweep", "every feature at three sizes", commands)


def run(benchmark: Benchmark) -> str:
    """Returns the verdict."""
    if benchmark.lacks:
        return f"skipped: {benchmark.lacks}"
    print(f"\n==== {benchmark.name}: {benchmark.subject}")
    began, statuses = time.perf_counter(), set()
    for command in benchmark.commands:
        shown = [os.path.relpath(word) if os.path.isabs(word) else word for word in command]
        print(f"\n$ {shlex.join(shown[command[0] == sys.executable :])}", flush=True)
        statuses.add(subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode)
    if statuses == {SKIPPED}:
        return "skipped"
    return f"{'ran' if statuses <= {0, SKIPPED} else 'FAILED'} in {time.perf_counter() - began:.0f} s"


def describe_machine(no_gpu: str) -> None:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    print(output_of(program("whimgrav"), "--version").splitlines()[0])
    print(f"CPU: {CORES} of {models[0]}, with a load of {os.getloadavg()[0]:.1f}")
    print(f"GPU: {no_gpu or 'in use'}")


def choose(options: argparse.Namespace, no_gpu: str) -> list[Benchmark]:
    quick = options.quick
    known = [
        *runtime_benchmarks(quick, no_gpu),
        *whimgrav_benchmarks(quick, no_gpu),
        sweep_of([], quick, no_gpu),
    ]
    chosen = [benchmark for benchmark in known if benchmark.name in options.names or not options.names]
    others = [name for name in options.names if name not in [benchmark.name for benchmark in known]]
    if others:
        output_of(*script("sweep", "--list"), *others)  # refuses a misspelt name before anything runs
        chosen.append(sweep_of(others, quick, no_gpu))
    return chosen


def main() -> int:
    parser = plain_parser(__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--quick", action="store_true", help="small sizes")
    parser.add_argument("--list", action="store_true", help="name the benchmarks, and run none")
    options = parser.parse_intermixed_args()
    no_gpu = why_no_gpu()
    chosen = choose(options, no_gpu)
    if options.list:
        print(*(f"{benchmark.name:14} {benchmark.subject}" for benchmark in chosen), sep="\n")
        return 0
    describe_machine(no_gpu)
    verdicts = [(benchmark.name, run(benchmark)) for benchmark in chosen]
    print("\n==== Summary\n", *(f"{name:14} {verdict}" for name, verdict in verdicts), sep="\n")
    return int(any(verdict.startswith("FAILED") for _, verdict in verdicts))


if __name__ == "__main__":
    exit_after(main)
