"""Starts jobs on the hosts of a host file."""

import shlex
import tempfile
from pathlib import Path

from jobs import FOREVER, JobTest, shell

STUB_SHELL = shlex.join(["sh", str(Path(__file__).resolve().with_name("stub_shell.sh"))])


class RemoteJobTest(JobTest):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.remote_shell = STUB_SHELL

    def hostfile(self, content):
        path = self.folder / "hosts"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    def on(self, hosts, ranks=2):
        """whimrun's options for a job on the hosts, which are separated by spaces."""
        hostfile = self.hostfile(hosts.replace(" ", "\n"))
        return ["--hostfile", hostfile, "--remote-shell", self.remote_shell, "-n", str(ranks)]

    def start_ready(self, *options, script=":"):
        """Two ranks that have each started a daemon and run `script`, and now wait for ever."""
        daemon = f"(setsid {FOREVER} <&- >&- 2>&- &)"
        job = self.start(*options, *shell(f"{daemon}; {script}; echo ready; {FOREVER} & wait"))
        self.assertEqual([job.stdout.readline() for _ in range(2)], ["ready\n"] * 2)
        return job
