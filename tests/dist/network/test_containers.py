"""Ranks of one machine and one host name, kept apart or short of memory as containers keep them.

Each job runs in namespaces of its own, where the only interface is loopback."""

import os
import shlex
import unittest

from network_jobs import NetworkTest, program

WHIMRUN = shlex.quote(os.environ["WHIMRUN"])
NETWORK = program("runtime/network")
ISOLATE = ["--user", "--map-root-user", "--net", "--ipc", "--mount", "sh", "-c"]
PREPARE = "ip link set lo up && mount -t sysfs sysfs /sys"
SMALL_DEV_SHM = "mount -t tmpfs -o size=64k tmpfs /dev/shm"
NO_SEGMENTS = "echo 4096 >/proc/sys/kernel/shmmax"


class Containers(NetworkTest):
    def setUp(self):
        super().setUp()
        if self.run_job(*ISOLATE, f"{PREPARE} && {NO_SEGMENTS}", program="unshare").returncode:
            self.skipTest("needs namespaces")

    def run_isolated(self, *scenarios, host=":", rank="", options=""):
        job = f"{WHIMRUN} -n 2 -t 2 {options} {rank} {shlex.join([NETWORK, *scenarios])}"
        return self.run_job(*ISOLATE, f"{PREPARE} && {host} && exec {job}", program="unshare")

    def assert_works(self, sockets, **settings):
        result = self.run_isolated("transfer_1_mib", sockets, **settings)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual(result.stdout, f"passed transfer_1_mib\npassed {sockets}\n")

    def test_shared_memory_survives_a_shortage_of_one_kind(self):
        for shortage in (SMALL_DEV_SHM, NO_SEGMENTS):
            with self.subTest(shortage):
                self.assert_works("no_network_socket_is_open", host=shortage)

    def test_a_shortage_of_both_kinds_is_explained(self):
        result = self.run_isolated("print_layout", host=f"{SMALL_DEV_SHM} && {NO_SEGMENTS}")
        self.assert_fails(result, 1, "enlarge /dev/shm, raise kernel.shmmax.* or use --transport tcp")

    def test_ranks_that_cannot_look_into_each_other_still_share_memory(self):
        for rank in ("unshare --user --map-root-user", "unshare --pid --fork --mount-proc"):
            with self.subTest(rank):
                self.assert_works("no_network_socket_is_open", rank=rank)

    def test_ranks_without_common_memory_use_the_network(self):
        self.assert_works("only_loopback_is_used", rank="unshare --ipc")
        result = self.run_isolated("print_layout", rank="unshare --ipc", options="--transport shm")
        self.assert_fails(result, 1, "needs all ranks on one host, in the same IPC and network namespaces")

    def test_cross_memory_attach_stays_off_when_ucx_tls_would_allow_it(self):
        self.environment["UCX_TLS"] = "all"
        rank = "unshare --user --map-root-user --uts sh -c 'hostname host$WHIM_RANK && exec \"$@\"' -"
        result = self.run_isolated("transfer_1_mib", rank=rank)
        self.assertEqual((result.returncode, result.stdout), (0, "passed transfer_1_mib\n"), result.stderr)


unittest.main()
