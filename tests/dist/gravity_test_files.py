"""Snapshots and arrays in and out, bad inputs, and what a run may overwrite."""

import itertools
import resource
import subprocess

import numpy as np
from gravity_support import (
    DEADLINE_SECONDS,
    DEVICE,
    FAMILY_FIELDS,
    WHIMGRAV,
    Snapshot,
    WhimgravCase,
    cluster,
    main,
    make_snapshot,
    read_log,
    read_snapshot,
    read_vectors,
)

OUTPUT_OPTIONS = {"single": "", "positions": "+dp", "double": "+dp +dv"}


def without(snapshot: Snapshot, *fields: str) -> bytes:
    families = {family: records.copy() for family, records in snapshot.families.items()}
    for records, field in itertools.product(families.values(), fields):
        records[field] = 0
    return Snapshot(families, snapshot.precision, snapshot.time).to_bytes()


class Formats(WhimgravCase):
    def test_no_steps_rewrite_the_bits_of_the_input(self) -> None:
        base = cluster(300)
        mass = base["mass"] * 1e11
        mass[5] = 1e-37
        for (precision, options), order in itertools.product(OUTPUT_OPTIONS.items(), "><"):
            with self.subTest(precision, order=order):
                start = make_snapshot(
                    base["pos"] * np.pi * 1e3, base["vel"] / 7, mass, 0.3, precision, 50, 70
                )
                start.time = 1 / 3
                self.save(start, order=order)
                self.succeed(f"-I input -o run -n 0 -gas +overwrite {options}", processes=2)
                end = read_snapshot(self.folder / "run.000000", precision)
                self.assertEqual(without(end, "phi"), start.to_bytes())

    def test_every_mix_of_families_keeps_its_fields_and_feels_gravity(self) -> None:
        for gas, dark, stars in itertools.product((0, 37), (0, 50), (0, 23)):
            with self.subTest(gas=gas, dark=dark, stars=stars):
                count = gas + dark + stars
                start = cluster(count, soft=np.linspace(0.01, 0.1, count), gas=gas, stars=stars)
                self.save(start)
                self.succeed("-I input -o run -dt 0.01 -eta 1 bDoGas=0 bDoAccOutput=1 +overwrite")
                end = read_snapshot(self.folder / "run.000001")
                end.time = 0
                self.assertEqual(without(end, "pos", "vel", "phi"), without(start, "pos", "vel"))
                if count:
                    self.assert_accurate(end, read_vectors(self.folder / "run.000001.acc2"), end["phi"])

    def test_text_and_binary_arrays_hold_the_same_floats(self) -> None:
        # One piece's slice then takes several chunks.
        binary, _ = self.forces(cluster(20000), "-p 2", processes=2)
        self.succeed("-I input -o text -n 0 -p 2", processes=2)
        np.testing.assert_array_equal(read_vectors(self.folder / "text.000000.acc2"), binary)

    def test_intervals_and_continuing_from_a_snapshot(self) -> None:
        self.save(cluster(50))
        common = "-dt 0.125 -eta 1 -oi 2 -ol 2 +dp +dv"
        self.succeed(f"-I input -o run -n 5 {common}")
        self.assertEqual(self.files(), ["input", "run.000002", "run.000004", "run.000005", "run.log"])
        np.testing.assert_array_equal(read_log(self.folder / "run.log")["time"] * 8, [0, 2, 4, 5])

        self.succeed(f"-I run.000005 -o run -nstart 5 -n 7 {common}")
        np.testing.assert_array_equal(read_log(self.folder / "run.log")["time"] * 8, [0, 2, 4, 5, 5, 6, 7])
        self.succeed(f"-I input -o whole -n 7 {common}")
        joined, whole = (read_snapshot(self.folder / f"{name}.000007", "double") for name in ("run", "whole"))
        self.assertEqual(joined.time, whole.time)
        np.testing.assert_allclose(joined["pos"], whole["pos"], atol=1e-4)


