"""The equations of doc/gas.md, summed over all pairs in double precision, apart from whimgrav's code."""

from typing import Any

import numpy as np


def kernel(r: np.ndarray, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """W, and minus its slope."""
    q, scale = 2 * r / reach, 8 / (np.pi * reach**3)
    regions = [q < 1, q < 2]
    value = np.select(regions, [1 - 1.5 * q**2 + 0.75 * q**3, 0.25 * (2 - q) ** 3])
    slope = np.select(regions, [3 * q - 2.25 * q**2, 0.75 * (2 - q) ** 2])
    return scale * value, scale * slope * 2 / reach


def evaluate(
    gas: np.ndarray,
    neighbours: int = 32,
    gamma: float = 5 / 3,
    alpha: float = 1,
    beta: float = 2,
    least_h: float = 0,
    isothermal: bool = False,
    balsara: bool = True,
    sides: Any = None,
    a: float = 1,
    hubble: float = 0,
) -> dict[str, np.ndarray]:
    """By the names of whimgrav's arrays. Rows are i and columns j. A box must be over two reaches wide."""
    pos, vel, mass, soft, heat = (
        gas[name].astype(float) for name in ("pos", "vel", "mass", "soft", "temperature")
    )
    offsets = pos[None] - pos[:, None]
    if sides is not None:
        offsets -= sides * np.round(offsets / sides)
    r = np.linalg.norm(offsets, axis=2)
    n = offsets / np.where(r > 0, r, 1)[..., None]
    reach = np.maximum(np.sort(r, axis=1)[:, neighbours - 1], 2 * least_h * soft)
    assert sides is None or 2 * reach.max() < min(sides)
    weight, slope = kernel(r, reach[:, None])
    density = weight @ mass
    pressure = density * heat
    sound = np.sqrt(heat * (1 if isothermal else gamma))

    peculiar = a * (vel[None] - vel[:, None])
    flow = peculiar + a * hubble * offsets
    parting = (flow * n).sum(axis=2)
    norm = (slope * r) @ mass
    divergence = 3 * (slope * parting) @ mass / norm
    curl = 3 * np.linalg.norm(np.einsum("ij,j,ijk->ik", slope, mass, np.cross(n, flow)), axis=1) / norm
    limiter = (
        np.abs(divergence) / (np.abs(divergence) + curl + 2e-4 * sound / reach) if balsara else r[0] ** 0
    )
    corrected = slope * (norm / density / ((slope * r) @ (mass / density)))[:, None]

    def both(values: np.ndarray) -> np.ndarray:
        return values[:, None] + values[None]

    gradient = (corrected + corrected.T) / 2 * mass
    closing = np.maximum(-parting, 0)
    viscosity = both(limiter) / 2 * (alpha * both(sound) + 1.5 * beta * closing) * closing / both(density)
    densities = np.outer(density, density)
    work = pressure[:, None] / densities * (peculiar * n).sum(axis=2)
    heating = (gradient * (viscosity * closing / 2 - work)).sum(axis=1) / a
    return {
        # Like gravity, it is a times dp/dt.
        "acc2": -a * np.einsum("ij,ijk->ik", gradient * (both(pressure) / densities + viscosity), n),
        "gasden": density,
        "smoothlength": reach / 2,
        "pres": pressure,
        "c": sound,
        "divv": divergence / a,
        "BSw": limiter,
        "PdV": 0 * heating if isothermal else heating,
    }
