"""Parameters, refusals, and what a run prints."""

import re
import subprocess
from pathlib import Path

import numpy as np
from gravity_support import DEADLINE_SECONDS, WHIMGRAV, WhimgravCase, cluster, main, read_log, timings

MANUAL = Path(__file__).resolve().parents[2] / "doc" / "parameters.md"


class Usage(WhimgravCase):
    def setUp(self) -> None:
        super().setUp()
        self.save(cluster(300))

    def test_banner_progress_and_summary(self) -> None:
        output = self.succeed("-I input -n 3 -dt 0.01", processes=3, threads=2)
        self.assertRegex(output, r"Device: +\S")
        self.assertIn("3 processes x 2 threads, 24 tree pieces", output)
        self.assertEqual(re.findall(r"^Step (\d)/3 ", output, re.MULTILINE), ["0", "1", "2", "3"])
        self.assertNotIn("timing", output)
        total = read_log(self.folder / "pargrav.log")["total"]
        printed = float(output.splitlines()[-1].split("relative energy error")[1])
        np.testing.assert_allclose(printed, abs(total[-1] / total[0] - 1), rtol=0.01)

    def test_a_benchmark_reports_its_work_and_writes_only_the_log(self) -> None:
        output = self.succeed("-I input -n 2 -dt 0.01 -epsacc -p 5 bBenchmark=1")
        self.assertEqual(self.files(), ["input", "pargrav.log"])
        self.assertEqual(len(timings(output, "first")), 1)
        self.assertEqual([step["active"] for step in timings(output, "step")], [300, 300])
        for step in timings(output, "step"):
            self.assertEqual(step["requests_per_launch"], 5)
            self.assertGreater(step["pairs"], 0)

    def test_a_file_saved_on_windows_in_another_folder(self) -> None:
        self.succeed("-I input -o clean -n 2 -dt 0.01 +dp")
        (self.folder / "setup").mkdir()
        (self.folder / "input").rename(self.folder / "setup" / "my input")
        lines = [
            'ACHINFILE = "my input"',
            "  # indented",
            "\tnsteps=2e0",
            "dDelta = 5 ",
            "bDoublePos = True # x",
        ]
        (self.folder / "setup" / "run.param").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
        self.succeed("dDelta=0.01 setup/run.param")
        self.assertEqual(*((self.folder / f"{name}.000002").read_bytes() for name in ("clean", "pargrav")))
        self.assertIn("\n# dDelta: 0.01\n", (self.folder / "pargrav.log").read_text())

    def test_unimplemented_physics_and_outputs_are_refused_by_name(self) -> None:
        names = "bCollision bStarForm bDoExternalGravity"
        for name, value in [*((name, 1) for name in names.split()), ("bDoSelfGravity", 0)]:
            with self.subTest(name):
                self.refuse(f"-I input -dt 0.1 {name}={value}", f"{name} = {value}", "not implemented")
        self.assertEqual(self.files(), ["input"])

    def test_mistakes_are_explained(self) -> None:
        (self.folder / "run.param").write_text("achInFile = input\ndDelat = 0.1\n")
        self.refuse("run.param", "run.param:2", "dDelat", "did you mean dDelta")
        self.refuse("absent.param", "absent.param", "No such file")
        self.refuse("input", "input", "-I")
        self.refuse("", "achInFile")
        self.refuse("-I input -n 0 dForceTolerance=1e-9", "dForceTolerance")
        self.refuse("-I input -n 0 --device tpu", "--device", "tpu")

    def test_a_typed_setting_that_lacks_its_switch_is_noted(self) -> None:
        (self.folder / "run.param").write_text("dHubble0 = 2.9\n")
        output = self.succeed("-I input -n 0 -L 50 -zto 0 +bench run.param")
        notes = re.findall(r"(\w+) has no effect without (\w+)", output)
        self.assertEqual(notes, [("dPeriod", "bPeriodic"), ("dRedTo", "bComove")])
        self.assertNotIn("no effect", self.succeed("-I input -n 0 -L 50 +per +bench +overwrite"))

    def test_steps_that_nothing_limits_are_noted(self) -> None:
        self.save(cluster(20, soft=0))
        run = "-I input -dt 0.01 +bench +overwrite"
        self.assertIn("gravity does not limit the steps", self.succeed(run))
        for remedy in ("-e 0.1", "+gravstep", "-epsacc"):
            self.assertNotIn("Note:", self.succeed(f"{run} {remedy}"))

    def test_a_report_that_is_lost_is_a_failure(self) -> None:
        with open("/dev/full", "w") as full:
            command = [WHIMGRAV, "info", self.folder / "input"]
            result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, timeout=DEADLINE_SECONDS)
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"cannot write to the standard output", result.stderr)

    def test_version_is_printed_once(self) -> None:
        self.assertRegex(self.succeed("--version", processes=2), r"\Awhimgrav \d+\.\d+\S*\n\Z")

    def test_the_manual_gives_each_parameter_its_status_and_option(self) -> None:
        if not MANUAL.exists():
            self.skipTest("the manual is not beside the tests")
        documented: dict[str, tuple[str, str]] = {}
        for section in MANUAL.read_text().split("\n## ")[1:]:
            for row in re.findall(r"^\| (`.*)", section, re.MULTILINE):
                for name in re.findall(r"`(\w+)`", row.split("|")[0]):
                    self.assertNotIn(name, documented)
                    documented[name] = section.split()[0].lower(), row
        known = [line.split("\t") for line in self.succeed("--parameters").splitlines()]
        self.assertEqual(set(documented), {name for name, *_ in known})
        for name, option, status, *_ in known:
            self.assertEqual(documented[name][0], status, name)
            if option and status == "implemented":
                self.assertIn(f"`{option}`", documented[name][1])


if __name__ == "__main__":
    main()
