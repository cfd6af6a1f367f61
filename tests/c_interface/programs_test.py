"""C programs that use tally.h. Usage: programs_test.py BUILD_DIR [TESTS...]"""

import math
import random
import resource
import shutil
import signal
import struct
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from jobs import BUILD, SOURCE, TALLY, output_of, run

HERE = Path(__file__).resolve().parent
STRICT = [
    *("-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wcast-qual", "-Wundef"),
    *("-pedantic-errors", "-Werror"),
]


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def build(self, name, *flags, compiler="cc"):
        program = self.folder / "program"
        command = [TALLY, "cc", "-fopenmp", *flags, HERE / name, "-o", program]
        output_of(command, env={"TALLY_CC": compiler})
        return program

    def need(self, compiler):
        if not shutil.which(compiler):
            self.skipTest(f"no {compiler}")


class Example(Case):
    def test_it_prints_the_true_sums_as_its_page_shows(self):
        terms = [1 / i for i in range(1, 1_000_001)]
        bins = " ".join(f"{math.fsum(terms[first::3]):.17g}" for first in (2, 0, 1))
        expected = f"{math.fsum(terms):.17g}\n{bins}\n"
        for threads in "1", "3":
            printed = output_of([BUILD / "examples/c_sums"], env={"OMP_NUM_THREADS": threads})
            self.assertEqual(printed, expected)
        page = (SOURCE / "docs/c-interface.md").read_text()
        self.assertIn((SOURCE / "examples/c_sums.c").read_text(), page)
        self.assertIn(expected, page)


class Summing(Case):
    BINS = 5000

    def check(self, program, thread_counts, **variables):
        """Some bins span a few binades, some hundreds, and some are subnormal."""
        draw = random.Random(1)
        bins = [[] for _ in range(self.BINS)]
        for number, terms in enumerate(bins[:-600]):
            low, high = [(-5, 5), (-300, 300), (-1074, -1020)][number % 3]
            for _ in range(3000 if number < 3 else number % 9):
                terms.append(math.ldexp(draw.uniform(-1, 1), draw.randint(low, high)))
            terms += [-x for x in terms if abs(x) > 1]
        pairs = [(number, x) for number, terms in enumerate(bins) for x in terms]
        draw.shuffle(pairs)
        file = self.folder / "terms"
        file.write_bytes(b"".join(struct.pack("=qd", *pair) for pair in pairs))
        sums = [math.fsum(terms) for terms in [[x for _, x in pairs], *bins]]
        expected = [struct.pack(">d", x + 0.0).hex() for x in sums]
        for threads in thread_counts:
            command = [program, file, len(pairs), self.BINS]
            done = run(command, env={"OMP_NUM_THREADS": str(threads), **variables})
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            self.assertTrue(done.stdout.split() == expected, f"on {threads} threads")


class Threads(Summing):
    def test_any_number_of_threads_gives_the_true_sums(self):
        self.check(self.build("threads.c", "-std=c89", *STRICT), [1, 2, 3, 8])

    def test_fast_math_changes_nothing(self):
        self.check(self.build("threads.c", "-Ofast", "-march=native"), [1, 3])


class Races(Summing):
    def test_thread_sanitizer_finds_none(self):
        self.need("clang-19")
        archer = Path(output_of(["clang-19", "-print-resource-dir"]).strip(), "../../libarcher.so")
        runtime = Path(output_of(["clang-19", "-print-runtime-dir"]).strip()).parent
        if not archer.exists() or not any(runtime.glob("*/libclang_rt.tsan*")):
            self.skipTest("no Archer, or no ThreadSanitizer")
        program = self.build("threads.c", "-g", "-fsanitize=thread", compiler="clang-19")
        options = "ignore_noninstrumented_modules=1"
        self.check(program, [4], OMP_TOOL_LIBRARIES=str(archer), TSAN_OPTIONS=options)


class Languages(Case):
    def check(self, compiler):
        self.need(compiler)
        file = self.folder / "only.c"
        file.write_text("#include <tally.h>\n#include <tally.h>\n")
        for standard in "c89", "c99", "c11", "c++98", "c++20":
            cxx = "++" in standard
            more = ["-xc++", "-Wold-style-cast"] if cxx else ["-Wstrict-prototypes"]
            command = [TALLY, "cc", "-fsyntax-only", f"-std={standard}", *STRICT, *more, file]
            output_of(command, env={"TALLY_CC": compiler})

    def test_gcc(self):
        self.check("gcc")

    def test_clang(self):
        self.check("clang-19")


class Scenes(Case):
    def test_a_mistake_prints_one_line_and_aborts(self):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        program = self.build("scenes.c")
        for scene, start in {
            "one_past_the_end": "tally_bins_add: a term was added to bin 10 of 10",
            "many_past_the_end": "tally_bins_add: a term was added to bin 10 of 10",
            "negative_bin": "tally_bins_add: a term was added to bin -1 of 10",
            "negative_count": "tally_bins_create: the count -3 is negative",
            "negative_length": "tally_accumulator_add_array: the count -3 is negative",
            "null_output": "tally_bins_round_to: an array of 3 elements starts at a null",
            "too_many_bins": "tally_bins_open: out of memory",
            "too_many_pages": "tally_bins_add: out of memory",
        }.items():
            with self.subTest(scene):
                done = run([program, scene])
                self.assertEqual((done.returncode, done.stdout), (-signal.SIGABRT, ""))
                self.assertRegex(done.stderr, rf"\A{start}[^\n]*\n\Z")

    def test_memory_does_not_grow_with_the_terms(self):
        self.assertEqual(output_of([self.build("scenes.c"), "wide_terms"]), "0x1p-1000\n")


if __name__ == "__main__":
    unittest.main(verbosity=2)
