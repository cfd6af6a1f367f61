"""Runs the NVSHMEM tests under each launcher. Usage: SCRIPT BUILD_DIRECTORY [TESTS...]"""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs


def check(launch, pes):
    jobs.require_gtest_passes([*launch, jobs.BUILD / "tests/nvshmem_tests"], pes)


class TallyRun(jobs.GpuCase):
    def test_alone(self):
        check([], 1)

    def test_two_pes(self):
        check(jobs.tally_run(2), 2)

    def test_four_pes(self):
        check(jobs.tally_run(4), 4)


class Mpirun(jobs.GpuCase):
    def test_each_pe_a_machine(self):
        check(jobs.mpirun(3, *jobs.APART), 3)

    def test_with_a_communicator(self):
        for options in [(), jobs.APART]:
            output = jobs.output_of([*jobs.mpirun(3, *options), jobs.BUILD / "tests/nvshmem_mpi"])
            expected = [
                "rank 0 is PE 1 of 2, with the sum 2",
                "rank 1 is PE 0 of 1, with the sum 1",
                "rank 2 is PE 0 of 2, with the sum 2",
            ]
            self.assertEqual(sorted(output.splitlines()), expected)


class TwoHosts(jobs.GpuCase):
    def test_pes_near_and_far(self):
        check(jobs.two_hosts(3), 3)

    def test_neighbours_with_a_far_pe_between(self):
        check(jobs.two_hosts(3, "--map-by", "node"), 3)


if __name__ == "__main__":
    unittest.main(verbosity=2)
