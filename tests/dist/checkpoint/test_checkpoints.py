"""Checkpoints restart on any layout, and no failure loses one that was reported as saved."""

import fcntl
import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

PROGRAMS = Path(os.environ["BUILD_DIR"], "tests/dist/checkpoint")
STORED = Path(__file__).parent / "stored"
KILLS = int(os.environ.get("CHECKPOINT_KILLS", "12"))


def run(layout, program, *arguments, **environment):
    command = [os.environ["WHIMRUN"], *layout.split(), PROGRAMS / program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=os.environ | environment)


@functools.cache
def uninterrupted(*arguments):
    with tempfile.TemporaryDirectory() as directory:
        result = run("-n 1 -t 1", "world", directory, *arguments)
    result.check_returncode()
    return result.stdout.splitlines()[-1]


def flip(path, offset, bits=2):
    data = bytearray(path.read_bytes())
    data[offset] ^= bits
    path.write_bytes(data)


class CheckpointTest(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.scratch)
        self.directory = self.scratch / "not yet" / "%s $(there)"

    def world(self, layout, *arguments, status=0):
        result = run(layout, "world", self.directory, *arguments)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout.splitlines()

    def scenario(self, name, layout="-n 2 -t 1", status=0):
        result = run(layout, "refusals", name, CHECKPOINTS=str(self.directory))
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def folder(self, number):
        return self.directory / f"whimbrel-checkpoint-{number:06}"

    def assert_holds(self, *numbers):
        self.assertEqual(sorted(self.directory.iterdir()), [self.folder(number) for number in numbers])

    def contents(self):
        return {path: path.read_bytes() for path in self.directory.rglob("*") if path.is_file()}


class Restarts(CheckpointTest):
    def test_each_run_has_another_layout(self):
        layouts = ["-n 2 -t 2", "-n 1 -t 1", "-n 3 -t 3 --chaos 1", "-n 1 -t 4 --chaos 2"]
        layouts += ["-n 2 -t 2 --transport tcp --chaos 3", "-n 4 -t 1"]
        for done, layout in enumerate(layouts):
            lines = self.world(layout, 2 * done + 2, 700000)
            self.assertIn(f"restored {2 * done} at step {2 * done}" if done else "no checkpoint in", lines[0])
        self.assertEqual(lines[-1], uninterrupted(12, 700000))
        self.assert_holds(11, 12)

    def test_a_kill_at_any_moment(self):
        """One process, so that the job is over when it is."""
        saved = 0
        for kill in range(KILLS):
            command = [PROGRAMS / "world", self.directory, "100000", "2000000"]
            environment = os.environ | {"WHIM_THREADS": str(1 + kill % 3)}
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as job:
                first = job.stdout.readline()
                began = time.monotonic()
                second = job.stdout.readline()
                time.sleep((time.monotonic() - began) * kill / KILLS)
                job.kill()
                output = first + second + job.stdout.read()
            self.assertNotRegex(output, "failed|went back")
            if saved:
                self.assertIn(int(re.match(r"restored \d+ at step (\d+)", first)[1]), [saved, saved + 1])
            saved = int(re.findall(r"saved \d+ at step (\d+)", output)[-1])
        self.assertEqual(self.world("-n 2 -t 1", saved + 2)[-1], uninterrupted(saved + 2, 2000000))
        self.assertEqual(len(list(self.directory.iterdir())), 2)

    def test_a_group_whose_members_differ_needs_as_many(self):
        self.assertIn("saved", self.scenario("members_that_differ"))
        self.assertIn("restored", self.scenario("restore", "-n 1 -t 2"))
        self.assertIn("members of a group of Cell saved different states", self.scenario("restore", "-t 3"))


