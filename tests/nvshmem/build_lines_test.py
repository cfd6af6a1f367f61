"""The build lines of NVSHMEM's users. Usage: SCRIPT BUILD_DIRECTORY [TESTS...]

Without a GPU, each program must still build, start, and say that there is none.
"""

import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs

PARTS = Path(__file__).resolve().parent / "parts"
NVCC = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve()
PATHS = "-I $NVSHMEM_HOME/include -L $NVSHMEM_HOME/lib"
ARCH = "-arch=native" if jobs.info()["gpus"] else "-arch=sm_90"


class BuildLines(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(PARTS, self.folder, dirs_exist_ok=True)

    def shell(self, line):
        path = f"{jobs.COMPAT}/bin:{NVCC.parent}:{os.environ['PATH']}"
        env = {"NVSHMEM_HOME": str(jobs.COMPAT), "PATH": path, "CUDA": str(NVCC.parents[1])}
        return jobs.run(["sh", "-ec", line], env=env, cwd=self.folder)

    def assert_works(self, lines, start="nvshmrun -np 4 ./prog"):
        built = self.shell(lines)
        self.assertEqual((built.returncode, built.stderr), (0, ""), built)
        done = self.shell(start)
        if jobs.info()["gpus"]:
            self.assertEqual((done.returncode, done.stdout), (0, "3\n" * 4), done)
        else:
            self.assertNotIn("TALLY_TEST_REQUIRE_GPU", os.environ)
            self.assertRegex(done.stderr, "it needs a GPU|libcuda.so.1: cannot open")

    def test_one_file(self):
        for flags in ["-rdc=true", "-std=c++11 --use_fast_math --default-stream per-thread"]:
            self.assert_works(
                "cat kernels.cu host.cpp > prog.cpp\n"
                "sed -i '/weak/d' prog.cpp\n"
                f"nvcc -x cu {ARCH} {flags} {PATHS} -lnvshmem -lcuda -o prog prog.cpp"
            )

    def test_objects_of_two_compilers(self):
        self.assert_works(
            "g++ -Wall -Wextra -I $NVSHMEM_HOME/include -I $CUDA/include -c host.cpp\n"
            f"nvcc {ARCH} -rdc=true {PATHS} -c kernels.cu\n"
            f"nvcc {ARCH} {PATHS} host.o kernels.o -lnvshmem_host -lnvshmem_device -o prog"
        )

    def test_kernels_that_are_loaded_after_the_start(self):
        for flags in ["", "-rdc=true -std=c++20"]:
            self.assert_works(
                f"nvcc {ARCH} {flags} -shared -Xcompiler=-fPIC {PATHS} kernels.cu -lnvshmem -o k\n"
                f"nvcc {PATHS} host.cpp -lnvshmem -o prog",
                "nvshmrun -n 4 -ppn 4 ./prog ./k",
            )

    def test_nvshmem_s_cmake_package(self):
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.25)\n"
            "project(prog CXX CUDA)\n"
            "find_package(NVSHMEM REQUIRED)\n"
            "add_executable(prog host.cpp kernels.cu)\n"
            "target_link_libraries(prog nvshmem::nvshmem_host nvshmem::nvshmem_device)\n"
        )
        self.assert_works("cmake -DCMAKE_PREFIX_PATH=$NVSHMEM_HOME . && cmake --build .")


if __name__ == "__main__":
    unittest.main(verbosity=2)
