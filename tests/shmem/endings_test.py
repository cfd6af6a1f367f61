"""No job hangs in silence, or leaves anything. Usage: endings_test.py BUILD_DIRECTORY [TESTS...]"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs

SCENES = jobs.BUILD / "tests/shmem_scenes"
# How soon `tally run` promises to end a job whose PE has gone.
PROMISED_SECONDS = 2


class Case(unittest.TestCase):
    def assert_ends(self, launch, scene, status, *patterns, **options):
        """Returns the finished process. A status of None stands for any failure."""
        with self.subTest(scene):
            done = jobs.run([*launch, SCENES, scene], timeout=60, **options)
            if status is None:
                self.assertNotEqual(done.returncode, 0, done)
            else:
                self.assertEqual(done.returncode, status, done)
            for pattern in patterns:
                self.assertRegex(done.stderr, pattern)
            return done

    def assert_disagreements_end_the_job(self, launch):
        different = "the PEs made different collective calls"
        # One word travels as a barrier does, and two do not.
        for count, scene in [(1, "collective"), (2, "long_collective")]:
            reduction = rf"shmem_long_sum_reduce\(nreduce = {count}\)"
            self.assert_ends(launch, scene, 1, different, "shmem_barrier_all", reduction)
        sizes = [rf"shmem_malloc\(size = {size}\)" for size in [8, 16]]
        self.assert_ends(launch, "sizes", 1, different, *sizes)

    def start_idle(self, pes, *options, **more):
        """Returns the launcher, and each PE's process."""
        words = map(str, [*jobs.tally_run(pes, *options), SCENES, "idle"])
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        launcher = self.enterContext(subprocess.Popen(list(words), **pipes, **more))
        self.addCleanup(launcher.kill)
        found = sorted(tuple(map(int, launcher.stdout.readline().split())) for _ in range(pes))
        return launcher, [process for _, process in found]


class TallyRun(Case):
    def test_a_pe_that_goes_ends_the_job_in_time(self):
        for scene, status, pattern in [
            ("crash", 128 + signal.SIGABRT, "PE 2 was killed by SIGABRT"),
            ("status", 3, "PE 2 exited with status 3"),
            ("exit", 1, "PE 2 exited while PE [01] waits in shmem_barrier_all"),
            ("quick_exit", 1, "PE 2 exited while PE [01] waits in shmem_barrier_all"),
            ("global_exit", 7, r"\A\Z"),
            ("global_exit_0", 0, r"\A\Z"),
        ]:
            done = self.assert_ends(jobs.tally_run(3), scene, status, pattern)
            gone_at = float(done.stdout.removeprefix("at "))
            self.assertLess(time.monotonic() - gone_at, PROMISED_SECONDS, scene)

    def test_a_killed_pe_ends_the_job_in_time(self):
        launcher, pes = self.start_idle(3)
        os.kill(pes[1], signal.SIGKILL)
        self.assertEqual(launcher.wait(PROMISED_SECONDS), 128 + signal.SIGKILL)
        self.assertIn("PE 1 was killed by SIGKILL", launcher.stderr.read())
        self.assertFalse(any(map(jobs.is_running, pes)))

    def test_a_pe_that_exits_ends_a_wait_for_a_variable(self):
        pattern = "PE 1 exited while PE 0 waits in shmem_long_wait_until for ivar == 1, and it is 0"
        self.assert_ends(jobs.tally_run(2), "exit_before_put", 1, pattern)

    def test_a_pe_that_never_joins_ends_the_job(self):
        script = ["sh", "-c", '[ "$TALLY_PE" = 1 ] || exec "$@"', "sh"]
        self.assert_ends([*jobs.tally_run(2), *script], "nothing", 1, "PE 1 exited while PE 0")

    def test_disagreements(self):
        for pes in [2, 10]:
            self.assert_disagreements_end_the_job(jobs.tally_run(pes))

    def test_a_deadlock_ends_the_job(self):
        self.assert_ends(
            jobs.tally_run(2),
            "deadlock",
            1,
            "PE 0 is waiting for PE 1 in shmem_barrier_all",
            "PE 1 is waiting in shmem_long_wait_until for ivar == 1",
        )

    def test_a_long_wait_is_reported_and_goes_on(self):
        report = ["PEs 0-1 are waiting for PE 2 in shmem_barrier_all", "PE 2 is running"]
        env = {"TALLY_WAIT_REPORT": "0.5"}
        self.assert_ends(jobs.tally_run(3), "slow", 0, "has waited 0.5 s", *report, env=env)
        self.assert_ends(jobs.tally_run(3, "--timeout", "2"), "idle", 1, "--timeout of 2", *report)

    def test_nothing_remains_however_the_launcher_ends(self):
        def supervisor_of(pe):
            return int(jobs.status_of(pe)["PPid"])

        for name, end in {
            "kill -9": lambda launcher, _: launcher.kill(),
            "kill": lambda launcher, _: launcher.terminate(),
            "kill -9 of the PEs' parent": lambda _, pe: os.kill(supervisor_of(pe), signal.SIGKILL),
        }.items():
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                env = os.environ | {"TMPDIR": folder}
                launcher, pes = self.start_idle(3, cwd=folder, env=env)
                processes = [*pes, supervisor_of(pes[0])]
                for process in processes:
                    self.assertEqual(named_files_written_by(process), [])
                end(launcher, pes[0])
                self.assertNotEqual(launcher.wait(30), 0)
                jobs.wait_until(lambda all=processes: not any(map(jobs.is_running, all)))
                self.assertEqual(os.listdir(folder), [])


