"""Checkpoints and restarts, and the ways to stop a run."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
from gravity_support import (
    DEVICE,
    WHIMGRAV,
    WHIMRUN,
    WhimgravCase,
    cluster,
    main,
    make_snapshot,
    read_log,
    read_snapshot,
    timings,
)

STORED = Path(__file__).parent.parent / "data" / "checkpoint-0"
RUN = "-I input -dt 0.05 -eta 0.1 +dp +dv -gas"
COMOVING = "+cm dHubble0=1 dOmega0=0.3 dLambda=0.7 +PhysSoft -eMax 1.9"


class RestartCase(WhimgravCase):
    def setUp(self) -> None:
        super().setUp()
        start = cluster(500, gas=50, stars=100, soft=np.resize([0.01, 0.02, 0.013], 500))
        start.time = 0.5
        self.save(start)

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def rows(self, name: str) -> list[list[str]]:
        """Without the wall times."""
        lines = (self.folder / f"{name}.log").read_text().splitlines()
        return [line.split()[:-1] for line in lines if not line.startswith("#")]

    def assert_same_run(self, first: str, second: str, step: int) -> None:
        self.assertEqual(self.rows(first), self.rows(second))
        self.assertTrue(self.read(f"{first}.{step:06}") == self.read(f"{second}.{step:06}"))

    def assert_close_runs(self, first: str, second: str, step: int) -> None:
        one, other = (read_snapshot(self.folder / f"{name}.{step:06}", "double") for name in (first, second))
        self.assertEqual(one.time, other.time)
        np.testing.assert_allclose(one["pos"], other["pos"], atol=3e-4)
        for family, records in one.families.items():
            for field in set(records.dtype.names or ()) - {"pos", "vel", "phi"}:
                np.testing.assert_array_equal(records[field], other.families[family][field])


class Continuation(RestartCase):
    def test_the_same_processes_give_the_same_bits_and_rows(self) -> None:
        for processes, options in (
            (1, ""),
            (3, ""),
            (2, f"{COMOVING} +gravstep"),
            (3, "-p 2"),
            (2, "+per -L 30"),
        ):
            with self.subTest(f"{processes} {options}"):
                run = f"{RUN} {options} -n 5 +overwrite -v 1"
                output = self.succeed(f"{run} -o whole -oc 0", processes=processes, threads=1)
                self.assertGreater(timings(output, "step")[3]["evaluations"], 2)
                # As if it was killed before a checkpoint could follow steps 4 and 5.
                self.succeed(f"{run} -o run -oc 3", processes=processes, threads=1)
                self.assert_same_run("whole", "run", 5)
                (self.folder / "run.000005").write_text("cut short")
                output = self.succeed("--restart run.chk -overwrite", processes=processes, chaos=processes)
                self.assertEqual([step["step"] for step in timings(output, "step")], [4, 5])
                self.assert_same_run("whole", "run", 5)

    def test_any_layout_goes_on_without_the_input(self) -> None:
        self.succeed(f"{RUN} -o whole -n 4")
        self.succeed(f"{RUN} -o run -n 1 -oc 1", processes=2, threads=1)
        (self.folder / "input").unlink()
        self.assertIn("24 tree pieces", self.succeed("+restart run.chk0 -n 2", processes=3, threads=1))
        self.succeed("+restart run.chk1 -n 3 -p 1", processes=3, threads=1)
        self.succeed("--restart -o run -n 4 -p 600", threads=3)
        self.assert_close_runs("whole", "run", 4)
        self.assertEqual(len(self.rows("run")), 5)

    def test_a_checkpoint_of_the_first_version_still_opens(self) -> None:
        """Never remake it. It is from `whimrun -n 2 -t 1` and this command, with -n 2 -oc 2 -p 3 -o old."""
        for path in filter(Path.is_file, STORED.rglob("*")):
            copy = self.folder / path.relative_to(STORED)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes())
        self.succeed(f"{RUN} {COMOVING} -n 4 -o new")
        for processes in (1, 2):
            self.succeed("--restart old.chk -n 4 -oc 0", processes=processes, threads=1)
            self.assert_close_runs("new", "old", 4)
            old, new = read_log(self.folder / "old.log"), read_log(self.folder / "new.log")
            for column in ("time", "redshift", "total", "cosmo"):
                np.testing.assert_allclose(old[column], new[column], rtol=1e-3)

    def test_a_shorter_step_gets_new_rungs(self) -> None:
        self.succeed(f"{RUN} -o run -n 2 -oc 2")
        self.succeed(f"{RUN} -I run.000002 -o fresh -nstart 2 -n 3 -dt 0.4")
        self.succeed("--restart run.chk -n 3 -dt 0.4")
        self.assert_close_runs("fresh", "run", 3)
        np.testing.assert_allclose(read_log(self.folder / "run.log")["time"], [0.5, 0.55, 0.6, 1])

    def test_a_new_redshift_sets_the_count_or_the_length(self) -> None:
        self.succeed(f"-I input -gas -epsacc {COMOVING} -zto 0.8 -n 2 -oc 2 -o run")
        self.succeed("--restart run.chk -zto 0.5 -o longer")
        log = read_log(self.folder / "longer.log")
        self.assertTrue(log["redshift"][-1] <= 0.5 < log["redshift"][-2])
        np.testing.assert_allclose(
            np.diff(log["time"]), np.diff(read_log(self.folder / "run.log")["time"])[0]
        )
        self.succeed("--restart run.chk -zto 0 -n 5 -o exact")
        self.assertEqual(read_snapshot(self.folder / "exact.000005").time, 1)


class Rules(RestartCase):
    def test_an_edited_file_counts_and_fixed_parameters_are_refused(self) -> None:
        text = "achOutName = run\nnSteps = {}\ndDelta = 7\niCheckInterval = 1\n"
        (self.folder / "run.param").write_text(text.format(1))
        self.refuse("--restart run.param", "no checkpoint in run.chk")
        self.succeed(f"{RUN} run.param")
        self.assertIn("has reached its last step", self.succeed("--restart run.param"))
        (self.folder / "run.param").write_text(text.format(2))
        self.succeed("--restart run.param")
        np.testing.assert_allclose(read_log(self.folder / "run.log")["time"], [0.5, 0.55, 0.6])
        self.refuse("run.param --restart -n 3 -e 0.1", "dSoft cannot change")
        self.refuse("run.param --restart -n 1", "below the checkpoint's step")

    def test_other_runs_files_are_safe(self) -> None:
        self.succeed(f"{RUN} -o run -n 1 -oc 1")
        self.refuse(f"{RUN} -o run -n 2", "run.chk: exists already", "--restart")
        (self.folder / "branch.000002").write_text("mine")
        self.refuse("--restart run.chk -n 2 -o branch", "branch.000002: exists already")
        # A later run takes the name, and ends before its first checkpoint.
        self.succeed(f"{RUN} -o run -n 2 -dt 0.01 +overwrite")
        before = self.read("run.log"), self.read("run.000002")
        (self.folder / "run.param").write_text("bOverwrite = 1\n")
        self.refuse("--restart run.chk -n 2 run.param", "run.log: is not the log of the run in run.chk")
        self.assertEqual(before, (self.read("run.log"), self.read("run.000002")))
        self.succeed("--restart run.chk -n 2 +overwrite")
        np.testing.assert_allclose(read_log(self.folder / "run.log")["time"], [0.55, 0.6])

    def test_a_restart_removes_only_the_drafts_that_a_kill_left(self) -> None:
        self.succeed(f"{RUN} -o run -n 1 -oc 1 bDoAccOutput=1")
        others = ["run.000001.000002.partial-7", "run.000002.partial-mine", "rung.000002.partial-7"]
        for name in (*others, "run.000002.partial-7", "run.000009.acc2.partial-81"):
            (self.folder / name).touch()
        (self.folder / "run.000002.partial-7-old" / "gas").mkdir(parents=True)
        self.succeed("--restart run.chk -n 2")
        self.assertEqual([name for name in self.files() if "partial" in name], others)

    def test_a_blocked_folder_is_found_at_the_start(self) -> None:
        (self.folder / "file.chk").write_text("")
        (self.folder / "link.chk").symlink_to("nowhere")
        for name in ("file", "link"):
            self.refuse(f"{RUN} -o {name} +overwrite", f"{name}.chk: cannot write checkpoints")
        self.assertEqual(self.files(), ["file.chk", "input", "link.chk"])

    def test_a_damaged_checkpoint_gives_way_to_the_one_before(self) -> None:
        self.save(make_snapshot(cluster(500)["pos"], 0, 1e-3, 0.01))  # alike particles are packed another way
        self.succeed(f"{RUN} -o whole -n 3")
        self.succeed(f"{RUN} -o run -n 2 -oc 1")
        max(self.folder.glob("run.chk/*/part-0.whim")).write_text("")
        self.assertIn("from step 1", self.succeed("--restart run.chk -n 3"))
        self.assert_same_run("whole", "run", 3)

    def test_a_failed_checkpoint_ends_only_a_run_that_was_to_stop(self) -> None:
        def limit_files() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

        result = self.launch(f"{RUN} -n 2 -oc 1", threads=1, preexec_fn=limit_files)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("warning: no checkpoint of step 1", result.stderr)
        self.assertIn("pargrav.000002", self.files())
        self.refuse(f"{RUN} -o run -n 2 -wall 1e-9", "no checkpoint", threads=1, preexec_fn=limit_files)


class Stopping(RestartCase):
    def test_the_stop_file_and_the_wall_time(self) -> None:
        self.succeed(f"{RUN} -o whole -n 4 -ol 3")
        (self.folder / "STOP").touch()
        self.assertIn("Stopped by the file STOP after step 1", self.succeed(f"{RUN} -o run -n 4 -ol 3 -oc 0"))
        self.assertIn("Stopped by iWallRunTime after step 2", self.succeed("--restart run.chk -wall 1e-9"))
        self.assertEqual(
            [name for name in self.files() if name[0] in "rS"], ["run.000001", "run.chk", "run.log"]
        )
        self.succeed("--restart run.chk -wall 60")
        self.assert_same_run("whole", "run", 4)

    def test_sigterm_to_the_program_the_launcher_or_one_rank(self) -> None:
        launcher = [WHIMRUN, "-n", "2", "-t", "1"]
        note_pid = ["sh", "-c", 'echo $$ > pid$WHIM_RANK; exec "$@"', "sh"]
        cases = {"alone": ([], 0), "launcher": (launcher, -signal.SIGTERM), "rank": (launcher + note_pid, 0)}
        for name, (prefix, status) in cases.items():
            with self.subTest(name):
                command = [
                    *prefix,
                    WHIMGRAV,
                    *f"--device {DEVICE} {RUN} -n 1e5 -oi 0 -oc 0 -o {name}".split(),
                ]
                with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True) as job:
                    assert job.stdout
                    next(line for line in job.stdout if line.startswith("Step 1/"))
                    os.kill(int(self.read("pid1")) if name == "rank" else job.pid, signal.SIGTERM)
                    output = job.stdout.read()
                self.assertEqual(job.returncode, status, output)
                step = int(output.split("Stopped by SIGTERM after step ")[1].split(";")[0])
                self.succeed(f"--restart {name}.chk -n {step + 1}")
                self.assertEqual(len(self.rows(name)), step + 2)


if __name__ == "__main__":
    main()