class BadInputs(WhimgravCase):
    def test_missing_file_and_folder(self) -> None:
        self.refuse("-I absent.bin -n 0", "absent.bin", "No such file", processes=2)
        (self.folder / "folder").mkdir()
        self.refuse("-I folder -n 0", "folder", "directory")

    def test_damaged_files(self) -> None:
        good = cluster(100).to_bytes()
        for data, cause in (
            (b"", "truncated"),
            (good[:20], "truncated"),
            (good[:-1], "truncated"),
            (good + bytes(4), "stray bytes"),
            (good + bytes(5000), "longer"),
            (good[:8] + (101).to_bytes(4, "big") + good[12:], "inconsistent"),
            (b"0.5 1.0 2.0 3.0\n" * 10, "not a tipsy"),
        ):
            with self.subTest(cause, size=len(data)):
                (self.folder / "bad.bin").write_bytes(data)
                self.refuse("-I bad.bin -n 0", "bad.bin", cause)
                self.assertEqual(self.files(), ["bad.bin"])

    def test_the_first_bad_value_is_named(self) -> None:
        for field, value, words, processes in (
            ("pos", np.nan, ("position", "NaN"), 1),
            ("pos", np.nan, ("position", "NaN"), 3),
            ("vel", np.inf, ("velocity", "infinite"), 2),
            ("mass", np.nan, ("mass", "NaN"), 1),
            ("mass", -1, ("mass", "negative"), 1),
            ("soft", -1, ("softening", "negative"), 3),
        ):
            with self.subTest(field, value=value, processes=processes):
                snapshot = cluster(1000)
                snapshot.families["dark"][field][[612, 640, 999]] = value
                self.save(snapshot, "bad.bin")
                self.refuse(
                    "-I bad.bin -n 0", "bad.bin", "particle 612", *words, processes=processes, chaos=5
                )
                self.assertEqual(self.files(), ["bad.bin"])

    def test_units_in_which_results_would_round_to_zero(self) -> None:
        base = cluster(100)
        for length, mass, field in ((3e22, 1, "acceleration"), (1e12, 1e-30, "potential")):
            with self.subTest(field):
                self.save(make_snapshot(base["pos"] * length, 0, base["mass"] * mass, 0))
                self.refuse("-I input -o run -n 0 +overwrite", field, "too small", processes=2)
                self.assertEqual(self.files(), ["input", "run.log"])


class Overwriting(WhimgravCase):
    RUN = "-I input -o run -n 4 -oi 2 -dt 0.01 -eta 1 bDoAccOutput=1"

    def setUp(self) -> None:
        super().setUp()
        self.save(cluster(2000))

    def test_earlier_results_stay_without_boverwrite(self) -> None:
        for name in ("run.log", "run.000002", "run.000004", "run.000004.acc2"):
            with self.subTest(name):
                (self.folder / name).write_text("precious")
                self.refuse(self.RUN, name, "bOverwrite")
                self.assertEqual(self.files(), ["input", name])
                self.assertEqual((self.folder / name).read_text(), "precious")
                (self.folder / name).unlink()

    def test_boverwrite_replaces_only_this_runs_outputs(self) -> None:
        for name in ("run.log", "run.000003", "run.000004"):
            (self.folder / name).write_text("old")
        self.succeed(f"{self.RUN} bOverwrite=1")
        self.assertEqual(len(read_log(self.folder / "run.log")["time"]), 5)
        self.assertEqual(read_snapshot(self.folder / "run.000004").time, 0.04)
        self.assertEqual((self.folder / "run.000003").read_text(), "old")

    def test_forces_alone_keep_the_log_of_a_continued_run(self) -> None:
        self.succeed(self.RUN)
        self.succeed(f"{self.RUN} -I run.000004 -nstart 4 -n 0 +overwrite")
        np.testing.assert_allclose(read_log(self.folder / "run.log")["time"] * 100, [0, 1, 2, 3, 4, 4])

    def start_stalled_run(self, arguments: str) -> subprocess.Popen:
        """Its progress lines overfill the pipe, so it cannot reach step 2000 until they are read."""
        self.save(cluster(1), "single")
        command = [WHIMGRAV, *f"--device {DEVICE} -I single -o run -n 2000 -oi 0 -dt 1 {arguments}".split()]
        run = subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, pipesize=4096
        )
        self.addCleanup(run.wait)
        self.addCleanup(run.kill)
        assert run.stdout
        self.assertTrue(any(line.startswith("Step 2/") for line in run.stdout))
        return run

    def test_a_file_that_appears_during_the_run_stays(self) -> None:
        run = self.start_stalled_run("")
        (self.folder / "run.002000").write_text("precious")
        _, errors = run.communicate(timeout=DEADLINE_SECONDS)
        self.assertEqual(run.returncode, 1)
        self.assertIn("run.002000: exists already", errors)
        self.assertEqual((self.folder / "run.002000").read_text(), "precious")

    def test_a_second_run_under_the_same_name_is_refused(self) -> None:
        run = self.start_stalled_run("-nstart 1")
        for arguments in ("-nstart 1", "+overwrite"):
            self.refuse(f"{self.RUN} {arguments}", "run.log", "another run")
        run.communicate(timeout=DEADLINE_SECONDS)
        self.assertEqual(run.returncode, 0)
        np.testing.assert_array_equal(read_log(self.folder / "run.log")["time"], np.arange(2000))

    def test_the_input_is_never_overwritten(self) -> None:
        (self.folder / "input").rename(self.folder / "run.000002")
        (self.folder / "input").symlink_to("run.000002")
        self.refuse(f"{self.RUN} bOverwrite=1", "run.000002", "input")
        self.assertEqual((self.folder / "run.000002").read_bytes(), cluster(2000).to_bytes())

    def test_unwritable_outputs_are_found_at_the_start(self) -> None:
        self.refuse(f"{self.RUN} -o absent/run", "absent/run", "No such file")
        self.refuse(f"{self.RUN} -o {'x' * 250}", "too long")
        (self.folder / "run.000004").mkdir()
        self.refuse(f"{self.RUN} bOverwrite=1", "run.000004", "directory")
        self.assertEqual(self.files(), ["input", "run.000004"])

    def test_a_failed_write_leaves_no_part_of_a_snapshot(self) -> None:
        def limit_file_size() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (80000, 80000))

        # The snapshot fits, and the accelerations do not.
        self.refuse(self.RUN, "run.000002.acc2", "File too large", preexec_fn=limit_file_size)
        self.assertEqual(self.files(), ["input", "run.log"])


