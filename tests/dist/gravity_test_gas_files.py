"""Gas through files, checkpoints and parameters, and the initial conditions for it."""

import shutil
from pathlib import Path

import numpy as np
from gravity_formats import K_OVER_MH, KM, KPC, FormatCase, read_field, write_hdf5
from gravity_support import Snapshot, cluster, main, make_snapshot, read_log, read_snapshot, timings

STORED = Path(__file__).parent.parent / "data" / "checkpoint-1"
RUN = "-I input -dt 0.05 -eta 0.2 +dp +dv"
COMOVING = "+cm dHubble0=1 dOmega0=0.3 dLambda=0.7"
ARRAYS = {"c": "SoundSpeed", "pres": "Pressure", "PdV": "HeatingRate", "divv": "VelocityDivergence"}
ARRAYS["BSw"] = "ViscosityLimiter"


def cloud(count: int = 300, gas: int = 200) -> Snapshot:
    start = cluster(count, soft=0.03, gas=gas, stars=(count - gas) // 2)
    start.families["gas"]["temperature"] *= 0.1
    start.time = 0.5
    return start


class GasFileCase(FormatCase):
    def array(self, name: str) -> np.ndarray:
        return np.loadtxt(self.folder / name, skiprows=1)

    def outcome(self, name: str, step: int) -> tuple[bytes, list[list[float]]]:
        """The snapshot, and the log without its wall times."""
        log = np.loadtxt(self.folder / f"{name}.log")[:, :-1]
        return (self.folder / f"{name}.{step:06}").read_bytes(), log.tolist()


class Repeats(GasFileCase):
    def test_threads_chaos_outputs_and_restarts_change_no_bit(self) -> None:
        self.save(cloud())
        for processes, options in ((1, COMOVING), (3, ""), (2, "-g +per -Lx 20 -Ly 16 -Lz 12 -etaC 0.1")):
            with self.subTest(options, processes=processes):
                run = f"{RUN} {options} -n 3 +overwrite -v 1"
                output = self.succeed(f"{run} -o whole", processes=processes, threads=1)
                self.assertGreater(timings(output, "step")[2]["evaluations"], 2)
                self.succeed(
                    f"{run} -o run -oc 2 -oi 1 +den", processes=processes, threads=3, chaos=processes
                )
                self.assertTrue(self.outcome("whole", 3) == self.outcome("run", 3))
                (self.folder / "run.000003").unlink()
                self.succeed("--restart run.chk", processes=processes, threads=1)
                self.assertTrue(self.outcome("whole", 3) == self.outcome("run", 3))

    def test_a_checkpoint_with_gas_still_opens(self) -> None:
        """Never remake it. It is from `whimrun -n 2 -t 1` and this command, with -n 1 -oc 1 -p 3 -o old."""
        shutil.copytree(STORED, self.folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
        for folder in filter(Path.is_dir, [self.folder, *self.folder.rglob("*")]):
            folder.chmod(0o700)
        self.succeed(f"{RUN} {COMOVING} -n 2 -o new")
        for change in ("-gas", "-g", "-gamma 1.4", "+GasIsothermal"):
            self.refuse(f"--restart old.chk -n 2 {change}", "cannot change")
        self.succeed("--restart old.chk -n 2 -oc 0")
        old, new = (read_snapshot(self.folder / f"{name}.000002", "double") for name in ("old", "new"))
        np.testing.assert_allclose(old["pos"], new["pos"], atol=3e-4)
        for field in ("density", "temperature", "metals"):
            np.testing.assert_allclose(old.families["gas"][field], new.families["gas"][field], rtol=5e-3)
        logs = (read_log(self.folder / f"{name}.log")["thermal"] for name in ("old", "new"))
        np.testing.assert_allclose(next(logs), next(logs), rtol=1e-3)


class Formats(GasFileCase):
    SPEED = np.sqrt(4.300917e-6 * 3e9 / 2)  # in km/s
    SETTINGS = "dKpcUnit=2 dMsolUnit=3e9 dMeanMolWeight=0.6 dConstGamma=1.4"

    def write_formats(self, *names: str) -> np.ndarray:
        """Returns the gas of the tipsy snapshot."""
        start = cloud()
        start.families["gas"]["temperature"] *= 1e5
        self.save(start)
        for name in ("tipsy", *names):
            self.succeed(f"{self.SETTINGS} -I input -n 0 +hout -o {name} achOutFormat={name}")
        return read_snapshot(self.folder / "tipsy.000000").families["gas"]

    def test_every_format_has_the_same_gas(self) -> None:
        import h5py

        gas = self.write_formats("nchilada", "gadget", "swift")
        per_degree = K_OVER_MH / KM**2 / 0.6
        pressure = gas["density"] * gas["temperature"] * per_degree / self.SPEED**2
        np.testing.assert_allclose(self.array("tipsy.000000.pres")[:200], pressure, rtol=1e-5)
        np.testing.assert_allclose(
            self.array("tipsy.000000.c")[:200] ** 2, 1.4 * pressure / gas["density"], 1e-5
        )
        np.testing.assert_allclose(self.array("tipsy.000000.gasden"), [*gas["density"], *[0] * 100], 1e-7)
        h = self.array("tipsy.000000.smoothlength")[:200]
        for name, kiloparsecs, plural, kernel in (("gadget", 1, "", 2), ("swift", 1000, "s", 2 / 1.825742)):
            length, speed = 2 / kiloparsecs, self.SPEED
            units = [speed, 0.3 / length**3 * speed**2, speed**3 / length, speed / length, 1]
            with h5py.File(self.folder / f"{name}.000000.hdf5") as file:
                group = file["PartType0"]
                energy = group["InternalEnergies" if plural else "InternalEnergy"]
                np.testing.assert_allclose(energy, gas["temperature"] * per_degree / 0.4, rtol=1e-5)
                np.testing.assert_allclose(group[f"SmoothingLength{plural}"], kernel * h * length, rtol=1e-5)
                for (suffix, dataset), unit in zip(ARRAYS.items(), units, strict=True):
                    values = self.array(f"tipsy.000000.{suffix}")[:200]
                    np.testing.assert_allclose(group[dataset + plural], values * unit, rtol=1e-5)
                    np.testing.assert_allclose(
                        read_field(self.folder / "nchilada.000000/gas" / suffix)[1], values, 1e-7
                    )
        # The file, and then the parameters that convert writes, know the gas's constants.
        self.succeed("convert swift.000000.hdf5 converted")
        for arguments in (
            "-I gadget.000000.hdf5 achOutFormat=tipsy",
            "converted.param",
            f"{self.SETTINGS} -I nchilada.000000",
        ):
            self.succeed(f"{arguments} -o again -n 0 +overwrite")
            np.testing.assert_allclose(self.array("again.000000.c"), self.array("tipsy.000000.c"), rtol=1e-5)

    def test_another_codes_energy_counts_and_its_box_may_be_oblong(self) -> None:
        import h5py

        rng = np.random.default_rng(0)
        sides = np.array([4.0, 2, 1])
        gas = {"Coordinates": rng.random((100, 3)) * sides, "Velocities": np.zeros((100, 3))}
        gas["Masses"] = np.ones(100)
        groups = {
            "Header": {"NumPart_ThisFile": [100], "BoxSize": sides},
            "Units": {
                f"Unit {name}": unit
                for name, unit in (
                    ("length in cgs (U_L)", KPC),
                    ("mass in cgs (U_M)", 1e40),
                    ("time in cgs (U_t)", KPC / KM),
                )
            },
            "Parameters": {"InitialConditions:periodic": 1},
            "HydroScheme": {"Adiabatic index": 1.4},
            "PartType0": gas,
        }
        write_hdf5(self.folder / "input.hdf5", groups)
        self.refuse("-I input -n 0 -g", "no temperatures")
        gas.update(InternalEnergies=rng.uniform(1, 2, 100), Temperatures=np.full(100, 7.0))
        write_hdf5(self.folder / "input.hdf5", groups)
        self.refuse("-I input -n 0 -e 0.01", "must be a cube", "4 x 2 x 1")
        self.refuse("-I input -n 0 -g -Ly 3", "dyPeriod = 2")
        self.succeed("-I input -n 0 -g -o run")
        with h5py.File(self.folder / "run.000000.hdf5") as file:
            np.testing.assert_allclose(file["Header"].attrs["BoxSize"], sides / 1000)
            np.testing.assert_allclose(file["PartType0/Coordinates"], gas["Coordinates"] / 1000)
            np.testing.assert_allclose(file["PartType0/InternalEnergies"], gas["InternalEnergies"], 1e-6)
            np.testing.assert_allclose(
                file["PartType0/SoundSpeeds"][:] ** 2, 0.56 * gas["InternalEnergies"], 1e-6
            )


class BadInput(GasFileCase):
    def test_faults_are_named(self) -> None:
        for field, value, fault in (
            ("temperature", -1, "negative"),
            ("temperature", np.nan, "NaN"),
            ("mass", 0, "0"),
        ):
            start = cloud()
            start.families["gas"][field][150] = value
            self.save(start)
            self.refuse("-I input -n 0", f"{field} of particle 150", f"is {fault}")
        self.succeed("-I input -n 0 -gas +GasCooling -alpha -1 +bench -o collisionless")
        self.refuse("-I input -n 0 +GasCooling dResolveJeans=1", "bGasCooling = 1", "dResolveJeans = 1")
        self.assertEqual(self.files(), ["collisionless.log", "input"])
        self.save(cloud())
        self.refuse("-I input -n 0 +per -L 20 -hmin 1e4", "dhMinOverSoft", "side of the box")

    def test_few_cold_or_coincident_particles(self) -> None:
        pos = cluster(120)["pos"]
        pos[:40] = pos[0]
        pos[40:80:2] = pos[41:80:2]
        for name, gas, options in (
            ("a pile and pairs", 120, "-hmin 1"),
            ("less than nSmooth at a point", 120, "-s 64"),
            ("all at one point", 40, "-hmin 1"),
            ("one", 1, ""),
        ):
            with self.subTest(name):
                start = make_snapshot(pos, 0, 0.01, 0.1, gas=gas)
                start.families["gas"]["temperature"][1::3] = 0
                self.save(start)
                self.succeed(f"-I input -o run -g -n 2 -dt 0.02 +overwrite {options}", processes=2, threads=1)
                end = read_snapshot(self.folder / "run.000002")
                total = read_log(self.folder / "run.log")["total"]
                np.testing.assert_allclose(total, total[0], rtol=1e-3)
                self.assertTrue((end.families["gas"]["temperature"] >= 0).all())
                np.testing.assert_allclose(end["mass"] @ end["vel"], 0, atol=1e-4)
        self.save(make_snapshot(pos, 0, 0.01, 0.1, gas=120))
        self.refuse(
            "-I input -o piled -g -n 2 -dt 0.02", "at one point", "dhMinOverSoft", processes=2, threads=1
        )


class InitialConditions(GasFileCase):
    def test_the_sphere_is_evrards(self) -> None:
        self.succeed("ic collapse -n 2001 -o sphere")
        self.succeed("sphere.param -n 0")
        log = read_log(self.folder / "sphere.log")
        np.testing.assert_allclose([*log["thermal"], *log["potential"]], [0.05, -2 / 3], rtol=0.015)
        gas = read_snapshot(self.folder / "sphere.000000").families["gas"]
        radius = np.linalg.norm(gas["pos"], axis=1)
        inside = (radius > 0.15) & (radius < 0.7)
        np.testing.assert_allclose(2 * np.pi * (radius * gas["density"])[inside], 1, atol=0.08)


if __name__ == "__main__":
    main()
