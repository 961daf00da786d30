"""What the cloudwind example must do on any device."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

CLOUDWIND = Path(os.environ["BUILD_DIR"], "examples/cloudwind/cloudwind")
GAMMA, END = 1.4, 0.2


def attempt(layout, options, program=CLOUDWIND):
    command = [os.environ["WHIMRUN"], *layout.split(), program, *options.split()]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def run(layout, options, program=CLOUDWIND):
    """The line with the digest, and the fields as [field, z, y, x]."""
    with tempfile.TemporaryDirectory() as folder:
        result = attempt(layout, f"{options} --output {folder}/state.npy", program)
        assert result.returncode == 0, result.stderr
        return result.stdout, np.load(f"{folder}/state.npy")


def exact_sod(x):
    """Density, velocity, pressure, and where the dense gas at each point began."""
    sound, low, high = GAMMA**0.5, 0.1, 1.0
    ratio = (GAMMA - 1) / (GAMMA + 1)
    for _ in range(60):
        star = (low + high) / 2
        speed = 2 * sound / (GAMMA - 1) * (1 - star ** ((GAMMA - 1) / (2 * GAMMA)))
        behind_shock = (star - 0.1) * ((1 - ratio) / (0.125 * (star + 0.1 * ratio))) ** 0.5
        low, high = (star, high) if speed > behind_shock else (low, star)
    shocked = 0.125 * (star + 0.1 * ratio) / (0.1 + star * ratio)
    ray = (x - 0.5) / END
    u = np.clip(2 * (sound + ray) / (GAMMA + 1), 0, speed)
    local_sound = sound - (GAMMA - 1) / 2 * u
    density = (local_sound / sound) ** (2 / (GAMMA - 1))
    # The mass to the left of a point is where it began: the rarefaction's head has passed this much.
    origin = 0.5 + END * density * (ray - u)
    zones = [ray < speed, ray < speed * shocked / (shocked - 0.125), ray == ray]
    return (
        np.select(zones, [density, shocked, 0.125]),
        np.select(zones, [u, speed, 0]),
        np.select(zones, [density**GAMMA, star, 0.1]),
        np.select(zones, [origin, np.nan, np.nan]),
    )


def sod_errors(state, axis):
    """Mean errors of density, velocity, pressure and each scalar's density, in a tube along `axis`."""
    tube = np.moveaxis(state, 3 - axis, -1)
    assert (tube == tube[:, :1, :1]).all(), "the flow varies across the tube"
    mass, momentum, energy, scalars = tube[0, 0, 0], tube[1 + axis, 0, 0], tube[4, 0, 0], tube[5:, 0, 0]
    density, u, pressure, origin = exact_sod((np.arange(mass.size) + 0.5) / mass.size)
    pairs = [
        (mass, density),
        (momentum / mass, u),
        ((GAMMA - 1) * (energy - momentum**2 / mass / 2), pressure),
    ]
    for power, scalar in enumerate(scalars):
        pairs.append((scalar, np.where(np.isnan(origin), 0, density * (2 * origin) ** power)))
    return np.array([np.abs(found - exact).mean() for found, exact in pairs])


class Checks(unittest.TestCase):
    device = "cpu"

    def assert_same_as_one_cpu_block(self, options, variants, program=CLOUDWIND):
        line, state = run("-n 1 -t 1", f"{options} --device cpu")
        for layout, more in variants:
            with self.subTest(options=options, layout=layout, more=more):
                other_line, other = run(layout, f"{options} {more}", program)
                self.assertEqual(other.tobytes(), state.tobytes())
                self.assertEqual(other_line, line)
        return line

    def check_sod(self, axes):
        for axis, scalars in axes:
            cells = "x".join(np.roll(["200", "1", "2"], axis))
            options = f"--problem sod --cells {cells} --scalars {scalars} --device {self.device}"
            errors = sod_errors(run("-n 2 -t 1", options)[1], axis)
            print(f"Sod along {'xyz'[axis]}: mean errors {errors}")
            self.assertEqual(errors.size, 3 + scalars)
            np.testing.assert_array_less(errors, [2.5e-3, 4e-3, 2e-3, *[5e-3] * scalars])
