"""Host files and nodelists: where ranks go, and what is refused."""

import re
import unittest

from jobs import shell
from remote_jobs import STUB_SHELL, RemoteJobTest

SHOW_HOST = shell('echo "$WHIM_RANK ${STUB_HOST-local}"')


class HostFiles(RemoteJobTest):
    def placement(self, *arguments):
        return " ".join(line.split()[1] for line in self.sorted_lines_of(*SHOW_HOST, *arguments))

    def test_placement(self):
        for content, expected in [
            ("a\nb\n", "a a b b"),
            ("a\nb", "a a b"),
            ("a\nrefusing\n", "a"),
            ("\ufeff# mine\r\n\r\n  a\t# first\r\n \t\r\n\tme@b.example \r\n", "a me@b.example"),
            ("a slots=3\nb  slots = 1\n", "a a a b"),
            ("a\nb\na\n", "a a b"),
            ("::1\n", "::1"),
            ("host a\ngroup other\nhost refusing\ngroup main ++cpus 2\nhost b\nhost c cpus 1\n", "a b b c"),
        ]:
            with self.subTest(content):
                options = ["++nodelist", self.hostfile(content), "++remote-shell", STUB_SHELL]
                self.assertEqual(self.placement(*options, f"+p{len(expected.split())}"), expected)

    def test_a_long_file(self):
        path = self.hostfile(2 * "".join(f"n{number}\n" for number in range(30000)))
        options = ["++nodelist", path, "++remote-shell", STUB_SHELL]
        self.assertEqual(self.placement(*options, "+p3"), "n0 n10000 n20000")

    def test_the_file_may_name_the_shell(self):
        content = f"group main ++shell false\r\nhost a ++shell {STUB_SHELL} ++cpus 2\r\n"
        content += f"group main ++shell {STUB_SHELL}\r\nhost b\r\n"
        options = ["++nodelist", self.hostfile(content), "++remote-shell", "false"]
        self.assertEqual(self.placement(*options, "+p3"), "a a b")

    def test_local_cancels_the_file(self):
        self.assertEqual(self.placement("++local", "++nodelist", "absent"), "local")

    def test_mistakes_name_their_line(self):
        for content, message in [
            ("a\r\n\r\nb c\r\n", "line 3: expected slots=N, ++cpus N or ++shell COMMAND, not 'c'"),
            ("host a ++speed 2", "line 1: expected slots=N, ++cpus N or ++shell COMMAND, not '++speed'"),
            ("a slots=0", "line 1: expected a number from 1 to 65536, not '0'"),
            ("a\nb slots=", "line 2: expected a number from 1 to 65536"),
            ("host a ++shell \n", "line 1: expected a command after ++shell"),
            ("host\n", "line 1: expected a host name"),
            ("group\n", "line 1: expected a group name"),
            ("-v\n", "line 1: expected a host name, not '-v'"),
            ("a:4\n", "line 1: expected a host name, not 'a:4'"),
            ("a,b\n", "line 1: expected a host name, not 'a,b'"),
            ("a # first\rb\r", "line 1: expected lines that end in LF or CRLF"),
            ("a\n".encode("utf-16"), "line 1: expected ASCII or UTF-8 text"),
            ("# nothing\n", "names no host"),
            ("group other\nhost a\n", "names no host in group main"),
        ]:
            with self.subTest(content):
                path = self.hostfile(content)
                result = self.run_job("--hostfile", path, "--remote-shell", "false", "true")
                self.assert_fails(result, 2, rf"\Awhimrun: {re.escape(path)},? {re.escape(message)}\n\Z")

    def test_bad_options(self):
        for options, message in [
            (["--hostfile", str(self.folder / "absent"), "true"], "cannot read .*absent: No such file"),
            (["--hostfile", str(self.folder), "true"], "cannot read .*: Is a directory"),
            (["true", "++nodelist"], "nodelist needs a value"),
            (["--remote-shell", "", "true"], "--remote-shell needs a value"),
            (["--host-timeout", "0", "true"], "--host-timeout needs a number"),
        ]:
            with self.subTest(options):
                self.assert_fails(self.run_job(*options), 2, message)


unittest.main(verbosity=2)
