"""NVSHMEM jobs that go wrong say why. Usage: SCRIPT BUILD_DIRECTORY [TESTS...]"""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs

SCENES = jobs.BUILD / "tests/nvshmem_scenes"


class Case(unittest.TestCase):
    def assert_ends(self, scene, status, pattern, launch=None, **options):
        with self.subTest(scene):
            done = jobs.run([*(launch or jobs.tally_run(2)), SCENES, scene], timeout=60, **options)
            self.assertEqual(done.returncode, status, done)
            self.assertRegex(done.stdout + done.stderr, pattern)


class NoGpu(Case):
    def test_it_says_so(self):
        hidden = {"CUDA_VISIBLE_DEVICES": ""}
        message = "nvshmem_init: it needs a GPU, and there is none: (?!.*use the CPU)"
        self.assert_ends("nothing", 1, message, env=hidden)

    def test_a_call_before_the_start(self):
        self.assert_ends("early", 1, "nvshmem_barrier_all was called before nvshmem_init")


class Arguments(Case, jobs.GpuCase):
    def test_in_a_kernel(self):
        for scene, pattern in {
            "pe": "PE 1: nvshmem_int_p: pe = 2 is out of range: the job has PEs 0 to 1",
            "address": r"PE 1: nvshmem_int_p: dest = 0x\w+ is not in the symmetric heap",
            "length": r"nvshmemx_int_get_block: 4294967296 bytes from source = \w+ run past",
            "alignment": r"nvshmem_long_atomic_add: dest = 0x\w+ is not aligned to 8 bytes",
            "comparison": "nvshmem_int_wait_until: cmp = 77 is none of the NVSHMEM_CMP_",
            "team": "nvshmemx_barrier_block: team = 9 was destroyed, or never created",
            "counts": r"nvshmem_int_sum_reduce: PE \d made a different collective call",
        }.items():
            self.assert_ends(scene, 1, pattern)

    def test_a_pe_s_own_memory_outside_the_heap(self):
        self.assert_ends("own_memory", 1, "not in the symmetric heap.*TALLY_NVSHMEM_OWN_MEMORY=1")
        allowed = {"TALLY_NVSHMEM_OWN_MEMORY": "1"}
        self.assert_ends("own_memory", 0, "^1\n1\n$", env=allowed)
        self.assert_ends("address", 1, "not in the symmetric heap", env=allowed)

    def test_from_the_host(self):
        for scene, pattern in {
            "host_pe": "PE 1: nvshmem_int_put: pe = -1 is out of range",
            "stream_address": r"nvshmemx_int_get_on_stream: source = \w+ is not in the symmetric",
            "host_sum": r"nvshmem_int_sum_reduce: source = \w+ is not in the symmetric heap",
            "root": "nvshmem_int_broadcast: PE_root = 5 is out of range: the team has PEs 0 to 1",
            "free": r"nvshmem_free: ptr = \w+ is no block of the symmetric heap",
        }.items():
            self.assert_ends(scene, 1, pattern)


class Endings(Case, jobs.GpuCase):
    def tearDown(self):
        self.assert_ends("nothing", 0, "^$")

    def test_a_wait_for_a_pe_that_has_gone(self):
        self.assert_ends("crash", 137, "PE 0 was killed by SIGKILL")
        for scene, call in {
            "exit": "nvshmem_int_wait_until on the GPU",
            "exit_barrier": "nvshmemx_barrier_block on the GPU",
            "exit_stream": "nvshmemx_barrier_all_on_stream",
        }.items():
            self.assert_ends(scene, 1, f"PE 0 exited while PE 1 waits in {call}")

    def test_a_wait_for_a_pe_of_another_machine_that_has_gone(self):
        launch = jobs.mpirun(2, *jobs.APART)
        self.assert_ends("exit", 1, "PE 0 exited while PE 1 waits in nvshmem_int_wait", launch)

    def test_a_long_wait_is_reported(self):
        launch = jobs.tally_run(2, "--timeout", 5)
        report = "has waited 1 s.*\n  PEs 0-1 are waiting in nvshmem_int_wait_until on the GPU"
        self.assert_ends("deadlock", 1, report, launch, env={"TALLY_WAIT_REPORT": "1"})

    def test_a_kernel_that_polls_for_a_pe_that_has_gone(self):
        launch = jobs.tally_run(2, "--timeout", 5)
        notice = "PE 0 has exited without finalizing, and PE 1 is still running"
        self.assert_ends("exit_polled", 1, notice, launch, env={"TALLY_WAIT_REPORT": "1"})

    def test_an_exit_does_not_wait_for_a_kernel(self):
        self.assert_ends("global_exit", 7, "^$")
        self.assert_ends("failure_while_waiting", 3, "PE 1 exited with status 3")


class Setup(Case, jobs.GpuCase):
    def test_a_full_heap(self):
        limit = {"NVSHMEM_SYMMETRIC_SIZE": "50M"}
        message = "nvshmem_malloc returns null for 20971520 bytes: .* raise NVSHMEM_SYMMETRIC_SIZE"
        self.assert_ends(
            "full_heap", 0, f"(2 blocks, then a small one\n){{2}}.*{message}", env=limit
        )
        message = r"nvshmem_malloc returns null for \d+ bytes: the GPU of PE \d is full"
        if len(jobs.info()["gpus"]) == 1:
            self.assert_ends("full_gpu", 0, f"(0 blocks, then a small one\n){{2}}.*{message}")

    def test_the_first_kernel_starts_while_a_stream_is_held(self):
        self.assert_ends("first_kernel", 0, "^$", jobs.tally_run(2, "--timeout", 20))

    def test_starting_again_and_using_it_too_late(self):
        self.assert_ends("again", 0, "^$")
        self.assert_ends("reset", 0, "^$")
        self.assert_ends("late", 2, "a kernel called nvshmem_int_p .* after nvshmem_finalize")

    def test_a_peer_that_cannot_be_mapped(self):
        if not jobs.can_make_hosts():
            self.skipTest("it needs root, and network namespaces")
        launch = [*jobs.tally_run(2), "unshare", "--net"]
        self.assert_ends("nothing", 1, r"cannot be mapped between this PE and PE \d", launch)


if __name__ == "__main__":
    unittest.main(verbosity=2)