class FailedWrites(CheckpointTest):
    def test_a_limit_on_file_sizes(self):
        for limit, name in [(0, "part-0"), (100000, "part-"), (600000, "part-")]:
            with self.subTest(limit=limit):
                shutil.rmtree(self.directory, ignore_errors=True)
                self.world("-n 1 -t 1", 2, 2000000)
                before = self.contents()
                lines = self.world("-n 2 -t 2", 3, 0, limit)
                self.assertRegex(lines[1], f"failed: rank . cannot write .*{name}.*: File too large")
                self.assertEqual(self.contents(), before)
        lines = self.world("-n 2 -t 1", 4, 0, 0)
        self.assertEqual(lines[2:], ["saved 3 at step 4", uninterrupted(4, 2000000)])

    def test_a_manifest_that_does_not_fit(self):
        self.assertRegex(
            self.world("-n 1 -t 3", 1, 0, 1500)[1], "cannot write .*manifest.whim: File too large"
        )
        self.assert_holds()

    def test_a_full_disk(self):
        """The mount exists only for these jobs."""
        mount = [
            "unshare",
            "-rm",
            "sh",
            "-ec",
            'mount -t tmpfs -o size=2m none "$0"; eval "$1"',
            self.scratch,
        ]
        if not shutil.which("unshare") or subprocess.run([*mount, ":"], capture_output=True).returncode:
            self.skipTest("cannot mount a small file system")
        jobs = '"$WHIMRUN" -n 2 -t 1 "$2" "$0" 3 270000; "$2" "$0" 2'
        lines = subprocess.check_output(
            [*mount, jobs, PROGRAMS / "world"], text=True, timeout=120
        ).splitlines()
        self.assertRegex(lines[3], "failed: .*: No space left on device")
        expected = [uninterrupted(3, 270000), "restored 2 at step 2", uninterrupted(2, 270000)]
        self.assertEqual(lines[4:], expected)

    def test_a_path_that_is_no_directory(self):
        self.directory.parent.write_text("mine")
        self.assertIn("Not a directory", self.scenario("save"))
        self.assertIn("Not a directory", self.scenario("restore"))

    def test_a_directory_in_use(self):
        self.directory.mkdir(parents=True)
        descriptor = os.open(self.directory, os.O_RDONLY)
        self.addCleanup(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        self.assertIn("another job is using", self.scenario("save"))

    def test_the_users_files_stay(self):
        self.world("-n 1 -t 1", 2)
        shutil.copytree(self.folder(1), f"{self.folder(1)}.copy")
        for name in ["part-0.whim", "whimbrel-checkpoint-1", self.folder(1) / "notes", "a/manifest.whim"]:
            (self.directory / name).parent.mkdir(exist_ok=True)
            (self.directory / name).write_text("mine")
        Path(f"{self.folder(2)}.partial").symlink_to("a")
        mine = {path: data for path, data in self.contents().items() if self.folder(2) not in path.parents}
        self.world("-n 1 -t 2", 5)
        self.assertEqual({path: self.contents().get(path) for path in mine}, mine)
        self.assertFalse(self.folder(3).exists())


class Damage(CheckpointTest):
    def test_the_previous_checkpoint_steps_in_and_is_kept(self):
        self.world("-n 1 -t 2", 3)
        pristine = shutil.copytree(self.directory, self.scratch / "pristine")
        for name, damage, message in [
            ("part-1", lambda path: flip(path, 40), "does not match its checksum"),
            ("part-0", lambda path: os.truncate(path, 50), "has 50 bytes instead of"),
            ("part-1", os.remove, "No such file"),
            ("manifest", lambda path: flip(path, 0), "does not begin like a manifest"),
            ("manifest", lambda path: flip(path, 23), "does not match its checksum"),
            ("manifest", lambda path: os.truncate(path, 18), "is cut short"),
            ("manifest", os.remove, "No such file"),
        ]:
            with self.subTest(name=name, message=message):
                shutil.rmtree(self.directory)
                shutil.copytree(pristine, self.directory)
                damage(self.folder(3) / f"{name}.whim")
                restored, note, _, history = self.world("-n 1 -t 3", 3)
                self.assertEqual((restored, history), ("restored 2 at step 2", uninterrupted(3)))
                self.assertRegex(note, f"went back to checkpoint 2: .*{name}.whim.*{message}")
                self.assert_holds(2, 4)

    def test_nothing_sound_is_left(self):
        self.world("-n 1 -t 2", 2)
        for number in [1, 2]:
            flip(self.folder(number) / "part-1.whim", -1)
        self.assertRegex(self.world("-n 2 -t 1", 3, status=3)[0], "000002/part-1.whim does not match")

    def test_a_newer_format(self):
        self.world("-n 1 -t 1", 2)
        flip(self.folder(2) / "manifest.whim", 12, 64)
        self.assertRegex(self.world("-n 1 -t 1", 3, status=3)[0], "has format version [0-9]+, but")

    def test_a_different_program(self):
        self.world("-n 1 -t 1", 2)
        before = self.contents()
        self.assertIn("needs the type Rules, which this program lacks", self.scenario("restore"))
        self.assertIn("will not replace a checkpoint", self.scenario("save"))
        self.assertEqual(self.contents(), before)


class Editions(CheckpointTest):
    """The stored checkpoints stand for users' own: never write them anew."""

    def edition(self, which, scenarios, layout="-n 2 -t 2", status=0):
        result = run(layout, f"{which}_edition", *scenarios.split(), CHECKPOINTS=str(self.directory))
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def take_stored(self, name):
        if sys.byteorder != "little":
            self.skipTest("the stored checkpoints are little-endian")
        self.folder(1).mkdir(parents=True)
        for path in (STORED / name).iterdir():
            shutil.copyfile(path, self.folder(1) / path.name)

    def test_format_1(self):
        self.take_stored("world_in_format_1")
        lines = self.world("-n 2 -t 2", 6)
        self.assertEqual((lines[0], lines[-1]), ("restored 1 at step 4", uninterrupted(6)))

    def test_a_later_edition_carries_on(self):
        self.take_stored("first_edition")
        self.assertIn("restart 1 \n", self.edition("second", "restore save", "-n 2 -t 2 --chaos 1"))
        self.assertIn("restart 2 \n", self.edition("second", "restore finish", "-n 1 -t 3"))
        output = self.edition("second", "restore call_what_was_dropped", status=1)
        self.assertIn("a callback from the checkpoint needs a method cell_dropped", output)
        self.assertIn("needs the type Block", self.edition("first", "restore"))

    def test_what_a_later_edition_lacks_is_named(self):
        for use, message in [
            ("use_a_type", "needs the type Spare"),
            ("use_a_map", "needs the map at_the_start"),
            ("use_an_inbox", "needs the method cell_notes"),
            (
                "use_an_inbox_that_grows",
                "the inbox cell_parcels in use, with arguments of 4 bytes instead of 8",
            ),
        ]:
            with self.subTest(use=use):
                shutil.rmtree(self.directory, ignore_errors=True)
                self.edition("first", f"create {use} save")
                self.assertIn(message, self.edition("second", "restore"))

    def test_a_version_from_the_future(self):
        self.scenario("a_later_cell")
        self.assertIn(
            "holds version 2 of Cell, but this program reads only up to version 0",
            self.edition("first", "restore"),
        )
        shutil.rmtree(self.directory)
        self.scenario("save")
        self.assertIn("holds version 1 of the driver's state", self.edition("first", "restore"))


class Refusals(CheckpointTest):
    def test_what_cannot_be_saved(self):
        for scenario, message in [
            ("no_pack_function", "the type Rock has neither .pack nor .restarts_zeroed"),
            ("open_reduction", "only some members have joined a reduction"),
            ("uncommitted", "1 insertions and 0 deletions"),
            ("waiting_message", "cell_join waits for element 3"),
            ("living_spawn", "while spawned chares live"),
            ("unsaved_inbox", "a Cache, which restarts zeroed, has an inbox in use"),
            ("waiting_request", "is not packed with whim_pack_batcher"),
        ]:
            with self.subTest(scenario=scenario):
                self.assertIn(message, self.scenario(scenario))
                self.assertEqual(self.contents(), {})

    def test_misuse(self):
        self.scenario("save")
        for scenario, message in [
            ("restore_with_more_state", "the driver's state does not read the 0 bytes that it wrote"),
            ("version_not_raised", "asks for version 3, but the driver's state is only at version 1"),
            ("restore_too_late", "whim_restore must come before"),
            ("pack_function_that_sends", "a pack function sent a message"),
            ("saved_requests_left_behind", "its pack function must call whim_pack_batcher"),
        ]:
            with self.subTest(scenario=scenario):
                self.assertIn(message, self.scenario(scenario, status=1))


unittest.main()
