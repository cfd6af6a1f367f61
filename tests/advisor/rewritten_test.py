"""Builds and runs what `parallelize` writes. The oracle is the serial program."""

import math
import os
import random
import re
import shutil
import subprocess

import kernels
import nests
import rewriting
import support

SERIAL = support.ROOT / "examples/serial"
SEED = int(os.environ.get("TALLY_TEST_SEED", "1"))
NESTS = int(os.environ.get("TALLY_TEST_NESTS", "100"))
PRACTICE = {"pi": 100000, "heat": 9, "transposed_spmv": 300, "hydro": 6, "pi_trials": 20000}


def refused_lines(done):
    return {int(line) for line in re.findall(r"^tally: [^: ]+:(\d+): ", done.stderr, re.MULTILINE)}


class Kernels(rewriting.Case):
    def assert_same_lines(self, printed, expected):
        for line, wanted in zip(printed.splitlines(), expected.splitlines(), strict=True):
            self.assertEqual(line, wanted)

    def check(self, name, text, target):
        self.require(target)
        source = self.write(f"serial/{name}", text)
        expected = self.output_of(self.build("serial", source.parent))
        family = {target, "gpu"} if target in rewriting.GPU_TARGETS else {target}
        marked = {
            number
            for number, line in enumerate(text.splitlines(), 1)
            if family & set(line.partition("// not:")[2].split())
        }
        for strategy in rewriting.CHOICES[target]:
            with self.subTest(strategy=strategy):
                done = self.rewrite(
                    f"serial/{name}",
                    "--target",
                    target,
                    "--strategy",
                    strategy,
                    "-o",
                    f"{strategy}/",
                )
                if strategy == "auto":
                    self.assertEqual(refused_lines(done), marked, done.stderr)
                program = self.build(target, self.folder / strategy)
                for threads in (1, 4):
                    self.assert_same_lines(self.output_of(program, threads=threads), expected)
                if target == "omp" and rewriting.can_build("races"):
                    checked = self.build("races", self.folder / strategy)
                    self.assert_same_lines(self.output_of(checked), expected)


class ThreadKernels(Kernels):
    def test_c_with_openmp(self):
        self.check("kernels.c", kernels.C, "omp")

    def test_c_with_exact_sums(self):
        self.check("kernels.c", kernels.C, "tally")

    def test_cxx_with_openmp(self):
        self.check("kernels.cpp", kernels.CXX, "omp")

    def test_cxx_with_exact_sums(self):
        self.check("kernels.cpp", kernels.CXX, "tally")


class GpuKernels(Kernels):
    def test_c_with_openmp(self):
        self.check("kernels.c", kernels.C, "omp-gpu")

    def test_c_with_openacc(self):
        self.check("kernels.c", kernels.C, "acc")

    def test_cxx_with_openmp(self):
        self.check("kernels.cpp", kernels.CXX, "omp-gpu")

    def test_cxx_with_openacc(self):
        self.check("kernels.cpp", kernels.CXX, "acc")


