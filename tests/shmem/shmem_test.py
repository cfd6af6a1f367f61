"""Runs the OpenSHMEM tests under each launcher. Usage: shmem_test.py BUILD_DIRECTORY [TESTS...]"""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs


def check(launch, pes):
    program = jobs.BUILD / "tests/shmem_tests"
    jobs.require_gtest_passes([*launch, "env", "SHMEM_SYMMETRIC_SIZE=64M", program], pes)


class TallyRun(unittest.TestCase):
    def test_alone(self):
        check([], 1)

    def test_few_pes_and_enough_for_a_tree(self):
        for pes in [2, 3, 10]:
            check(jobs.tally_run(pes), pes)


class Mpirun(unittest.TestCase):
    def test_over_shared_memory(self):
        check(jobs.mpirun(3), 3)

    def test_enough_machines_for_a_tree(self):
        check(jobs.mpirun(5, *jobs.APART), 5)


class TwoHosts(unittest.TestCase):
    def test_one_pe_on_each(self):
        check(jobs.two_hosts(2), 2)

    def test_several_pes_on_each(self):
        check(jobs.two_hosts(5), 5)


if __name__ == "__main__":
    unittest.main(verbosity=2)
