"""The Ewald sum that periodic forces are judged by. It shares no code or split with whimgrav's."""

from typing import Any

import numpy as np
from gravity_exact import sum_on_cpu

SPLIT = 10  # in 1 / box, as in gravity_exact.c: the short-range half ends within the nearest image
WAVES = np.arange(-15, 16)


def phases(pos: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """exp(2 pi i n . x) in two factors: for the pairs of nx and ny, and for nz >= 0."""
    x, y, z = np.exp(2j * np.pi * pos.T[:, :, None] * WAVES)
    return (x[:, :, None] * y[:, None, :]).reshape(len(pos), -1), z[:, WAVES >= 0]


def long_range(pos: np.ndarray, mass: np.ndarray, targets: np.ndarray) -> np.ndarray:
    waves = np.stack(np.meshgrid(WAVES, WAVES, WAVES[WAVES >= 0], indexing="ij")).reshape(
        3, len(WAVES) ** 2, -1
    )
    density = np.zeros(waves.shape[1:], complex)
    for first in range(0, len(pos), 1000):
        xy, z = phases(-pos[first : first + 1000])
        density += xy.T @ (mass[first : first + 1000, None] * z)
    square = (waves**2).sum(axis=0)
    green = np.exp(-square * (np.pi / SPLIT) ** 2) / (np.pi * np.where(square > 0, square, np.inf))
    potential = -density * green * np.where(waves[2] > 0, 2, 1)
    xy, z = phases(pos[targets])
    fields = [*(-2j * np.pi * waves * potential), potential]
    sums = np.stack([((xy @ field) * z).sum(axis=1).real for field in fields], axis=1)
    sums[:, 3] += np.pi / SPLIT**2 * mass.sum()
    return sums


def ewald_sum(snapshot: Any, targets: np.ndarray, box: float) -> tuple[np.ndarray, np.ndarray]:
    """The targets' accelerations and potentials. A point mass's potential has a mean of zero over the box."""
    pos, mass = snapshot["pos"] / box, snapshot["mass"]
    table = np.ascontiguousarray(np.vstack([pos.T, mass, snapshot["soft"] / box]))
    targets = np.ascontiguousarray(targets, np.int64)
    sums = sum_on_cpu(table, targets, "sum_screened") + long_range(pos, mass, targets)
    return sums[:, :3] / box**2, sums[:, 3] / box
