"""Which runs whimtest's options ask for, and what it refuses."""

import os
import shutil
import unittest

from suites import WHIMTEST, SuiteTest, only, shell, verdicts

RECORD = shell(
    '((WHIM_RANK)) || echo "$WHIM_RANKS $WHIM_THREADS $WHIM_TRANSPORT ${WHIM_CHAOS-off}$(cat)" >>record'
)


class Matrix(SuiteTest):
    def recorded(self, *options):
        self.suite(0, *options, *RECORD)
        return (self.folder / "record").read_text().splitlines()

    def test_one_process_takes_no_transport(self):
        self.environment.update(WHIM_CHAOS="9", WHIM_TRANSPORT="tcp", WHIM_THREADS="9")
        expected = [
            f"{layout} {seed}" for layout in ["1 3 auto", "2 3 shm", "2 3 tcp"] for seed in ["off", "0"]
        ]
        self.assertEqual(self.recorded(*only("1-2", "3", "shm,tcp", "off,0")), expected)

    def test_lists_keep_their_order_up_to_the_largest_seed(self):
        seeds = [2**64 - 2, 2**64 - 1, 7, 7]
        recorded = self.recorded(*only(chaos=f"{seeds[0]}-{seeds[1]},7,007"))
        self.assertEqual(recorded, [f"1 1 auto {seed}" for seed in seeds])

    def test_defaults(self):
        result = self.suite(1, "--fail-fast", "false")
        self.assertEqual(verdicts(result), ["not ok 1 - -n 1 -t 1"])
        self.assertRegex(result.stdout, r"(?s)^1\.\.20\n.*\nBail out! stopped at the first failure\n$")

    def test_help_and_version(self):
        self.assertRegex(self.output_of("--help"), "^Usage: whimtest ")
        self.assertRegex(self.output_of("--version"), r"^whimtest \(Whimbrel\) \d")

    def test_mistakes(self):
        mistakes = [
            ([], "no program to run"),
            (["-n"], "-n needs a value"),
            (["--bogus", "true"], "unknown option '--bogus'"),
            (["-t", "1025", "true"], "-t needs .* from 1 to 1024, not '1025'"),
            (["--transport", "shm,udp", "true"], "auto, shm or tcp, not 'udp'"),
            (["--chaos", str(2**64), "true"], "--chaos needs 'off' or numbers"),
            (["--chaos", f"0-{2**64 - 1}", "true"], "more than 1000000 values"),
            (["-n", "1-1001", "-t", "1-1000", "true"], "more than 1000000 runs"),
            (["--junit", "absent/report.xml", "true"], "cannot write absent/report.xml: No such"),
        ]
        mistakes += [(["-n", bad, "true"], "-n needs") for bad in ["0", "", "1,", "3-2", "1-", "-1", "2x"]]
        mistakes += [(["--deadline", bad, "true"], "--deadline needs") for bad in ["0", "nan", "1s", "inf"]]
        for arguments, message in mistakes:
            with self.subTest(arguments=arguments):
                result = self.run_job(*arguments)
                self.assert_fails(result, 2, f"^whimtest: .*{message}")
                self.assertEqual(result.stdout, "")

    def test_programs_that_cannot_run(self):
        (self.folder / "text").touch()
        (self.folder / "local").touch(0o755)
        self.assert_fails(self.run_job("./absent"), 127, "cannot run ./absent: No such file")
        self.assert_fails(self.run_job("./text"), 126, "cannot run ./text: Permission denied")
        self.assert_fails(self.run_job("/"), 126, "cannot run /: Is a directory")
        self.assert_fails(self.run_job("local"), 127, "not on the PATH; try ./local")

    def test_whimrun_is_found_beside_the_real_file(self):
        installed = self.folder / "bin"
        installed.mkdir()
        link = self.folder / "link"
        link.symlink_to(shutil.copy(WHIMTEST, installed))
        self.assert_fails(self.run_job("true", program=link), 127, "cannot run .*/bin/whimrun")
        shutil.copy(os.environ["WHIMRUN"], installed)
        self.assertEqual(verdicts(self.suite(0, *only(), "true", program=link)), ["ok 1 - -n 1 -t 1"])


unittest.main()
