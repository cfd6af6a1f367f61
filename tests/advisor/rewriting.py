"""Rewrites programs, builds them for each target, and runs them."""

import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import support

CHOICES = {
    "omp": ["auto", "builtin", "atomic", "private"],
    "tally": ["auto"],
    "omp-gpu": ["auto", "builtin", "atomic"],
    "acc": ["auto", "builtin", "atomic"],
}
GPU_TARGETS = ("omp-gpu", "acc")
OFFLOAD = [
    "-foffload=nvptx-none",
    "-foffload-options=nvptx-none=-misa=sm_80",
    "-foffload-options=-lm",
    "-foffload-options=-latomic",
    "-no-pie",
]
ON_HOST = ["-fopenmp", "-foffload=disable"]
ARCHER = Path("/usr/lib/llvm-19/lib/libarcher.so")
NEEDS_GPU = "TALLY_TEST_REQUIRE_GPU" in os.environ


def compiler_for(target, is_cxx):
    gcc = ["g++", "-std=c++20"] if is_cxx else ["gcc"]
    return {
        "serial": gcc,
        "omp": [*gcc, *ON_HOST],
        "tally": [support.TALLY, "c++" if is_cxx else "cc", *ON_HOST],
        "omp-gpu": [*gcc, "-fopenmp", *OFFLOAD],
        "acc": [*gcc, "-fopenacc", *OFFLOAD],
        "races": [
            *(["clang++-19", "-std=c++20"] if is_cxx else ["clang-19"]),
            *["-fopenmp", "-fsanitize=thread", "-g", "-latomic"],
        ],
    }[target]


@functools.cache
def can_build(target):
    if target == "races" and not (ARCHER.exists() and shutil.which("clang-19")):
        return False
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.c").write_text("int main(void) {\n#pragma omp target\n;\n}\n")
        command = [*compiler_for(target, is_cxx=False), "probe.c"]
        return subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode == 0


class Case(support.Case):
    def parallelize(self, *arguments, **options):
        defaults = {"cwd": self.folder, "capture_output": True, "text": True, "timeout": 600}
        command = [support.TALLY, "parallelize", *map(str, arguments)]
        return subprocess.run(command, check=False, **defaults | options)

    def rewrite(self, *arguments):
        """A run that must succeed."""
        done = self.parallelize(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def require(self, target):
        if not can_build(target):
            self.assertFalse(NEEDS_GPU and target in GPU_TARGETS, "GCC cannot offload")
            self.skipTest(f"no compiler for {target}")

    def build(self, target, folder, *flags):
        """Builds all the sources in a folder, and returns the program."""
        sources = sorted([*folder.glob("*.c"), *folder.glob("*.cpp")])
        program = self.folder / f"{folder.name}-{target}"
        command = compiler_for(target, is_cxx=sources[0].suffix == ".cpp")
        done = subprocess.run(
            [*command, "-O2", *flags, *sources, "-lm", "-o", program],
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr[:4000])
        return program

    def output_of(self, program, *arguments, threads=3):
        """With TALLY_TEST_REQUIRE_GPU, a GPU version must have launched a kernel."""
        settings = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
        command = [program, *map(str, arguments)]
        on_gpu = NEEDS_GPU and program.name.endswith(GPU_TARGETS)
        if on_gpu:
            settings["GOMP_DEBUG"] = "1"
        if program.name.endswith("races"):
            settings["OMP_TOOL_LIBRARIES"] = str(ARCHER)
            settings["TSAN_OPTIONS"] = "ignore_noninstrumented_modules=1"
            # ThreadSanitizer cannot place its memory under some kernels' random addresses.
            if subprocess.run(["setarch", "-R", "true"], check=False).returncode == 0:
                command = ["setarch", "-R", *command]
        done = subprocess.run(
            command,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr[-4000:])
        if on_gpu:
            self.assertTrue(": launch" in done.stderr, "it ran on the host")
        return done.stdout
