"""Jobs under mpirun, and tasks that a launcher without PMIx started."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

from jobs import MEMBER, JobTest

HELLO = str(Path(os.environ["BUILD_DIR"], "examples/hello"))
# mpirun listens on every interface, so it gets a network namespace with nothing but loopback.
ISOLATED = ["--user", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
MPIRUN = [*ISOLATED, "mpirun", "--allow-run-as-root", "--oversubscribe"]
LEAKS_INSIDE_PMIX = "leak:pmix_rte_init\nleak:pmix_bfrops_base_value_load\n"


@unittest.skipUnless(shutil.which("mpirun") and shutil.which("ompi_info"), "needs Open MPI")
class UnderMpirun(JobTest):
    def setUp(self):
        super().setUp()
        if self.run_job(*ISOLATED, "true", program="unshare").returncode:
            self.skipTest("needs network namespaces")
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        leaks = Path(folder.name, "leaks")
        leaks.write_text(LEAKS_INSIDE_PMIX)
        self.environment["LSAN_OPTIONS"] = f"suppressions={leaks}:print_suppressions=0"

    def mpirun(self, count, *command):
        result = self.run_job(*MPIRUN, "-n", str(count), *command, program="unshare")
        self.assertEqual(result.returncode, 0, result.stderr)
        return sorted(result.stdout.splitlines())

    def test_gathers(self):
        for count in (1, 3):
            with self.subTest(ranks=count):
                lines = self.mpirun(count, MEMBER, "gather", "barrier", "gather", "identify")
                self.assertEqual(lines, [f"{rank} of {count}" for rank in range(count)])

    def test_the_ranks_form_one_job(self):
        lines = self.mpirun(2, HELLO)
        self.assertEqual(lines.count("The indices add up to 28"), 1)
        self.assertIn("Hello from chare 7 in process 1", lines)


class WithoutPmix(JobTest):
    def test_several_tasks_get_an_explanation(self):
        for variable in ("SLURM_STEP_NUM_TASKS", "PMI_SIZE"):
            with self.subTest(variable):
                self.environment[variable] = "4"
                self.assert_fails(self.run_job("identify", program=MEMBER), 1, "4 tasks .* --mpi=pmix")
                self.environment[variable] = "1"
                self.assertEqual(self.output_of("identify", program=MEMBER), "0 of 1\n")

    def test_separate_copies_can_be_asked_for(self):
        self.environment.update(SLURM_STEP_NUM_TASKS="4", WHIM_RANKS="1")
        self.assertEqual(self.output_of("identify", program=MEMBER), "0 of 1\n")

    def test_whimrun_works_inside_a_task(self):
        self.environment["SLURM_STEP_NUM_TASKS"] = "4"
        self.assertEqual(self.sorted_lines_of("-n", "2", MEMBER, "identify"), ["0 of 2", "1 of 2"])


if __name__ == "__main__":
    unittest.main()
