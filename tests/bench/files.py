"""Times reading, writing and analysing a Plummer sphere in each format; the least of the repeats.

convert, info, image, halos   seconds from start to exit; convert reads tipsy, and waits for the storage
read, write, flush            a run's own timings: loading, filling in a snapshot, and waiting for the storage
densities, checkpoint         the same, for the first of each
"""

import argparse
import re
import tempfile
import time

from plumbing import exit_after, output_of, plain_parser, positive, program, settled

FORMATS = ("tipsy", "nchilada", "gadget")
TOOLS = {
    "convert": "convert sphere copy --format {format} --overwrite",
    "info": "info copy",
    "image": "image copy --overwrite",
    "halos": "halos copy --length {spacing} --binary --overwrite",
}
COLUMNS = (*TOOLS, "read", "write", "flush", "densities", "checkpoint")


def measure(options: argparse.Namespace, folder: str, count: int, name: str) -> dict[str, float]:
    seconds = {}
    for tool, arguments in TOOLS.items():
        # At this linking length the middle of the sphere is one halo, with small ones around it.
        words = arguments.format(format=name, spacing=2 / count ** (1 / 3)).split()
        began = time.perf_counter()
        output_of(options.whimgrav, *words, cwd=folder)
        seconds[tool] = time.perf_counter() - began
    if not options.tools_only:
        # With nSteps = 0 a snapshot would come with accelerations.
        settings = f"--device {options.device} -I copy -o run -n 1 -dt 1e-6 -epsacc -oc 1 -binout 1 -v 1"
        settings += f" +overwrite dForceTolerance=1e-2 achOutFormat={name}"
        output = output_of(options.whimgrav, *settings.split(), cwd=folder)
        seconds |= {
            kind: float(value) for kind, value in re.findall(r"timing (\w+) \S+ seconds=(\S+)", output)
        }
    return seconds


def main() -> None:
    parser = plain_parser(__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--counts", nargs="+", type=positive, default=[8 * 10**6])
    parser.add_argument("--formats", nargs="+", default=FORMATS)
    parser.add_argument("--repeats", type=positive, default=1)
    parser.add_argument("--tools-only", action="store_true", help="leave out the run, and so its forces")
    parser.add_argument("--folder", default=".", help="on the file system to measure")
    parser.add_argument("--whimgrav", type=settled, default=program("whimgrav"))
    options = parser.parse_args()
    columns = TOOLS if options.tools_only else COLUMNS
    print(f"{'particles':>10} {'format':>9}", *(f"{column:>10}" for column in columns), flush=True)
    for count in options.counts:
        with tempfile.TemporaryDirectory(dir=options.folder) as folder:
            output_of(options.whimgrav, "ic", "plummer", "-n", count, "-o", "sphere", cwd=folder)
            for name in options.formats:
                trials = [measure(options, folder, count, name) for _ in range(options.repeats)]
                least = [min(trial[column] for trial in trials) for column in columns]
                print(f"{count:10} {name:>9}", *(f"{seconds:10.3f}" for seconds in least), flush=True)


if __name__ == "__main__":
    exit_after(main)
