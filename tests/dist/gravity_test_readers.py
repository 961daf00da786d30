"""pynbody and yt must find the right physical values in every format. Each is skipped unless installed."""

import importlib.util
import unittest
import warnings
from typing import Any

import numpy as np
from gravity_formats import (
    COSMOS,
    EXPANSION,
    K_OVER_MH,
    KM,
    KMS_UNIT,
    KPC_UNIT,
    LITTLE_H,
    MSOL_UNIT,
    FormatCase,
    universe,
)
from gravity_support import cluster, main, read_snapshot, read_vectors

FORMATS = ("tipsy", "native", "nchilada", "gadget", "swift")


def needs(package: str) -> Any:
    return unittest.skipUnless(importlib.util.find_spec(package), f"{package} is not installed")


class ReaderCase(FormatCase):
    def setUp(self) -> None:
        super().setUp()
        warnings.simplefilter("ignore")

    def write(self, name: str, comoving: bool) -> str:
        """Runs in a folder for each format, where readers find the parameters. Keeps the expected values."""
        start = universe(400, 100, 100)[0] if comoving else cluster(400, gas=100, stars=100)
        self.save(start)
        folder = self.folder / f"{name}-{comoving}"
        folder.mkdir()
        settings = COSMOS if comoving else "dKpcUnit=2 dMsolUnit=3e9"
        settings += f" achInFile=input achOutName=run nSteps=0 achOutFormat={name} bDoDensity=1"
        settings += " dMeanMolWeight=0.6"
        (folder / "run.param").write_text(settings.replace(" ", "\n").replace("=", " = ") + "\n")
        self.succeed(f"{folder.name}/run.param -o {folder.name}/run +den", processes=2)
        self.succeed(f"{folder.name}/run.param -o plain +den +overwrite achOutFormat=tipsy", processes=2)
        self.expected = read_snapshot(self.folder / "plain.000000")
        self.smoothing = np.loadtxt(self.folder / "plain.000000.smoothlength")[1:101]
        self.length = KPC_UNIT * EXPANSION if comoving else 2
        self.mass = MSOL_UNIT if comoving else 3e9
        self.speed = KMS_UNIT * EXPANSION if comoving else np.sqrt(4.300917e-6 * 3e9 / 2)
        return str(folder / ("run.000000.hdf5" if name in ("gadget", "swift") else "run.000000"))

    def assert_physical(self, family: str, kpc: Any, kms: Any, msun: Any) -> None:
        """The origin may differ. The readers' constants differ from ours in the fourth digit."""
        records = self.expected.families[family]
        places = (records["pos"] - records["pos"][0]) * self.length
        np.testing.assert_allclose(np.asarray(kpc - kpc[0]), places, rtol=1e-3, atol=1e-5 * self.length)
        np.testing.assert_allclose(np.asarray(kms), records["vel"] * self.speed, rtol=1e-3)
        np.testing.assert_allclose(np.asarray(msun), records["mass"] * self.mass, rtol=1e-3)


