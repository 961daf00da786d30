"""Times a step in which every gas particle is active, and checks the gas's forces.

    gas.py --sizes 1M 8M --device gpu
    gas.py --params bDoGravity=0 nSmooth=64 --patches 0

`collapse` is the sphere of `whimgrav ic collapse`. `stirred` is a Gaussian cloud of randomly placed particles
with random velocities at the speed of sound, where smoothing lengths are harder to predict. Both take about
the Courant step of their centre. `gravity` is the walk and its interactions, and `other` is the rest of the
step. `error` is the largest error of the gas's acceleration, over its root mean square, in the middle of some
patches of the input, against all their pairs in double precision. It needs the default gas parameters.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from gravity_runs import (
    Build,
    Table,
    add_layout_options,
    builds_of,
    layout_of,
    make_parser,
    median_of,
    milliseconds,
)
from plumbing import exit_after, output_of

# isort: split
from gas_equations import evaluate
from gravity_support import make_snapshot, read_snapshot, read_vectors

PATCH, MIDDLE = 1500, 10
GAS_PHASES = ("density", "nearest", "pressure")


def path_of(options: argparse.Namespace, kind: str, count: int) -> Path:
    path: Path = options.cache / f"gas-{kind}-{count}.tipsy"
    options.cache.mkdir(parents=True, exist_ok=True)
    if path.exists():
        return path
    if kind == "collapse":
        output_of(options.whimgrav[0], "ic", "collapse", "-n", count, "-o", path)
        return path
    rng = np.random.default_rng(1)
    pos, vel = rng.standard_normal((2, count, 3), np.float32)
    cloud = make_snapshot(pos, vel / np.sqrt(3), 1 / count, 0.2 / count ** (1 / 3), gas=count)
    cloud.families["gas"]["temperature"] = 0.6
    path.write_bytes(cloud.to_bytes())
    return path


def force_error(options: argparse.Namespace, build: Build, path: Path) -> float:
    with tempfile.TemporaryDirectory(dir=options.cache) as folder:
        build.run(options, path, Path(folder, "run"), "nSteps=0", "bDoGravity=0", "iBinaryOutput=1")
        found = read_vectors(Path(folder, "run.000000.acc2"), binary=True)
    gas = read_snapshot(path).families["gas"]
    pos, errors = gas["pos"].astype(np.float32), []
    for centre in np.random.default_rng(0).choice(pos[np.linalg.norm(pos, axis=1) < 0.5], options.patches):
        distances = np.linalg.norm(pos - centre, axis=1)
        patch = np.argpartition(distances, min(PATCH, len(pos) - 1))[:PATCH]
        patch = patch[np.argsort(distances[patch])]
        exact = evaluate(gas[patch])["acc2"][:MIDDLE]
        worst = np.linalg.norm(found[patch[:MIDDLE]] - exact, axis=1).max()
        errors.append(worst / np.sqrt((exact**2).sum(axis=1).mean()))
    return float(max(errors))


def main() -> None:
    parser = make_parser(__doc__)
    add_layout_options(parser)
    parser.add_argument("--sets", nargs="+", choices=["collapse", "stirred"], default=["collapse", "stirred"])
    parser.add_argument("--patches", type=int, default=2, help="to check; 0 for none")
    options = parser.parse_args()
    table = Table(options)
    for count in options.sizes:
        for kind in options.sets:
            path = path_of(options, kind, count)
            step = 0.5 / count ** (1 / 2) if kind == "collapse" else 0.25 / count ** (1 / 3)
            for build in builds_of(options):
                output = build.time(options, path, f"dDelta={step}", "bSphStep=0")
                times = {"step": median_of(output)} | {name: median_of(output, name) for name in GAS_PHASES}
                times["gravity"] = sum(median_of(output, name) for name in ("walk", "far", "near"))
                times["other"] = 2 * times["step"] - sum(times.values())
                row: dict[str, object] = {"set": kind, "N": count, "layout": layout_of(output)}
                row |= {name: milliseconds(seconds) for name, seconds in times.items()}
                row["error"] = f"{force_error(options, build, path):.1e}" if options.patches else "-"
                table.show(output, build, row)


if __name__ == "__main__":
    exit_after(main)