class Practice(rewriting.Case):
    def sources_of(self, name):
        if (SERIAL / name).is_dir():
            shutil.copytree(SERIAL / name, self.folder / name)
        else:
            self.write(f"{name}/{name}.c", (SERIAL / f"{name}.c").read_bytes())
        return sorted((self.folder / name).glob("*.c"))

    def check(self, target):
        self.require(target)
        for name, size in PRACTICE.items():
            sources = self.sources_of(name)
            serial = self.build("serial", self.folder / name)
            for strategy in rewriting.CHOICES[target]:
                with self.subTest(program=name, strategy=strategy):
                    folder = self.folder / f"{name}-{strategy}"
                    done = self.rewrite(
                        *sources, "--target", target, "--strategy", strategy, "-o", f"{folder}/"
                    )
                    if strategy == "auto" or target == "omp":
                        self.assertEqual(done.stderr, "")
                    program = self.build(target, folder, "-Wall", "-Wextra", "-Wshadow", "-Werror")
                    self.assertTrue(self.output_of(program, size))
                    self.verify(f"{serial} {size}", f"{program} {size}")

    def verify(self, serial, parallel):
        command = [support.TALLY, "verify", serial, parallel, "--threads", "1,3", "--repeat", "1"]
        settings = os.environ | {"OMP_WAIT_POLICY": "passive"}
        done = subprocess.run(command, env=settings, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


class ThreadPractice(Practice):
    def test_openmp(self):
        self.check("omp")

    def test_exact_sums(self):
        self.check("tally")

    def test_exact_sums_print_the_same_digits_on_any_number_of_threads(self):
        for name, size in PRACTICE.items():
            with self.subTest(program=name):
                self.rewrite(*self.sources_of(name), "--target", "tally", "-o", f"{name}-exact/")
                program = self.build("tally", self.folder / f"{name}-exact")
                outputs = {self.output_of(program, size, threads=count) for count in (1, 2, 5)}
                self.assertEqual(len(outputs), 1, outputs)

    def test_exact_sums_are_the_true_sums(self):
        text = """#include <stdio.h>
int main(void) {
  double sum = 1e16, bins[2] = {0.1, 0.2};
  for (int i = 1; i < 5000; i++) sum += 1.0 / i;
  for (int i = 1; i < 5000; i++) bins[i % 2] -= 1.0 / i;
  printf("%a %a %a", sum, bins[0], bins[1]);
}
"""
        terms = [1 / i for i in range(1, 5000)]
        expected = [
            math.fsum([1e16, *terms]),
            -math.fsum([-0.1, *terms[1::2]]),
            -math.fsum([-0.2, *terms[0::2]]),
        ]
        for suffix in ("c", "cpp"):
            with self.subTest(language=suffix):
                self.write(f"sums.{suffix}", text)
                self.rewrite(f"sums.{suffix}", "--target", "tally", "-o", f"{suffix}/")
                printed = self.output_of(self.build("tally", self.folder / suffix))
                self.assertEqual(list(map(float.fromhex, printed.split())), expected)


class GpuPractice(Practice):
    def test_openmp(self):
        self.check("omp-gpu")

    def test_openacc(self):
        self.check("acc")


class LongTrials(Practice):
    def test_ten_trials_of_1e10_steps(self):
        if not rewriting.NEEDS_GPU:
            self.skipTest("it needs a GPU: set TALLY_TEST_REQUIRE_GPU")
        steps = 10**10
        main = self.sources_of("pi_trials")[1]
        for target in rewriting.GPU_TARGETS:
            with self.subTest(target=target):
                self.rewrite(main, "--target", target, "-o", f"{target}/")
                printed = self.output_of(self.build(target, self.folder / target), steps)
                results = [float(value) for value in re.findall(r"3\.\d+", printed)]
                self.assertEqual(len(results), 10, printed)
                for trial, result in enumerate(results):
                    # Euler and Maclaurin: the error is (shift - 1/2) (f(1) - f(0)) / steps.
                    shift = (trial + 0.5) / 10
                    self.assertAlmostEqual(result, math.pi + (1 - 2 * shift) / steps, delta=1e-12)


DRIVER = """
int printf(const char *, ...);
static void check(int number, double (*nest)(int, int), int n, int m) {
  double *all[] = {a, b, grid[150]};
  int sizes[] = {2000, 2000, 40000};
  for (int k = 0; k < 3; k++) for (int e = 0; e < sizes[k]; e++) all[k][e] = 1 + (e + k) %% 5 / 8.0;
  printf("%%d %%a", number, nest(n, m));
  for (int k = 0; k < 3; k++) for (int e = 0; e < sizes[k]; e++)
    if (all[k][e] != 1 + (e + k) %% 5 / 8.0) printf(" %%d:%%d %%a", k, e, all[k][e]);
  printf("\\n");
}
int main(void) {
  for (int e = 0; e < 400; e++) data[e] = e * e %% 7 %% 4;
  double (*all[])(int, int) = {%s};
  for (int k = 0; k < sizeof all / sizeof *all; k++) {
    check(k, all[k], 0, 2), check(k, all[k], 3, 0), check(k, all[k], 5, 3), check(k, all[k], 4, 6);
  }
}
"""


def values_of(line):
    """By place. One that a run leaves as it was, to within rounding, is left out."""
    number, result, *rest = line.split()
    values = {"result": result} | dict(zip(rest[::2], rest[1::2], strict=True))
    return int(number), {place: float.fromhex(value) for place, value in values.items()}


def first_value(place):
    array, element = map(int, place.split(":"))
    return 1 + (element + array) % 5 / 8


class RandomNests(rewriting.Case):
    """Each `yes` loop is rewritten, run on threads, and checked for races."""

    def setUp(self):
        super().setUp()
        generator = nests.Generator(random.Random(SEED))
        self.nests = [generator.nest(f"nest_{number}") for number in range(NESTS)]
        names = ", ".join(nest.name for nest in self.nests)
        self.write("serial/nests.c", nests.PRELUDE + "".join(map(str, self.nests)) + DRIVER % names)
        self.expected = self.output_of(self.build("serial", self.folder / "serial", "-O0"))
        self.loops = [
            loop
            for loop in self.advise("serial/nests.c", "--", "-w")["loops"]
            if loop["parallel"] == "yes" and loop["function"].startswith("nest_")
        ]

    def assert_same_values(self, printed):
        for line, wanted in zip(printed.splitlines(), self.expected.splitlines(), strict=True):
            (number, found), (_, values) = values_of(line), values_of(wanted)
            for place in found | values:
                a, b = (v[place] if place in v else first_value(place) for v in (found, values))
                same = math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) or str(a) == str(b)
                self.assertTrue(same, f"{place} is {a}, not {b}, after\n{self.nests[number]}")

    def check(self, target, strategy, depths, *builds):
        """Returns the share of the loops that were rewritten."""
        chosen = refused = 0
        for depth in depths:
            lines = {loop["line"] for loop in self.loops if loop["depth"] == depth}
            folder = self.folder / f"{target}-{strategy}-{depth}"
            options = ["--target", target, "--strategy", strategy, "-o", f"{folder}/", "--", "-w"]
            done = self.parallelize(*(f"serial/nests.c:{line}" for line in lines), *options)
            chosen, refused = chosen + len(lines), refused + len(refused_lines(done))
            if done.returncode != 0:
                lines -= refused_lines(done)
                self.rewrite(*(f"serial/nests.c:{line}" for line in lines), *options)
            for build in builds:
                with self.subTest(strategy=strategy, depth=depth, build=build, seed=SEED):
                    self.assert_same_values(self.output_of(self.build(build, folder, "-O0", "-w")))
        return 1 - refused / chosen


class ThreadNests(RandomNests):
    def test_every_yes_runs_without_a_race(self):
        self.require("races")
        self.assertEqual(self.check("omp", "auto", (1, 2, 3), "races"), 1)

    def test_every_strategy(self):
        for strategy in rewriting.CHOICES["omp"]:
            self.assertGreater(self.check("omp", strategy, (1, 2), "omp"), 0.7, strategy)
        self.assertGreater(self.check("tally", "auto", (1, 2), "tally"), 0.7)


class GpuNests(RandomNests):
    def test_both_targets(self):
        for target in rewriting.GPU_TARGETS:
            self.require(target)
            self.assertGreater(self.check(target, "auto", (1, 2), target), 0.7, target)


if __name__ == "__main__":
    support.main()