@needs("pynbody")
class Pynbody(ReaderCase):
    def test_it_reads_our_snapshots(self) -> None:
        import pynbody

        for name, comoving in ((name, comoving) for name in FORMATS for comoving in (False, True)):
            with self.subTest(name, comoving=comoving):
                loaded = pynbody.load(self.write(name, comoving))
                for family, part in (("gas", loaded.gas), ("dark", loaded.dm), ("star", loaded.star)):
                    units = (("pos", "kpc"), ("vel", "km s^-1"), ("mass", "Msol"))
                    self.assert_physical(family, *(part[field].in_units(unit) for field, unit in units))
                gas = self.expected.families["gas"]
                np.testing.assert_allclose(np.asarray(loaded.gas["temp"]), gas["temperature"], rtol=1e-6)
                density = np.asarray(loaded.gas["rho"].in_units("Msol kpc^-3"))
                np.testing.assert_allclose(density, gas["density"] * self.mass / self.length**3, rtol=1e-3)
                smoothing = np.asarray(loaded.gas["smooth"].in_units("kpc")) / self.length
                kernel = {"gadget": 2, "swift": 2 / 1.825742}.get(name, 1)
                # For the other formats it finds its own, with no regard for the box.
                if name in ("gadget", "swift") or not comoving:
                    np.testing.assert_allclose(smoothing, kernel * self.smoothing, rtol=1e-3)
                # For tipsy it guesses a molecular weight, and for Gadget the unit of a squared velocity.
                if name == "swift" or (name == "gadget" and not comoving):
                    energy = np.asarray(loaded.gas["u"].in_units("km^2 s^-2")) * KM**2
                    np.testing.assert_allclose(energy, gas["temperature"] * 1.5 * K_OVER_MH / 0.6, rtol=1e-3)
                if comoving:
                    self.assertAlmostEqual(loaded.properties["a"], EXPANSION)
                    self.assertAlmostEqual(loaded.properties["h"], LITTLE_H, delta=1e-3)

    def test_it_reads_our_arrays(self) -> None:
        import pynbody

        self.save(cluster(300))
        for name, options in (
            ("text", ""),
            ("binary", "-binout 1"),
            ("native", "-binout 1 achOutFormat=native"),
        ):
            with self.subTest(name):
                self.succeed(f"-I input -o {name} -n 0 +den +iordout {options}")
                (self.folder / "run.param").write_text(f"achOutName = {name}\n")
                loaded = pynbody.load(str(self.folder / f"{name}.000000"))
                np.testing.assert_array_equal(loaded["iord"], np.arange(300))
                np.testing.assert_allclose(
                    loaded["den"], np.loadtxt(self.folder / "text.000000.den")[1:], 1e-7
                )
        # It takes an array that it does not know for one of scalars, as it does with ChaNGa's.
        along_x = read_vectors(self.folder / "text.000000.acc2")[:, 0]
        np.testing.assert_allclose(pynbody.load(str(self.folder / "text.000000"))["acc2"], along_x, 1e-7)

    def test_we_read_its_snapshots(self) -> None:
        import pynbody

        start = cluster(60, gas=10, stars=20)
        made = pynbody.new(gas=10, dm=30, star=20, order="gas,dm,star")
        names = {"soft": "eps", "density": "rho", "temperature": "temp", "formed": "tform"}
        for part, records in zip((made.gas, made.dm, made.star), start.families.values(), strict=True):
            for field in records.dtype.names or ():
                part[names.get(field, field)] = records[field].astype(float)
        made.properties["time"] = start.time = 0.5
        for doubles in (False, True):
            path = str(self.folder / "input")
            made.write(
                pynbody.snapshot.tipsy.TipsySnap,
                path,
                double_pos=doubles,
                double_vel=doubles,
                cosmological=False,
            )
            self.assert_same(self.converted("input"), start)


@needs("yt")
class Yt(ReaderCase):
    def test_it_reads_our_snapshots(self) -> None:
        import yt

        yt.set_log_level("error")
        for name, comoving in ((name, comoving) for name in FORMATS for comoving in (False, True)):
            if name == "nchilada":
                continue
            with self.subTest(name, comoving=comoving):
                path = self.write(name, comoving)
                data = yt.load(path).all_data()
                # yt puts a comoving length in SWIFT's unit of velocity, though SWIFT writes peculiar ones.
                self.speed *= EXPANSION if comoving and name == "swift" else 1
                is_hdf5 = path.endswith(".hdf5")
                kinds = ("PartType0", "PartType1", "PartType4") if is_hdf5 else ("Gas", "DarkMatter", "Stars")
                for family, kind in zip(self.expected.families, kinds, strict=True):
                    units = (("position", "kpc"), ("velocity", "km/s"), ("mass", "Msun"))
                    self.assert_physical(
                        family, *(data[kind, f"particle_{field}"].to(unit) for field, unit in units)
                    )
                gas = self.expected.families["gas"]
                density = np.asarray(data["gas", "density"].to("Msun/kpc**3"))
                np.testing.assert_allclose(density, gas["density"] * self.mass / self.length**3, rtol=1e-3)
                np.testing.assert_allclose(
                    np.asarray(data["gas", "temperature"]), gas["temperature"], rtol=1e-6
                )


if __name__ == "__main__":
    main()