class PlummerSpheres(WhimgravCase):
    def test_the_sphere_is_in_equilibrium(self) -> None:
        self.succeed("ic plummer -n 2e4 -o sphere")
        sphere = read_snapshot(self.folder / "sphere")
        self.assertEqual([len(sphere.families[family]) for family in FAMILY_FIELDS], [0, 20000, 0])
        self.assertAlmostEqual(sphere["mass"].sum(), 1, delta=1e-6)
        np.testing.assert_allclose([sphere["pos"].mean(axis=0), sphere["vel"].mean(axis=0)], 0, atol=1e-6)
        radii = np.sort(np.linalg.norm(sphere["pos"], axis=1))
        np.testing.assert_allclose(radii**3 / (1 + radii**2) ** 1.5, np.linspace(0, 1, 20000), atol=0.015)
        np.testing.assert_allclose(sphere["vel"].var(axis=0), np.pi / 32, rtol=0.04)

        self.succeed("-I sphere -o run -n 2 -dt 0.5 -eta 0.075 +bench")
        log = read_log(self.folder / "run.log")
        np.testing.assert_allclose(log["potential"], -3 * np.pi / 32, rtol=0.02)
        np.testing.assert_allclose(log["kinetic"], 3 * np.pi / 64, rtol=0.02)
        np.testing.assert_allclose(log["total"], log["total"][0], rtol=2e-4)

    def test_seed_softening_and_overwriting(self) -> None:
        command = "ic plummer -n 20000 -o sphere --soft 0.25"
        self.succeed(f"{command} --seed 7", threads=1)
        first = (self.folder / "sphere").read_bytes()
        np.testing.assert_array_equal(read_snapshot(self.folder / "sphere")["soft"], 0.25)
        self.refuse(command, "sphere", "--overwrite")
        self.succeed(f"{command} --overwrite")
        self.assertNotEqual((self.folder / "sphere").read_bytes(), first)
        self.succeed(f"{command} --seed 7 --overwrite", processes=2, threads=3)
        self.assertEqual((self.folder / "sphere").read_bytes(), first)

    def test_bad_requests(self) -> None:
        self.refuse("ic king -n 5 -o sphere", "plummer")
        self.refuse("ic plummer -n 5", "-o FILE")
        self.refuse("ic plummer -n -5 -o sphere", "-n", "whole number")
        self.refuse("ic plummer -n 5 -o sphere --radius 2", "--radius")
        self.refuse("ic plummer -n 5 -o absent/sphere", "absent/sphere")
        self.assertEqual(self.files(), [])


if __name__ == "__main__":
    main()
