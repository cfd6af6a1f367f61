"""Intel SHMEM programs. Usage: ishmem_test.py BUILD_DIRECTORY [TESTS...]

The Sycl tests need DPC++: the one that scripts/install-sycl.sh installs, or an icpx on the path.
"""

import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs

HERE = Path(__file__).resolve().parent
ISHMRUN = jobs.COMPAT / "bin/ishmrun"


def build_with_cmake(case, source, *options):
    folder = Path(case.enterContext(tempfile.TemporaryDirectory()))
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\n"
        "project(program CXX)\n"
        "find_package(ISHMEM REQUIRED)\n"
        f'add_executable(program "{source}")\n'
        "target_link_libraries(program ISHMEM::ISHMEM)\n"
    )
    jobs.output_of(["cmake", f"-DCMAKE_PREFIX_PATH={jobs.COMPAT}", *options, "."], cwd=folder)
    jobs.output_of(["cmake", "--build", folder])
    return folder / "program"


class Checks:
    """For a class that has `calls`, `scenes` and `count`."""

    def assert_passes(self, launch, pes):
        output = jobs.output_of([*launch, self.calls])
        self.assertEqual(output, f"{self.count} checks passed\n" * pes)

    def assert_ends(self, scene, status, pattern, seconds=60, **env):
        with self.subTest(scene):
            done = jobs.run([ISHMRUN, "-np", 2, "--timeout", seconds, self.scenes, scene], env=env)
            self.assertEqual(done.returncode, status, done)
            self.assertRegex(done.stderr, pattern)

    def test_calls(self):
        for pes in [1, 2, 3]:
            self.assert_passes([ISHMRUN, "-np", pes], pes)

    def test_calls_between_machines_with_ishmrun_as_a_wrapper(self):
        self.assert_passes([*jobs.mpirun(3, *jobs.APART), ISHMRUN], 3)

    def test_mistakes(self):
        for scene, pattern in {
            "early": "ishmem_my_pe was called before ishmem_init",
            "late": "ishmem_int_p was called after ishmem_finalize",
            "pe": "PE 1: ishmem_int_p: pe = 2 is out of range: the job has PEs 0 to 1",
            "address": r"PE 1: ishmem_int_put: dest = 0x\w+ is not in the symmetric heap",
            "team": "ishmem_team_sync: team = 9 was destroyed, or never created",
            "exit": "PE 0 exited while PE 1 waits in ishmem_int_wait_until",
            "device": "the SYCL device 'Card' cannot reach the symmetric heap",
        }.items():
            self.assert_ends(scene, 1, pattern)
        self.assert_ends("openshmem", 0, "^$")
        message = "ishmem_malloc returns null for 2097152 bytes: .* or ISHMEM_SYMMETRIC_SIZE"
        self.assert_ends("full", 0, message, ISHMEM_SYMMETRIC_SIZE="1M")


class Host(Checks, unittest.TestCase):
    calls = jobs.BUILD / "tests/ishmem_calls"
    scenes = jobs.BUILD / "tests/ishmem_scenes"
    count = 11


class CmakePackage(unittest.TestCase):
    def test_a_program_with_no_kernels(self):
        program = build_with_cmake(self, HERE / "calls.cpp")
        output = jobs.output_of([ISHMRUN, "-np", 2, program])
        self.assertEqual(output, f"{Host.count} checks passed\n" * 2)


class Sycl(Checks, unittest.TestCase):
    count = 2 * Host.count + 4

    @classmethod
    def setUpClass(cls):
        found = shutil.which("icpx", path=f"{jobs.SOURCE}/build/sycl/bin:{os.environ['PATH']}")
        if found is None:
            raise unittest.SkipTest("no DPC++: `make test-sycl` installs it")
        cls.icpx = Path(found).resolve()
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.calls = cls.build(HERE / "calls.cpp", jobs.COMPAT / "lib/libishmem.a", "-lpthread")
        cls.scenes = cls.build(HERE / "scenes.cpp", f"-L{jobs.COMPAT}/lib", "-lishmem", "-O0")

    @classmethod
    def build(cls, source, *more):
        flags = [
            "-fsycl",
            "-std=gnu++1z",
            "-Wall",
            "-Wextra",
            "-Werror",
            f"-I{jobs.COMPAT}/include",
        ]
        runtime = f"-Wl,-rpath,{cls.icpx.parents[1]}/lib"
        program = cls.folder / source.stem
        jobs.output_of([cls.icpx, *flags, source, *more, runtime, "-o", program])
        return program

    def test_a_kernel_that_polls_for_a_pe_that_has_gone(self):
        notice = "PE 0 has exited without finalizing"
        self.assert_ends("polled", 1, notice, seconds=15, TALLY_WAIT_REPORT="1")

    def test_no_device(self):
        self.assert_ends("none", 1, "SYCL finds no device", ONEAPI_DEVICE_SELECTOR="!*:*")

    def test_the_ring_example_through_cmake(self):
        ring = build_with_cmake(
            self,
            jobs.SOURCE / "examples/ishmem/ring.cpp",
            f"-DCMAKE_CXX_COMPILER={self.icpx}",
            f"-DCMAKE_BUILD_RPATH={self.icpx.parents[1]}/lib",
        )
        for pes in range(1, 5):
            lines = [f"PE {pe} has 100 of 100 right, from PE {(pe - 1) % pes}" for pe in range(pes)]
            output = jobs.output_of([ISHMRUN, "-np", pes, ring])
            self.assertEqual(sorted(output.splitlines()), lines)


if __name__ == "__main__":
    unittest.main(verbosity=2)
