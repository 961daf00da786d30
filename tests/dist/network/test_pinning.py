"""The masks that workers really get, on two of this machine's CPUs."""

import os
import unittest

from network_jobs import NetworkTest, program

MASKS = program("network/masks")
CPUS = sorted(os.sched_getaffinity(0))[:2]


@unittest.skipUnless(len(CPUS) == 2, "needs two CPUs")
class Pinning(NetworkTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.sched_setaffinity, 0, os.sched_getaffinity(0))
        os.sched_setaffinity(0, CPUS)

    def masks(self, options, warning=r"\A\Z"):
        result = self.run_job(*options.split(), MASKS)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stderr, warning)
        return {name: list(map(int, cpus)) for name, *cpus in map(str.split, result.stdout.splitlines())}

    def workers(self, *arguments):
        return [cpus for name, cpus in sorted(self.masks(*arguments).items()) if name.startswith("worker")]

    def test_the_default_confines_nobody_to_one_core(self):
        for options in ("-t 1", "-t 2", "-n 2", "-t 2 --pin none"):
            with self.subTest(options):
                self.assertEqual({tuple(cpus) for cpus in self.masks(options).values()}, {tuple(CPUS)})

    def test_each_worker_gets_its_own_cpu(self):
        for options in ("-t 2 --pin cores", "-n 2 --pin cores", "+p2 +setcpuaffinity"):
            with self.subTest(options):
                self.assertEqual(sorted(self.workers(options)), [[cpu] for cpu in CPUS])

    def test_what_a_worker_starts_is_not_confined(self):
        masks = self.masks("-t 2 --pin cores")
        self.assertEqual([masks["child"], masks["afterwards"]], [CPUS] * 2)
        if "sanitized-thread" in masks:
            self.skipTest("ThreadSanitizer replaces a new thread's attributes")
        self.assertEqual(masks["thread"], CPUS)

    def test_a_list_is_followed_in_its_order(self):
        backwards = f"{CPUS[1]},{CPUS[0]}"
        for options in (f"-t 2 --pin {backwards}", f"+p2 +pemap {backwards} +commap 0 +setcpuaffinity"):
            with self.subTest(options):
                self.assertEqual(self.workers(options), [[CPUS[1]], [CPUS[0]]])

    def test_a_binding_from_outside_holds(self):
        self.assertEqual(self.workers(f"-t 1 --pin cores taskset -c {CPUS[1]}"), [[CPUS[1]]])
        result = self.run_job("-t", "1", "--pin", str(CPUS[0]), "taskset", "-c", str(CPUS[1]), MASKS)
        self.assert_fails(result, 1, f"gives worker 0 CPU {CPUS[0]}, which this process may not use")

    def test_too_many_workers_are_not_piled_up(self):
        self.assertEqual(self.workers("-t 3 --pin cores", "not pinning"), [CPUS] * 3)
        result = self.run_job("-t", "2", "--pin", str(CPUS[0]), MASKS)
        self.assert_fails(result, 1, "too short a list for the 2 workers on this host")

    def test_the_places_can_be_shown(self):
        self.masks(f"-t 1 --pin {CPUS[1]} --show-pinning", f"rank 0: worker 0 is pinned to CPU {CPUS[1]}\n")
        self.masks("+p1 +showcpuaffinity", f"rank 0: worker 0 is free on CPU {CPUS[0]}[-,]{CPUS[1]}\n")


class ImaginaryHost(NetworkTest):
    def test_by_default_a_job_that_fills_the_host_keeps_to_numa_nodes(self):
        self.environment["HWLOC_SYNTHETIC"] = "node:2 core:2 pu:1(indexes=0,1024,2048,4095)"
        self.assert_passes("workers_keep_to_their_nodes", program=program("runtime/wide_host"))


unittest.main()
