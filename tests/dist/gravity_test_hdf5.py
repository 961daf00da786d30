"""Gadget's and SWIFT's snapshots: their units and conventions, in and out."""

import resource
import sys
from typing import Any

import numpy as np
from gravity_formats import (
    BOX,
    COSMOS,
    EXPANSION,
    K_OVER_MH,
    KM,
    KMS_UNIT,
    KPC,
    KPC_UNIT,
    LITTLE_H,
    MSOL_UNIT,
    MSUN,
    NEWTON,
    OMEGA,
    UNITS,
    FormatCase,
    age,
    universe,
    write_hdf5,
)
from gravity_support import SKIPPED, Snapshot, cluster, main, read_log, read_snapshot

try:
    import h5py
except ImportError:
    sys.exit(SKIPPED)

Groups = dict[str, dict[str, Any]]
TYPES = {"gas": "PartType0", "dark": "PartType1", "star": "PartType4"}
SWIFT_NAMES = {
    "Density": "Densities",
    "InternalEnergy": "InternalEnergies",
    "Metallicity": "MetalMassFractions",
    "StellarFormationTime": "BirthScaleFactors",
    "Potential": "Potentials",
}


def particles(snapshot: Snapshot, births: np.ndarray, swift: bool, kiloparsecs: float) -> Groups:
    """Those of a universe, with a length unit of so many kiloparsecs: over h, unless for SWIFT."""
    h = 1 if swift else LITTLE_H
    length, mass = KPC_UNIT * h / kiloparsecs, MSOL_UNIT * h / 1e10
    groups = {}
    for family, records in snapshot.families.items():
        field = {name: records[name].astype(float) for name in records.dtype.names or ()}
        group = {
            "Coordinates": (field["pos"] + 0.5) * length,
            "Velocities": field["vel"] * KMS_UNIT * (EXPANSION if swift else np.sqrt(EXPANSION)),
            "Masses": field["mass"] * mass,
            "Potential": field["phi"] * KMS_UNIT**2,
            "Softenings": field["soft"] * length / 1.4,
        }
        if family == "gas":
            energy = 1.5 * K_OVER_MH * field["temperature"] / KM**2
            group["InternalEnergy"] = energy * (EXPANSION**2 if swift else 1)
            group["Density"] = field["density"] * mass / length**3
        if family == "star":
            group["StellarFormationTime"] = births
        if family != "dark":
            group["Metallicity"] = field["metals"]
        groups[TYPES[family]] = {SWIFT_NAMES.get(key, key) if swift else key: group[key] for key in group}
    return groups


def counts(groups: Groups) -> list[int]:
    return [len(groups.get(f"PartType{kind}", {}).get("Coordinates", [])) for kind in range(6)]


def old_header(groups: Groups, kiloparsecs: float = 1) -> dict[str, Any]:
    """As Gadget-2 writes it, with no units."""
    return {
        "NumPart_ThisFile": counts(groups),
        "NumPart_Total": counts(groups),
        "MassTable": np.zeros(6),
        "NumFilesPerSnapshot": 1,
        "Time": EXPANSION,
        "Redshift": 1 / EXPANSION - 1,
        "BoxSize": BOX * 1000 / kiloparsecs,
        "Omega0": OMEGA,
        "OmegaLambda": 1 - OMEGA,
        "HubbleParam": LITTLE_H,
    }


