"""Follows doc/tutorial.md as a reader would: assembles the parts, types the commands, reads the output."""

import os
import re
import tempfile
import unittest
from pathlib import Path

from programs import BUILD_DIR, RuntimeTest

SOURCE_DIR = Path(os.environ["SOURCE_DIR"])
# These stand in for an installation.
TOOLS = {
    "cc": 'exec ${TEST_CC-gcc} -Wall -Wextra -Werror "$@" -I"$SOURCE_DIR/runtime/include" '
    '-L"$BUILD_DIR/.libs" -Wl,-rpath,"$BUILD_DIR/.libs",--disable-new-dtags',
    "pkg-config": "echo -lwhimbrel",
}


def pattern_for(output):
    """Three dots stand for the rest of a line, or by themselves for any lines."""
    lines = [re.escape(line).replace(r"\.\.\.", ".*") for line in output.splitlines()]
    return "".join(r"(.*\n)*" if line == ".*" else line + r"\n" for line in lines)


class Tutorial(RuntimeTest):
    def setUp(self):
        super().setUp()
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        for name, script in TOOLS.items():
            (self.folder / name).write_text(f"#!/bin/sh\nPATH=${{PATH#*:}}\n{script}\n")
            (self.folder / name).chmod(0o755)
        self.environment["PATH"] = f"{self.folder}:{BUILD_DIR}:{os.environ['PATH']}"

    def type_commands(self, session):
        """Returns how many there were."""
        exchanges = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", session, re.MULTILINE)
        for command, expected in exchanges:
            result = self.run_job("-c", f"exec 2>&1; {command}", program="bash", cwd=self.folder)
            self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}")
            self.assertRegex(result.stdout, rf"\A{pattern_for(expected)}\Z", command)
        return len(exchanges)

    def test_every_step(self):
        page = (SOURCE_DIR / "doc/tutorial.md").read_text()
        parts, commands = {}, 0
        for language, text in re.findall(r"^```(\w+)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL):
            if language == "c":
                parts[int(re.match(r"/\* Part (\d+):", text)[1])] = text
            else:
                (self.folder / "ring.c").write_text("\n".join(parts[number] for number in sorted(parts)))
                commands += self.type_commands(text)
        self.assertEqual(commands, page.count("\n$ "))


unittest.main()
