"""TAP, JUnit and the rerun command, whatever bytes a program and its arguments hold."""

import unittest
from xml.etree import ElementTree

from suites import SuiteTest, only, shell, verdicts

BY_THREADS = shell("echo ok 9; printf why >&2; case $WHIM_THREADS in 2) exit 77;; 3) exit 5;; esac")


class Reports(SuiteTest):
    def junit_suite(self):
        return ElementTree.parse(self.folder / "report.xml").find("testsuite")

    def test_tap(self):
        result = self.suite(1, *only(threads="1-3"), *BY_THREADS)
        self.assertEqual(
            [line for line in result.stdout.splitlines() if not line.startswith("# ")],
            [
                "1..3",
                "ok 1 - -n 1 -t 1",
                "ok 2 - -n 1 -t 2 # SKIP exited with status 77",
                "not ok 3 - -n 1 -t 3",
            ],
        )
        shown = "# exited with status 5\n# standard output:\n#   ok 9\n# standard error:\n#   why\n"
        self.assertIn(shown, result.stdout)

    def test_junit(self):
        self.suite(1, *only(threads="1-3"), "--junit", "report.xml", *BY_THREADS)
        suite = self.junit_suite()
        counts = [suite.get(name) for name in ["tests", "failures", "skipped", "errors"]]
        self.assertEqual(counts, ["3", "1", "1", "0"])
        streams = ["system-out", "system-err"]
        self.assertEqual(
            {case.get("name"): [part.tag for part in case] for case in suite},
            {"-n 1 -t 1": [], "-n 1 -t 2": ["skipped", *streams], "-n 1 -t 3": ["failure", *streams]},
        )
        failure = suite.find("testcase/failure")
        self.assertEqual(failure.get("message"), "exited with status 5")
        self.assertRegex(failure.text, "^rerun: .* -n 1 -t 3 --chaos off ")

    def test_any_bytes_stay_text(self):
        kept = "<a b='c'>&amp; ]]> \" \té€\U0001f426 "
        controls = b"\x00\x1b\r\x7f\xc2\x9b"
        overlong, surrogate, not_xml = b"\xc0\xaf\xe0\x80\xaf", b"\xed\xa0\x80", b"\xef\xbf\xbe"
        stray, too_large, cut_short = b"\xa9\xa9\xff", b"\xf4\x90\x80\x80", b"\xe2\x82"
        spelled = controls + overlong + surrogate + not_xml + stray + too_large + cut_short
        (self.folder / "bytes").write_bytes(kept.encode() + spelled)
        program = [*shell("cat bytes; exit 1"), b"<&\xff\n"]
        result = self.suite(1, *only(), "--junit", "report.xml", *program, encoding="utf-8")
        expected = kept + "".join(f"\\x{byte:02x}" for byte in spelled)
        self.assertEqual(self.junit_suite().findtext("testcase/system-out"), expected)
        self.assertIn(f"#   {expected}\n", result.stdout)

    def test_long_output_shows_its_end(self):
        result = self.suite(1, *only(), *shell("seq 100000; exit 1"))
        hidden = sum(len(f"{number}\n") for number in range(1, 100001)) - 65536
        self.assertIn(f"#   ({hidden} earlier bytes are not shown)\n", result.stdout)
        self.assertIn("#   100000\n", result.stdout)

    def test_the_rerun_gets_the_same_directory_setting_and_arguments(self):
        words = [b"", b"a b", b"it's", b'"$HOME" `x` \\ * ~ ; #!', b"+p4", b"--", "é".encode()]
        words += [b"two\nlines'\\", b"\xff1\x01a"]
        script = 'printf "%s\\0" "$WHIM_RANKS $WHIM_TRANSPORT $WHIM_CHAOS" "$@" >>log; exit 1'
        program = [*shell(f"((WHIM_RANK)) || exit 0; {script}"), "name", *words]
        result = self.suite(1, *only("2", "3", "tcp", "8"), *program, encoding="utf-8")
        self.assertEqual(verdicts(self.rerun_last_failure(result)), verdicts(result))
        self.assertEqual((self.folder / "log").read_bytes().split(b"\0")[:-1], [b"2 tcp 8", *words] * 2)

    def test_a_report_that_cannot_be_written_is_an_error(self):
        result = self.run_job(*only(), "--junit", "/dev/full", "true")
        self.assert_fails(result, 2, "cannot write /dev/full: No space")
        with open("/dev/full", "w") as full:
            self.assert_fails(self.run_job("true", stdout=full), 2, "cannot write to standard output")


unittest.main()
