"""A job removes the shared memory that a killed one has left, and none that is in use."""

import ctypes
import fcntl
import mmap
import os
import tempfile
import time
import unittest
from pathlib import Path

from network_jobs import NetworkTest, program

HOUR = 3600


class Orphans(NetworkTest):
    def create(self, prefix="ucx_shm_posix_"):
        """Returns it open, so that no other test's job takes it yet."""
        descriptor, name = tempfile.mkstemp(prefix=prefix, dir="/dev/shm")
        self.addCleanup(Path(name).unlink, missing_ok=True)
        file = os.fdopen(descriptor, "r+b", buffering=0)
        self.addCleanup(file.close)
        file.write(bytes(mmap.PAGESIZE))
        os.utime(name, (0, time.time() - HOUR))
        return file, Path(name)

    def map_without_descriptor(self, file):
        """As UCX can. Python's own mmap keeps one."""
        libc = ctypes.CDLL(None)
        libc.mmap.restype = ctypes.c_ssize_t
        address = libc.mmap(
            None, mmap.PAGESIZE, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), ctypes.c_long(0)
        )
        self.assertNotEqual(address, -1)

    def test_only_old_unused_files_of_ucx_go(self):
        files = {kind: self.create() for kind in ("orphan", "open", "mapped", "new")}
        files["another program's"] = probe, _ = self.create("whimbrel_test_")
        try:
            fcntl.fcntl(probe, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        except OSError:
            self.skipTest("this kernel grants no leases")
        self.map_without_descriptor(files["mapped"][0])
        os.utime(files["new"][1], (0, time.time() + HOUR))
        for kind, (file, _) in files.items():
            if kind != "open":
                file.close()
        self.output_of("-n", "2", "-t", "1", program("network/masks"))
        self.assertEqual([kind for kind, (_, path) in files.items() if not path.exists()], ["orphan"])


unittest.main()
