"""A small periodic universe with gas and stars, which collapses early and then stays busy."""

import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "dist"))
from gravity_support import DEVICE, WHIMGRAV, WHIMRUN, make_snapshot, read_snapshot

__all__ = ["DEVICE", "WHIMGRAV", "WHIMRUN", "make_box"]

# Physical softening keeps the haloes dense, and so the rungs deep, however far the box expands.
PARAMETERS = """
dDelta = 0.0003
dEta = 0.175
bPhysicalSoft = 1
dSoftMax = 1
bDoublePos = 1
bDoubleVel = 1
bDoAccOutput = 1
bDoCSound = 1
bDohOutput = 1
bDoIOrderOutput = 1
achOutName = run
"""


def make_box(folder, side, seed):
    """Returns the parameter file of a run named `run`, which lacks only nSteps."""
    path, parameters = folder / "box", folder / "box.param"
    options = f"ic zeldovich --grid {side} --box 3 --redshift 9 --omega 1 --seed {seed} --overwrite -o"
    subprocess.run([WHIMGRAV, *options.split(), path], check=True, stdout=subprocess.DEVNULL)
    dark = read_snapshot(path)
    order = np.random.default_rng(seed).permutation(side**3)
    fields = (dark[name][order] for name in ("pos", "vel", "mass", "soft"))
    mixed = make_snapshot(*fields, gas=len(order) // 2, stars=len(order) // 10)
    mixed.families["gas"]["temperature"] = 1000
    mixed.time = dark.time
    path.write_bytes(mixed.to_bytes())
    kept = [line for line in parameters.read_text().splitlines() if not line.startswith("dRedTo")]
    parameters.write_text("\n".join(kept) + PARAMETERS)
    return parameters
