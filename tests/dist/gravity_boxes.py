"""Seeded contents of a periodic unit box, of total mass 1."""

from typing import Any

import numpy as np
from gravity_support import Snapshot, make_snapshot


def in_box(pos: np.ndarray, soft: Any) -> Snapshot:
    return make_snapshot((pos + 0.5) % 1 - 0.5, 0, 1 / len(pos), soft, "positions")


def grid(side: int) -> np.ndarray:
    return (np.indices((side,) * 3).reshape(3, -1).T + 0.5) / side - 0.5


def lattice(side: int) -> Snapshot:
    return in_box(grid(side), 0.02 / side)


def zeldovich(side: int, displacement: float, seed: int = 1) -> Snapshot:
    """A lattice with a spectrum of slope -2, whose root mean square displacement is given in spacings."""
    waves = np.array(np.meshgrid(*[np.fft.fftfreq(side)] * 3, indexing="ij"))
    square = (waves**2).sum(axis=0)
    noise = np.fft.fftn(np.random.default_rng(seed).normal(size=square.shape))
    potential = noise / np.where(square > 0, square, np.inf) ** 1.5
    shift = np.fft.ifftn(1j * waves * potential, axes=(1, 2, 3)).real.reshape(3, -1).T
    shift *= displacement / side / np.sqrt((shift**2).sum(axis=1).mean())
    return in_box(grid(side) + shift, 0.02 / side)


def plane_wave(side: int, amplitude: float) -> Snapshot:
    """Sheets would cross at an amplitude of 1."""
    pos = grid(side)
    pos[:, 0] += amplitude * np.sin(2 * np.pi * pos[:, 0]) / (2 * np.pi)
    return in_box(pos, 0.02 / side)


def clumps(count: int, soft: float = 1e-4, seed: int = 1) -> Snapshot:
    """Cuspy clumps in a thin background. The largest lie on a corner, an edge and a face."""
    rng = np.random.default_rng(seed)
    centres = np.vstack([[0.5, 0.5, 0.5], [0.5, 0.5, 0.1], [0.2, -0.1, 0.5], rng.random((20, 3))])
    hosts = (len(centres) * rng.random(count) ** 3).astype(int)
    pos = centres[hosts] + rng.normal(size=(count, 3)) * rng.lognormal(-4.5, 1, (count, 1))
    pos[: count // 4] = rng.random((count // 4, 3))
    return in_box(pos, soft)