def named_files_written_by(process):
    """Those that it has mapped to share. Other tests use /dev/shm, so a listing would not tell."""
    mappings = [line.split() for line in Path(f"/proc/{process}/maps").read_text().splitlines()]
    shared = [fields[5] for fields in mappings if fields[1] == "rw-s"]
    assert shared
    return [name for name in shared if not name.startswith("/memfd:")]


class Mistakes(Case):
    def test_each_names_the_call_and_the_argument(self):
        for scene, pattern in {
            "pe": "shmem_long_p: pe = 2 is out of range: the job has PEs 0 to 1",
            "negative_pe": "shmem_long_atomic_inc: pe = -1 is out of range",
            "stack": r"shmem_long_put: dest = 0x\w+ is not symmetric",
            "null": "shmem_getmem: source is a null pointer",
            "constant": r"shmem_long_p: dest = 0x\w+ is a constant",
            "overrun": rf"shmem_long_put: {8 << 40} bytes from dest = 0x\w+ run past the end",
            "negative_count": "shmem_long_put: nelems = .* as a signed number it is -1",
            "huge_count": f"shmem_long_put: nelems = {1 << 62} is more than memory holds$",
            "unaligned": r"shmem_long_atomic_inc: dest = 0x\w+ is not aligned to 8 bytes",
            "comparison": "shmem_long_wait_until: cmp = 99",
            "root": "shmem_long_broadcast: PE_root = 99 is out of range",
            "free": r"shmem_free: ptr = 0x\w+ is no block of the symmetric heap",
            "lock": "shmem_clear_lock: the lock is not set",
            "team": "shmem_team_sync: team is SHMEM_TEAM_INVALID",
            "context": "shmem_ctx_long_p: ctx was destroyed",
        }.items():
            self.assert_ends(jobs.tally_run(2), scene, 1, rf"\Atally: PE 1: {pattern}.*\n\Z")

    def test_calls_outside_init_and_finalize(self):
        for launch in [[], jobs.tally_run(2)]:
            self.assert_ends(launch, "before_init", 1, "shmem_long_p was called before shmem_init")
            self.assert_ends(launch, "after_finalize", 1, "quiet was called after shmem_finalize")

    def test_a_full_heap_gives_null_on_every_pe(self):
        done = self.assert_ends(jobs.tally_run(3, "--heap", "1M"), "full", 0)
        self.assertEqual(done.stdout, "null\n" * 3)
        self.assertRegex(done.stderr, r"\Atally: shmem_malloc returns null .*--heap.*\n\Z")
        done = self.assert_ends(jobs.tally_run(3, "--heap", "2M"), "full", 0)
        self.assertEqual(done.stdout, "memory\n" * 3)

    def test_bad_settings(self):
        for name in ["SHMEM_SYMMETRIC_SIZE", "TALLY_WAIT_REPORT"]:
            self.assert_ends([], "nothing", 1, f"{name} is 'much'", env={name: "much"})


class Memory(Case):
    def test_an_idle_pe_is_small_whatever_its_heap(self):
        _, pes = self.start_idle(4, "--heap", "1T")
        for process in pes:
            kilobytes = int(re.sub(r"\D", "", jobs.status_of(process)["VmHWM"]))
            self.assertLess(kilobytes * 1024, 10_000_000)


class Mpirun(Case):
    launch = staticmethod(lambda: jobs.mpirun(3))

    def test_a_pe_that_goes_ends_the_job(self):
        self.assert_ends(self.launch(), "crash", None, "rank 2.* signal 6")
        self.assert_ends(self.launch(), "status", 3)
        self.assert_ends(self.launch(), "exit", 1, "PE 2 exited")
        self.assert_ends(self.launch(), "global_exit", 7)
        self.assert_ends(self.launch(), "global_exit_0", 0)

    def test_mistakes(self):
        self.assert_disagreements_end_the_job(self.launch())
        self.assert_ends(self.launch(), "pe", 1, "PE 2: shmem_long_p: pe = 3 is out of range")

    def test_a_long_wait_is_reported(self):
        launch = [*self.launch(), "env", "TALLY_WAIT_REPORT=0.5"]
        self.assert_ends(launch, "slow", 0, "waiting for PE 2 in shmem_barrier_all")
        self.assert_ends(launch, "late_end", 0, "PE [01] has finished, and has waited 0.5 s")

    def test_a_long_wait_to_start_is_reported(self):
        script = 'if [ "$OMPI_COMM_WORLD_RANK" = 2 ]; then sleep 2; fi; exec "$@"'
        launch = [*self.launch(), "env", "TALLY_WAIT_REPORT=0.5", "sh", "-c", script, "sh"]
        self.assert_ends(launch, "nothing", 0, "waited 0.5 s for the job's others to start MPI")


class TwoHosts(Mpirun):
    launch = staticmethod(lambda: jobs.two_hosts(3))


if __name__ == "__main__":
    unittest.main(verbosity=2)
