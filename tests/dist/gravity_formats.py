"""NChilada and HDF5 snapshots as other programs make and read them, written apart from whimgrav's code."""

import struct
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from gravity_support import (
    DEADLINE_SECONDS,
    FAMILY_FIELDS,
    TOOLS,
    WHIMGRAV,
    Snapshot,
    WhimgravCase,
    cluster,
    read_snapshot,
)

KPC, MSUN, NEWTON, KM = 3.085677581491367e21, 1.98841e33, 6.6743e-8, 1e5
K_OVER_MH = 1.380649e-16 / 1.67353e-24

# A box of 50 Mpc/h in ChaNGa's units.
LITTLE_H, OMEGA, EXPANSION, BOX = 0.7, 0.3, 0.25, 50.0
HUBBLE = np.sqrt(8 * np.pi / 3)
KPC_UNIT = 1000 * BOX / LITTLE_H
MSOL_UNIT = 3 * (LITTLE_H * 0.1 * KM / KPC) ** 2 / (8 * np.pi * NEWTON) * (KPC_UNIT * KPC) ** 3 / MSUN
KMS_UNIT = 100 * BOX / HUBBLE
UNITS = f"dKpcUnit={KPC_UNIT:.17g} dMsolUnit={MSOL_UNIT:.17g}"
COSMOS = f"{UNITS} bPeriodic=1 bComove=1 dHubble0={HUBBLE:.17g} dOmega0={OMEGA} dLambda={1 - OMEGA}"

NCHILADA_TYPES = {5: ">i4", 7: ">i8", 9: ">f4", 10: ">f8"}


def age(expansion: float) -> float:
    return 2 / (3 * HUBBLE * np.sqrt(1 - OMEGA)) * np.arcsinh(np.sqrt((1 / OMEGA - 1) * expansion**3))


def universe(count: int = 60, gas: int = 15, stars: int = 12) -> tuple[Snapshot, np.ndarray]:
    """Particles in that box, and the expansion factor at the birth of each star."""
    rng = np.random.default_rng(count)
    snapshot = cluster(count, soft=np.linspace(0.001, 0.002, count), gas=gas, stars=stars)
    snapshot.time = EXPANSION
    for records in snapshot.families.values():
        records["pos"] = rng.uniform(-0.5, 0.5, (len(records), 3))
        records["mass"] *= OMEGA
        records["phi"] = -rng.random(len(records))
    snapshot.families["gas"]["temperature"] *= 1e6
    births = rng.uniform(0.02, EXPANSION, stars)
    snapshot.families["star"]["formed"] = [age(birth) for birth in births]
    return snapshot, births


def read_field(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """An NChilada field's two extremes, and its values."""
    data = path.read_bytes()
    magic, _, count, components, code = struct.unpack(">idqii", data[:28])
    assert magic == 1062053
    values = np.frombuffer(data, NCHILADA_TYPES[code], offset=28).reshape(count + 2, components).squeeze()
    return values[:2], values[2:]


def write_field(
    path: Path, values: np.ndarray, code: int = 9, time: float = 0, constant: bool = False
) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = np.reshape(values, (len(values), -1))
    parts = [rows.min(axis=0), rows.max(axis=0), *([] if constant else [rows])]
    header = struct.pack(">idqii", 1062053, time, *rows.shape, code)
    path.write_bytes(header + b"".join(part.astype(NCHILADA_TYPES[code]).tobytes() for part in parts))


def write_hdf5(path: Path, groups: dict[str, dict[str, Any]], **storage: Any) -> None:
    """The entries of a PartType group become datasets, and those of any other attributes."""
    import h5py

    with h5py.File(path, "w") as file:
        for name, entries in groups.items():
            group = file.create_group(name)
            for key, value in entries.items():
                if name.startswith("PartType"):
                    group.create_dataset(key, data=value, **(storage if len(value) else {}))
                else:
                    group.attrs[key] = value


class FormatCase(WhimgravCase):
    def launch(self, arguments: str, *layout: Any, **options: Any) -> subprocess.CompletedProcess:
        """A tool needs no launcher, which would double the cost of these tests."""
        if layout or options or not arguments.startswith(TOOLS):
            return super().launch(arguments, *layout, **options)
        command = [WHIMGRAV, *arguments.split()]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=DEADLINE_SECONDS, check=False
        )

    def converted(self, name: str, arguments: str = "") -> Snapshot:
        """As tipsy in double precision."""
        self.succeed(f"convert {name} converted --precision double --overwrite {arguments}")
        return read_snapshot(self.folder / "converted", "double")

    def assert_same(self, found: Snapshot, expected: Snapshot, but: tuple[str, ...] = ()) -> None:
        """To the rounding of single precision."""
        self.assertAlmostEqual(found.time, expected.time, delta=1e-12)
        for family, fields in FAMILY_FIELDS.items():
            for field in {"mass", "pos", "vel", "phi", *fields} - set(but):
                np.testing.assert_allclose(
                    found.families[family][field],
                    expected.families[family][field],
                    rtol=1e-6,
                    atol=2e-7 if field == "pos" else 0,
                    err_msg=f"{family} {field}",
                )
