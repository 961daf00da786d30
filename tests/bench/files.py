"""Times reading, writing and drawing a Plummer sphere in each format. The times are the least of the repeats.

info, image, convert   seconds from start to exit; convert reads tipsy, and waits for the storage
read, write, flush     a run's own timings: loading, filling in a snapshot, and waiting for the storage
"""

import argparse
import os
import re
import subprocess
import tempfile
import time

FORMATS = ("tipsy", "nchilada", "gadget")
COLUMNS = ("convert", "info", "image", "read", "write", "flush")


def run(options: argparse.Namespace, arguments: str) -> tuple[float, str]:
    began = time.perf_counter()
    command = [options.whimgrav, *arguments.split()]
    output = subprocess.run(command, cwd=options.folder, check=True, text=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - began, output


def measure(options: argparse.Namespace, name: str) -> dict[str, float]:
    seconds = {
        "convert": run(options, f"convert sphere copy --format {name} --overwrite")[0],
        "info": run(options, "info copy")[0],
        "image": run(options, "image copy --overwrite")[0],
    }
    if not options.tools_only:
        # With nSteps = 0 a snapshot would come with accelerations.
        settings = f"-n 1 -dt 1e-6 -epsacc -den -v 1 +overwrite dForceTolerance=1e-2 achOutFormat={name}"
        _, output = run(options, f"--device {options.device} -I copy -o run {settings}")
        seconds |= {
            kind: float(value) for kind, value in re.findall(r"timing (\w+) \S+ seconds=(\S+)", output)
        }
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--whimgrav", default=os.environ.get("WHIMGRAV", "whimgrav"))
    parser.add_argument("--device", default="auto")
    parser.add_argument("--counts", nargs="+", type=float, default=[8e6])
    parser.add_argument("--formats", nargs="+", default=FORMATS)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--tools-only", action="store_true", help="leave out the run, and so its forces")
    parser.add_argument("--folder", default=".", help="on the file system to measure")
    options = parser.parse_args()
    if os.sep in options.whimgrav:
        options.whimgrav = os.path.abspath(options.whimgrav)
    parent = options.folder
    print(f"{'particles':>10} {'format':>9}", *(f"{column:>8}" for column in COLUMNS))
    for count in options.counts:
        with tempfile.TemporaryDirectory(dir=parent) as options.folder:
            run(options, f"ic plummer -n {count:.0f} -o sphere")
            for name in options.formats:
                trials = [measure(options, name) for _ in range(options.repeats)]
                least = [min(trial[column] for trial in trials) for column in COLUMNS if column in trials[0]]
                print(f"{count:10.0f} {name:>9}", *(f"{seconds:8.3f}" for seconds in least), flush=True)


if __name__ == "__main__":
    main()