class Inputs(FormatCase):
    def setUp(self) -> None:
        super().setUp()
        self.start, self.births = universe()
        self.groups = particles(self.start, self.births, False, 1)
        self.groups["Header"] = old_header(self.groups)
        self.path = self.folder / "input.hdf5"

    def test_an_old_gadget_file_in_kiloparsecs_or_megaparsecs(self) -> None:
        for kiloparsecs in (1, 1000):
            groups = particles(self.start, self.births, False, kiloparsecs)
            write_hdf5(self.path, {**groups, "Header": old_header(groups, kiloparsecs)})
            self.assert_same(self.converted("input", UNITS), self.start)
        self.assertIn("assumed", self.succeed("info --header input"))

    def test_gadget_4_with_mass_tables_and_softening_classes(self) -> None:
        groups = particles(self.start, self.births, False, 1000)
        header = old_header(groups, 1000)
        parameters = {name: header.pop(name) for name in ("Omega0", "OmegaLambda", "HubbleParam")}
        parameters |= {"UnitLength_in_cm": 1000 * KPC, "UnitMass_in_g": 1e10 * MSUN, "Hubble": 100.0}
        parameters |= {
            "UnitVelocity_in_cm_per_s": KM,
            "ComovingIntegrationOn": 1,
            "SofteningClassOfPartType1": 2,
        }
        parameters |= {"SofteningComovingClass2": 0.5, "SofteningMaxPhysClass2": 0.1}
        header["MassTable"][1] = 3.0
        del groups["PartType1"]["Masses"], groups["PartType1"]["Softenings"]
        write_hdf5(
            self.path, {**groups, "Header": header, "Parameters": parameters, "Config": {"PERIODIC": ""}}
        )
        self.start.families["dark"]["mass"] = 3e10 / LITTLE_H / MSOL_UNIT
        self.start.families["dark"]["soft"] = 1.4 * 0.1 / EXPANSION / BOX
        self.assert_same(self.converted("input", UNITS), self.start)

    def test_a_compressed_swift_snapshot(self) -> None:
        groups = particles(self.start, self.births, True, 1000)
        del groups["PartType1"]["Softenings"]
        groups["Header"] = {"NumPart_ThisFile": [*counts(groups), 0], "BoxSize": [BOX / LITTLE_H] * 3}
        groups["Header"] |= {"Time": [0.002], "Redshift": [3.0], "Scale-factor": [EXPANSION]}
        groups["Units"] = {"Unit length in cgs (U_L)": [1000 * KPC], "Unit mass in cgs (U_M)": [1e10 * MSUN]}
        groups["Units"]["Unit time in cgs (U_t)"] = [1000 * KPC / KM]
        groups["Cosmology"] = {"Cosmological run": [1], "h": [LITTLE_H], "Omega_lambda": [1 - OMEGA]}
        groups["Cosmology"] |= {"Omega_cdm": [OMEGA - 0.05], "Omega_b": [0.05]}
        groups["Parameters"] = {
            "InitialConditions:periodic": np.bytes_("1"),
            "Gravity:comoving_DM_softening": "0.1",
        }
        write_hdf5(self.path, groups, compression="gzip", shuffle=True)
        with h5py.File(self.path, "r+") as file:
            file["PartType0/InternalEnergies"].attrs["a-scale exponent"] = [-2.0]
        self.start.families["dark"]["soft"] = 1.4 * 0.1 * LITTLE_H / BOX
        self.assert_same(self.converted("input", UNITS), self.start)

    def test_many_files_and_types_keep_their_order_and_numbers_in_a_run(self) -> None:
        rng = np.random.default_rng(2)
        sizes = rng.integers(0, 3, (70, 6)) * [0, 1, 1, 0, 1, 1]
        numbers = [rng.permutation(total) + 2**40 * kind for kind, total in enumerate(sizes.sum(axis=0))]
        places = [rng.normal(size=(len(kind), 3)).astype(">f4") for kind in numbers]
        for index, (size, end) in enumerate(zip(sizes, sizes.cumsum(axis=0), strict=True)):
            header = {"NumPart_ThisFile": size, "NumPart_Total": sizes.sum(axis=0), "NumFilesPerSnapshot": 70}
            groups = {"Header": {**header, "MassTable": np.arange(6.0), "Time": 1.5}}
            for kind in np.flatnonzero(size):
                part = slice(end[kind] - size[kind], end[kind])
                groups[f"PartType{kind}"] = {
                    "Coordinates": places[kind][part],
                    "Velocities": places[kind][part] * 2,
                }
                groups[f"PartType{kind}"]["ParticleIDs"] = numbers[kind][part]
            write_hdf5(self.folder / f"snap.{index}.hdf5", groups)
        self.refuse("-I snap -n 0", "snap.0.hdf5", "dSoft", "1 kpc")
        self.succeed("-I snap.7.hdf5 -o run -n 0 -e 0.1 -p 7", processes=2)
        with h5py.File(self.folder / "run.000000.hdf5") as file:
            self.assertAlmostEqual(file["Header"].attrs["Time"], 1.5)
            for kind in (1, 2, 4, 5):
                group = file[f"PartType{kind}"]
                np.testing.assert_array_equal(group["ParticleIDs"], numbers[kind])
                np.testing.assert_array_equal(group["Coordinates"], places[kind])
                np.testing.assert_array_equal(group["Velocities"], 2 * places[kind])
                np.testing.assert_allclose(group["Masses"], kind, rtol=2e-7)
            offsets = np.concatenate(places[1:]).astype(float)[1:] - places[1][0]
            masses = np.repeat(np.arange(6), sizes.sum(axis=0))[1:]
            potential = -(masses / np.linalg.norm(offsets, axis=1)).sum() * NEWTON * 1e10 * MSUN / KPC / KM**2
            self.assertAlmostEqual(file["PartType1/Potential"][0] / potential, 1, delta=2e-3)
        (self.folder / "snap.33.hdf5").unlink()
        self.refuse("info snap", "snap.33.hdf5", "No such file")

    def test_parameters_that_contradict_the_file(self) -> None:
        write_hdf5(self.path, self.groups)
        for argument, words in (
            ("bComove=0", ["bComove = 1"]),
            ("dPeriod=1", ["dPeriod = 50000", "dKpcUnit"]),
            ("dHubble0=2.894405", ["dHubble0 = 0.1"]),
            ("dKpcUnit=1", ["both"]),
        ):
            self.refuse(f"-I input -n 0 -gas {argument}", "input.hdf5", *words)

    def test_faults_are_named(self) -> None:
        for group, name, value, words in (
            ("PartType1", "Velocities", None, ["has no PartType1/Velocities"]),
            ("PartType1", "Coordinates", np.zeros((33, 2)), ["33 x 2", "33 x 3"]),
            ("PartType4", "Masses", np.full(12, np.nan), ["mass of particle 48", "NaN"]),
            ("Header", "NumPart_Total", [15, 40, 0, 0, 12, 0], ["inconsistent"]),
            ("Header", "BoxSize", [1.0, -2.0, 1.0], ["BoxSize"]),
            ("Header", "Omega0", "much", ["Header/Omega0"]),
            ("Header", "Flag_Entropy_ICs", 1, ["entropies"]),
            ("Header", "NumFilesPerSnapshot", 2, [".0.hdf5"]),
        ):
            with self.subTest(name):
                entries = {
                    key: kept for key, kept in {**self.groups[group], name: value}.items() if kept is not None
                }
                write_hdf5(self.path, {**self.groups, group: entries})
                self.refuse("info input", "input.hdf5", *words)
        self.path.write_bytes(self.path.read_bytes()[:-100])
        self.refuse("info input", "input.hdf5", "truncated")

    def test_datasets_in_other_files(self) -> None:
        write_hdf5(self.folder / "other.hdf5", self.groups)
        write_hdf5(self.path, {"Padding": {"bytes": np.zeros(100)}, **self.groups})
        with h5py.File(self.path, "r+") as file:
            file["PartType1/Velocities"][:] = 0
            del file["PartType1/Velocities"], file["PartType1/Coordinates"]
            file["PartType1/Velocities"] = h5py.ExternalLink("other.hdf5", "PartType1/Velocities")
            layout = h5py.VirtualLayout((33, 3), float)
            layout[:] = h5py.VirtualSource("other.hdf5", "PartType1/Coordinates", (33, 3))
            file.create_virtual_dataset("PartType1/Coordinates", layout)
        self.assert_same(self.converted("input", UNITS), self.start)
        (self.folder / "other.hdf5").unlink()
        self.refuse("info input", "PartType1/Coordinates", "missing")


