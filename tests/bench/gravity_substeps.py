#!/usr/bin/env python3
"""Time whimgrav's substeps with the innermost 1% of a Plummer sphere active, and with a random 1%.

Softenings put those particles on one deep rung, and leave the others on the big step, in which a typical
particle moves a tenth of its spacing. A substep's time is what a big step takes beyond a full step without
rungs, over its further evaluations. `active` is the share of the particles that those evaluations served.
"""

import argparse
import itertools
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from gravity_runs import (
    PHASES,
    Table,
    add_layout_options,
    builds_of,
    layout_of,
    make_parser,
    median_of,
    milliseconds,
)
from gravity_sets import ParticleSet, make_sets, records_in
from plumbing import RunFailed, exit_after, positive
from scipy.spatial import KDTree

sys.path.append(str(Path(__file__).resolve().parents[1] / "dist"))
from gravity_support import timings

CHOICES = ["innermost", "random"]
ACTIVE_SHARE = 0.01
# Far too little to change a force. As it follows the acceleration, the active particles want the same step.
SOFTENING_PER_ACCELERATION = 1e-8
# A rung spans a factor of 4 in acceleration. This is where it ends, in units of the smooth field.
HEADROOM = 2.4


def smooth_acceleration(pos: np.ndarray) -> np.ndarray:
    """It levels off at the centre, where the particles' graininess takes over."""
    radius = np.linalg.norm(pos, axis=1)
    return np.hypot(radius, 0.05) / (1 + radius**2) ** 1.5


def are_undisturbed(records: np.ndarray, tree: KDTree, chosen: np.ndarray, duration: float) -> np.ndarray:
    """A close passage would send a particle to a deeper rung, which adds nearly empty substeps."""
    neighbours = tree.query(tree.data[chosen], range(2, 26), workers=-1)[1]
    gap = tree.data[neighbours] - tree.data[chosen, None]
    drift = records["vel"][neighbours].astype(float) - records["vel"][chosen, None]
    closest = (-(gap * drift).sum(axis=2) / (drift**2).sum(axis=2)).clip(0, duration)
    pulls = records["mass"][0] / ((gap + closest[..., None] * drift) ** 2).sum(axis=2)
    return pulls.max(axis=1) < 0.7 * smooth_acceleration(tree.data[chosen])


def make_inputs(options: argparse.Namespace, sphere: ParticleSet) -> dict[str, Path]:
    paths = {choice: options.cache / f"{choice}-{sphere.count}-{options.steps}.tipsy" for choice in CHOICES}
    if all(path.exists() for path in paths.values()):
        return paths
    records, wanted = records_in(sphere.path), round(ACTIVE_SHARE * sphere.count)
    tree = KDTree(records["pos"].astype(float), 64, compact_nodes=False, balanced_tree=False)
    squares = np.einsum("ij,ij->i", tree.data, tree.data)
    inner = np.argpartition(squares, 3 * wanted)[: 3 * wanted]
    candidates = {"innermost": inner[np.argsort(squares[inner])], "random": np.arange(2 * wanted)}
    for choice, chosen in candidates.items():
        active = chosen[are_undisturbed(records, tree, chosen, options.steps * sphere.step)][:wanted]
        with tempfile.TemporaryDirectory(dir=options.cache) as folder:
            draft = Path(shutil.copy(sphere.path, folder))
            soft = records_in(draft, "r+")["soft"]
            soft[:] = 0  # such particles take the big step
            soft[active] = SOFTENING_PER_ACCELERATION * smooth_acceleration(tree.data[active])
            draft.rename(paths[choice])
    return paths


def substep_row(full: str, with_rungs: str, count: int, rung: int) -> dict[str, object]:
    steps = [step for step in timings(with_rungs, "step") if step["evaluations"] > 1]
    if not steps:
        raise RunFailed("no particle left the big step; try a larger size")
    steps = [step for step in steps if step["evaluations"] == 2**rung] or steps

    def each(name: str) -> float:
        base = median_of(full, name)
        return statistics.median((step[name] - base) / (step["evaluations"] - 1) for step in steps)

    row = {"full": milliseconds(median_of(full)), "substep": milliseconds(each("seconds"))}
    row |= {"share": f"{each('seconds') / median_of(full):.1%}", "active": f"{each('active') / count:.2%}"}
    row |= {"evals": f"{statistics.median(step['evaluations'] for step in steps):g}"}
    return row | {phase[:7]: milliseconds(each(phase)) for phase in PHASES}


def main() -> None:
    parser = make_parser(__doc__)
    add_layout_options(parser)
    parser.add_argument("--rung", type=positive, default=3, help="of the active particles")
    options = parser.parse_args()
    table = Table(options)
    for sphere, build in itertools.product(
        make_sets(options, ["plummer"], options.sizes), builds_of(options)
    ):
        inputs, big_step = make_inputs(options, sphere), f"dDelta={sphere.step}"
        eta = sphere.step / 2**options.rung * (HEADROOM / SOFTENING_PER_ACCELERATION) ** 0.5
        full = build.time(options, sphere.path, big_step)
        for choice, path in inputs.items():
            output = build.time(options, path, big_step, "bEpsAccStep=1", f"dEta={eta}")
            names = {"set": choice, "N": sphere.count, "layout": layout_of(output)}
            table.show(output, build, names | substep_row(full, output, sphere.count, options.rung))


if __name__ == "__main__":
    exit_after(main)
