"""whimrun's command line, and the environment that it becomes."""

import os
import tempfile
import unittest
from pathlib import Path

from jobs import JobTest, shell

SHOW_LAYOUT = shell('echo "$WHIM_RANK/$WHIM_RANKS x $WHIM_THREADS"')
SHOW_SETTINGS = shell('echo "$WHIM_THREADS $WHIM_TRANSPORT ${WHIM_CHAOS-none}"')
SHOW_ARGUMENTS = ["printf", r"[%s]"]
CORES = len(os.sched_getaffinity(0))


class Options(JobTest):
    def test_layouts(self):
        for options, processes, threads in [
            ("", 1, CORES),
            ("-n 2", 2, max(1, CORES // 2)),
            (f"-n {CORES + 1}", CORES + 1, 1),
            ("-n3 -t5", 3, 5),
            ("--processes=2 --threads 7", 2, 7),
            ("+p3", 3, 1),
            ("+p 6 ++ppn 3 ++local", 2, 3),
            ("++n 2 +p8", 2, 4),
            ("++n 2 ++ppn 3", 2, 3),
            ("+p4 -n 2 -t 2", 2, 2),
        ]:
            with self.subTest(options):
                expected = sorted(f"{rank}/{processes} x {threads}" for rank in range(processes))
                self.assertEqual(self.sorted_lines_of(*options.split(), *SHOW_LAYOUT), expected)

    def test_default_threads_follow_the_affinity_mask(self):
        allowed = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, allowed)
        os.sched_setaffinity(0, {min(allowed)})
        self.assertEqual(self.output_of(*SHOW_LAYOUT), "0/1 x 1\n")

    def test_options_beat_the_environment_which_beats_the_defaults(self):
        self.assertEqual(self.output_of(*SHOW_SETTINGS), f"{CORES} auto none\n")
        self.environment.update(WHIM_THREADS="9", WHIM_TRANSPORT="shm", WHIM_CHAOS="4")
        self.assertEqual(self.output_of(*SHOW_SETTINGS), "9 shm 4\n")
        options = ["-t", "3", "--transport", "tcp", "--chaos", str(2**64 - 1)]
        self.assertEqual(self.output_of(*options, *SHOW_SETTINGS), f"3 tcp {2**64 - 1}\n")

    def test_arguments_arrive_intact(self):
        arguments = ["two words", "", "'\"$HOME", "-n", "5", "--help", "+p", "run.param"]
        self.assertEqual(self.output_of(*SHOW_ARGUMENTS, *arguments), "".join(f"[{a}]" for a in arguments))

    def test_charmrun_options_after_the_program(self):
        self.assertEqual(self.sorted_lines_of(*SHOW_ARGUMENTS, "+p2", "a", "++local"), ["[a]", "[a]"])
        self.assertEqual(self.output_of("--", *SHOW_ARGUMENTS, "+p2", "++local"), "[+p2][++local]")

    def test_help_and_version(self):
        self.assertRegex(self.output_of("--help"), r"^Usage: whimrun")
        self.assertRegex(self.output_of("--version"), r"^whimrun \(Whimbrel\) \d+\.\d+\.\d+\n$")

    def test_mistakes_are_named(self):
        for line, message in [
            ("", "no program"),
            ("-n 2", "no program"),
            ("-n", "-n needs a value"),
            ("true ++ppn", r"\+\+ppn needs a value"),
            ("-n 0 true", "-n needs a number .* not '0'"),
            ("-n -1 true", "not '-1'"),
            ("-n 4294967297 true", "not '4294967297'"),
            ("-t 2x true", "-t needs a number .* not '2x'"),
            ("--transport udp true", "auto, shm or tcp, not 'udp'"),
            ("--chaos -1 true", "--chaos needs"),
            (f"--chaos {2**64} true", "--chaos needs"),
            ("--pin sockets true", "--pin needs auto, none, cores or a list .* not 'sockets'"),
            ("true +pemap 1-", r"\+pemap needs .* not '1-'"),
            ("--fast true", "unknown option '--fast'"),
            ("-x true", "unknown option '-x'"),
            ("++fast true", r"unknown option '\+\+fast'"),
            ("+p true", r"\+p needs a number"),
            ("+p0 true", "not '0'"),
            ("+p5 ++ppn 2 true", r"\+p 5 does not fit"),
            ("+p2 ++n 4 true", r"\+p 2 does not fit"),
        ]:
            with self.subTest(line):
                self.assert_fails(self.run_job(*line.split()), 2, f"^whimrun: .*{message}")

    def test_programs_that_cannot_run(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "data").touch()
            Path(folder, "nearby").touch(0o755)
            for program, status, cause in [
                ("./absent", 127, "No such file or directory"),
                ("./data", 126, "Permission denied"),
                ("nearby", 127, "it is not on the PATH; try ./nearby"),
            ]:
                with self.subTest(program):
                    result = self.run_job("-n", "3", program, cwd=folder)
                    self.assert_fails(result, status, rf"\Awhimrun: cannot run {program}: {cause}\n\Z")


unittest.main(verbosity=2)
