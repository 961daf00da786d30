"""What whimgrav's benchmarks share: their options, running it, and printing tables."""

import argparse
import re
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from plumbing import SHARED, launcher, output_of, plain_parser, positive, program

sys.path.append(str(Path(__file__).resolve().parents[1] / "dist"))
from gravity_support import timings

PHASES = ["drift", "decomposition", "sort", "tree", "moments", "remote", "walk", "far", "near", "kick"]


def make_run_parser(description: str) -> argparse.ArgumentParser:
    """With what Build.run needs."""
    parser = plain_parser(description)
    add = parser.add_argument
    add("--threads", type=positive, help="of each process (default: whimrun's)")
    add("--params", nargs="+", default=[], metavar="NAME=VALUE", help="passed to whimgrav")
    add("--whimgrav", nargs="+", default=[program("whimgrav")], help="builds to compare")
    add("--whimrun", default=program("whimrun"))
    return parser


def make_parser(description: str, steps: int = 5) -> argparse.ArgumentParser:
    parser = make_run_parser(description)
    add = parser.add_argument
    add("--sizes", nargs="+", type=positive, default=[10**6], help="such as 100k 1M 8M")
    add("--steps", type=positive, default=steps)
    add("--tools", type=Path, default=SHARED / "tools", help="the folder with make_particles.py")
    add("--cache", type=Path, default=Path(tempfile.gettempdir()) / "whimgrav-sets")
    return parser


def add_layout_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=["auto", "cpu", "gpu"], default="auto")
    parser.add_argument("--processes", nargs="+", type=positive, default=[1])


@dataclass(frozen=True)
class Build:
    """A whimgrav, and where it runs."""

    whimgrav: str
    device: str
    processes: int
    threads: int | None
    shares_host: bool = False  # pinned jobs that know nothing of each other would pick the same cores
    wrapper: tuple[str, ...] = ()  # the start of each process's command

    def run(
        self, options: argparse.Namespace, path: Path, prefix: Path, *params: str, stats: bool = False
    ) -> str:
        """Returns what it printed. The user's parameters override the benchmark's."""
        command = launcher(options, self.processes, self.threads) + (["--stats"] if stats else [])
        command += ["env", "WHIM_PIN=none"] if self.shares_host else []
        command += self.wrapper
        fixed = ["-I", path, "-o", prefix, "iVerbosity=1", "iOutInterval=0", "bEpsAccStep=0", "bDoDensity=0"]
        return output_of(*command, self.whimgrav, "--device", self.device, *fixed, *params, *options.params)

    def time(self, options: argparse.Namespace, path: Path, *params: str) -> str:
        """A run that leaves no files."""
        with tempfile.TemporaryDirectory(dir=options.cache) as folder:
            return self.run(options, path, Path(folder, "run"), f"nSteps={options.steps}", "+bench", *params)


def builds_of(options: argparse.Namespace) -> list[Build]:
    layouts = [(options.device, processes, options.threads) for processes in options.processes]
    return [Build(whimgrav, *layout) for layout in layouts for whimgrav in options.whimgrav]


def median_of(output: str, name: str = "seconds", kind: str = "step") -> float:
    values = [line[name] for line in timings(output, kind) if name in line]
    return statistics.median(values) if values else float("nan")


def layout_of(output: str) -> str:
    return "x".join(re.findall(r"Layout: +(\d+) process\w* x (\d+)", output)[0])


class Table:
    """Prints each row as it comes, under a heading that names the device."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.builds = options.whimgrav if len(options.whimgrav) > 1 else []
        self.heading = ""

    def show(self, output: str, build: Build, row: dict[str, object]) -> None:
        cells = {name: str(value).replace("nan", "-") for name, value in row.items()}
        widths = {name: max(len(name), {"set": 20, "N": 9}.get(name, 7)) for name in cells}
        heading = re.findall(r"Device: +(.*)", output)[0] + "; times in ms\n"
        heading += " ".join(name.rjust(widths[name]) for name in cells)
        if heading != self.heading:
            print(heading)
            self.heading = heading
        line = " ".join(cell.rjust(widths[name]) for name, cell in cells.items())
        print(line, *([build.whimgrav] if self.builds else []), flush=True)


def milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:.2f}"
