"""A job of whimrun that is watched from outside: its output, its processes and what they hold."""

import contextlib
import ctypes
import os
import select
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

SILENCE_SECONDS = 300  # only a hang reaches it
LINGER_SECONDS = 30
PR_SET_CHILD_SUBREAPER = 36


class Failed(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Failed(message)


class Usage(NamedTuple):
    kibibytes: int  # private; UCX's shared segments fill slowly, but can grow only by more mappings
    mappings: int
    descriptors: int
    threads: int


def descendants(pid="self"):
    found = []
    with contextlib.suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            with contextlib.suppress(OSError):
                for child in children.read_text().split():
                    found += [int(child), *descendants(child)]
    return found


def send(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def reap_orphans():
    """Whether no process is left."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


class Job:
    """One at a time: every descendant of this process counts as the job's."""

    def __init__(self, command, folder):
        # What outlives the launcher then becomes a child of this process, where it can be found.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self.errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.launcher = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | {"TMPDIR": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self.errors,
        )
        self.output = ""
        self.unread = 0
        self.is_over = False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        send(descendants(), signal.SIGKILL)
        with self.launcher, self.errors:
            pass

    def read(self, seconds):
        """Whether there was anything to read within that time."""
        if not select.select([self.launcher.stdout], [], [], max(seconds, 0))[0]:
            return False
        text = os.read(self.launcher.stdout.fileno(), 65536).decode()
        self.output += text
        self.is_over = not text
        return True

    def lines(self):
        """Those that it prints from now on."""
        while True:
            end = self.output.find("\n", self.unread)
            if end >= 0:
                line, self.unread = self.output[self.unread : end], end + 1
                yield line
            elif self.is_over:
                return
            else:
                require(self.read(SILENCE_SECONDS), f"the job hangs after:\n{self.output[-2000:]}")

    def steps(self):
        """The number of each big step, as it ends."""
        return (int(line.split()[1].split("/")[0]) for line in self.lines() if line.startswith("Step "))

    def ranks(self):
        """The process ids of those that have started, by rank."""
        found = {}
        for pid in descendants():
            with contextlib.suppress(OSError):
                for variable in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
                    if variable.startswith(b"WHIM_RANK="):
                        found[int(variable.partition(b"=")[2])] = pid
        return [found[rank] for rank in sorted(found)]

    def usage(self):
        """Of all processes together, the launcher's too."""
        total = [0, 0, 0, 0]
        for folder in (Path(f"/proc/{pid}") for pid in descendants()):
            status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
            total[0] += sum(int(status[name].split()[0]) for name in ("RssAnon", "VmSwap"))
            total[1] += (folder / "maps").read_bytes().count(b"\n")
            total[2] += len(os.listdir(folder / "fd"))
            total[3] += int(status["Threads"])
        return Usage(*total)

    def finish(self):
        """Waits until every process has gone. Returns the launcher's status, and the standard error."""
        for _ in self.lines():
            pass
        status = self.launcher.wait(SILENCE_SECONDS)
        # Only a launcher that was killed outright cannot wait for the rest.
        give_up = time.monotonic() + (LINGER_SECONDS if status == -signal.SIGKILL else 0)
        while not reap_orphans():
            require(time.monotonic() < give_up, f"processes {descendants()} outlived the launcher")
            time.sleep(0.01)
        self.errors.seek(0)
        return status, self.errors.read()
