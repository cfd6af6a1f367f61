"""Runs the team tests under each launcher. Usage: team_test.py BUILD_DIRECTORY [TESTS...]"""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs

PROGRAMS = jobs.BUILD / "tests"
# Each PE's other work is the same on every vector unit, and team_tests alone runs them all.
ON_CPU = f"teams.*:integrals_across.*:*/{jobs.info()['vector_unit']}"
# With more threads than cores, one that spins only delays the one that it waits for.
QUIET = ("OMP_WAIT_POLICY=passive", "TALLY_WAIT_REPORT=0")


class Case(unittest.TestCase):
    def assert_passes(self, launcher, pes, *options, tests=ON_CPU, program="team_tests"):
        settings = ["env", f"TALLY_TEST_PES={pes}", *QUIET]
        command = [*launcher(pes, *options), *settings, PROGRAMS / program]
        jobs.require_gtest_passes([*command, f"--gtest_filter={tests}"], pes)

    def assert_mistakes_end_the_job(self, launch, names=None):
        sums = "tally::sum of double"
        least = "minimum of 64-bit integers"
        for name, texts in {
            "call": ["different collective calls", sums, "tally::team::barrier"],
            "type": ["different collective calls", sums, "tally::sum of float"],
            "reducer": ["different collective calls", least, "maximum of 64-bit integers"],
            "width": ["different collective calls", least, "minimum of 32-bit integers"],
            "size": ["tally::team::gather", "different types"],
            "exit": [r"PE \d+ exited", sums],
        }.items():
            if names is not None and name not in names:
                continue
            with self.subTest(name):
                done = jobs.run([*launch, PROGRAMS / "team_mistakes", name], timeout=60)
                self.assertEqual(done.returncode, 1, done)
                self.assertEqual(done.stdout, "")
                for text in texts:
                    self.assertRegex(done.stderr, text)


class TallyRun(Case):
    def test_two_pes(self):
        self.assert_passes(jobs.tally_run, 2)

    def test_three_pes_with_threads(self):
        self.assert_passes(jobs.tally_run, 3, tests="teams.*:*/threads_7")

    def test_enough_pes_for_a_tree(self):
        self.assert_passes(jobs.tally_run, 11)

    def test_mistakes(self):
        self.assert_mistakes_end_the_job(jobs.tally_run(3))

    def test_mistakes_at_a_leaf_of_the_tree(self):
        self.assert_mistakes_end_the_job(jobs.tally_run(11), ["call", "exit"])


class Mpirun(Case):
    def test_over_shared_memory(self):
        self.assert_passes(jobs.mpirun, 3)

    def test_enough_machines_for_a_tree(self):
        self.assert_passes(jobs.mpirun, 5, *jobs.APART)

    def test_inside_an_mpi_program(self):
        for pes in [2, 5]:
            self.assert_passes(jobs.mpirun, pes, tests="*", program="mpi_tests")

    def test_mistakes_over_shared_memory(self):
        self.assert_mistakes_end_the_job(jobs.mpirun(3), ["call", "exit"])

    def test_mistakes_between_machines(self):
        self.assert_mistakes_end_the_job(jobs.mpirun(2, *jobs.APART), ["call", "size", "exit"])


class TwoHosts(Case):
    def test_several_pes_on_each(self):
        self.assert_passes(jobs.two_hosts, 5)

    def test_inside_an_mpi_program(self):
        self.assert_passes(jobs.two_hosts, 3, tests="*", program="mpi_tests")

    def test_mistakes(self):
        self.assert_mistakes_end_the_job(jobs.two_hosts(3), ["call", "exit"])


class Gpu(Case, jobs.GpuCase):
    def test_under_tally_run(self):
        self.assert_passes(jobs.tally_run, 3, tests="*gpu*")

    def test_between_machines(self):
        self.assert_passes(jobs.mpirun, 2, *jobs.APART, tests="*gpu*")


if __name__ == "__main__":
    unittest.main(verbosity=2)