class Outputs(FormatCase):
    def test_the_numbers_are_those_of_each_code(self) -> None:
        start, births = universe()
        self.save(start)
        for code, kiloparsecs in (("gadget", 1), ("swift", 1000)):
            self.succeed(f"convert input {code} --format {code} {COSMOS}")
            with h5py.File(self.folder / code) as file:
                for kind, group in particles(start, births, code == "swift", kiloparsecs).items():
                    for name, values in group.items():
                        np.testing.assert_allclose(
                            file[kind][name], values, rtol=1e-6, err_msg=f"{code} {name}"
                        )
                np.testing.assert_array_equal(file["PartType1/ParticleIDs"], np.arange(16, 49))
                header = file["Header"].attrs
                np.testing.assert_allclose(
                    header["BoxSize"], BOX * (1000 if code == "gadget" else 1 / LITTLE_H)
                )
                time = age(EXPANSION) * KPC_UNIT / 1000 / KMS_UNIT
                np.testing.assert_allclose(header["Time"], EXPANSION if code == "gadget" else time)

    def test_a_run_continues_from_its_own_snapshot_with_the_same_parameters(self) -> None:
        self.save(universe()[0])
        common = f"{COSMOS} -n 2 -dt 0.002 -oi 1 -epsacc -gas +dp +dv dForceTolerance=1e-2"
        self.succeed(f"-I input -o first achOutFormat=swift {common}", processes=2)
        self.succeed(f"-I first.000001 -o second -nstart 1 achOutFormat=tipsy {common}")
        second = read_snapshot(self.folder / "second.000002", "double")
        first = self.converted("first.000002")
        self.assert_same(second, first, but=("vel", "phi"))
        np.testing.assert_allclose(second["vel"], first["vel"], atol=1e-4)

    def test_an_open_system_keeps_its_place_and_numbers_through_a_restart(self) -> None:
        self.save(cluster(100))
        (self.folder / "input.iord").write_text("100\n" + "".join(f"{7 * i}\n" for i in range(100)))
        self.succeed("convert input start.hdf5 --format swift")
        self.assert_same(self.converted("start"), cluster(100))
        common = "-dt 0.01 -epsacc -oc 1"
        self.succeed(f"-I input -o tipsy -n 2 {common}")
        self.succeed(f"-I start -o run -n 1 {common}")
        self.succeed("--restart run.chk -n 2", processes=2)
        np.testing.assert_allclose(read_log(self.folder / "run.log")["time"], [0, 0.01, 0.02])
        expected = read_snapshot(self.folder / "tipsy.000002")
        np.testing.assert_allclose(self.converted("run.000002")["pos"], expected["pos"], atol=1e-5)
        np.testing.assert_array_equal(np.loadtxt(self.folder / "converted.iord")[1:], 7 * np.arange(100))

    def test_failures_leave_nothing(self) -> None:
        def limit_file_size() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000))

        self.save(universe(2000)[0])
        self.refuse("-I input -n 0 -gas +cm -Hub 2.9 achOutFormat=gadget", "dKpcUnit")
        self.refuse("convert input output.hdf5", "output.hdf5", "too large", preexec_fn=limit_file_size)
        self.assertEqual(self.files(), ["input"])


if __name__ == "__main__":
    main()
