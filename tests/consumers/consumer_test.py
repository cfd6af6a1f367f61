"""Builds users' programs outside the checkout. Usage: consumer_test.py BUILD_DIR [TESTS...]"""

import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from jobs import BUILD, SOURCE, info, mpirun

FIRST_SUM = "0.1\n18.997896413853898\n"


class Consumer(unittest.TestCase):
    """Each test gets an installed tally that has since been moved."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name)
        shutil.copytree(SOURCE / "examples", self.home, dirs_exist_ok=True)
        shutil.copytree(SOURCE / "tests/consumers/project", self.home, dirs_exist_ok=True)
        self.output("cmake", "--install", BUILD, "--prefix", self.home / "first")
        self.prefix = (self.home / "first").rename(self.home / "moved")
        self.tally = self.prefix / "bin/tally"
        self.has_cuda = json.loads(self.output(self.tally, "info", "--json"))["cuda"] is not None

    def attempt(self, *command, **variables):
        return subprocess.run(
            command,
            cwd=self.home,
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
            timeout=800,
            check=False,
        )

    def output(self, *command, **variables):
        done = self.attempt(*command, **variables)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}\n{done.stderr}")
        return done.stdout

    def write(self, name, code):
        (self.home / name).write_text(f"#include <tally/tally.hpp>\nusing namespace tally;\n{code}")
        return name

    def flags(self, module):
        folder = str(next(self.prefix.rglob("pkgconfig")))
        return shlex.split(
            self.output("pkg-config", "--cflags", "--libs", module, PKG_CONFIG_PATH=folder)
        )

    def require_cuda(self):
        if not self.has_cuda:
            self.skipTest("this build has no CUDA")

    def assert_unfused(self, program):
        self.assertEqual(set(self.output(self.home / program).split()), {"0"})


class CMakeProject(Consumer):
    def configure(self, out, *settings):
        cuda = f"-DWITH_CUDA={self.has_cuda}"
        self.output("cmake", "-S.", "-B", out, "-GNinja", cuda, *settings)

    def check(self, out, *settings):
        self.configure(out, "-DCMAKE_BUILD_TYPE=Release", *settings)
        self.output("cmake", "--build", out)
        self.assert_unfused(out / "strict")
        # These terms are the compiler's, but they are the same on every vector unit.
        self.assertEqual(len(set(self.output(out / "loose").split())), 1)
        if self.has_cuda:
            self.assert_unfused(out / "with_cuda")
        self.assertEqual(self.output(self.tally, "run", "-np", "3", out / "pes"), "3\n")


class FindPackage(CMakeProject):
    def test_it(self):
        out = self.home / "out"
        self.check(out, f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DCMAKE_CUDA_ARCHITECTURES=75")
        if info()["mpi"]:
            self.assertEqual(self.output(*mpirun("2"), out / "pes"), "2\n")


class FetchContent(CMakeProject):
    def test_it_without_mpi(self):
        # Beside this build, and with its settings, the library's files compile with the same
        # commands. So ccache has them, where compiling them again would take minutes.
        out = Path(self.enterContext(tempfile.TemporaryDirectory(dir=BUILD.parent)))
        cache = (BUILD / "CMakeCache.txt").read_text()
        same = re.findall("^(?:CMAKE_CUDA_ARCHITECTURES|TALLY_WARNINGS_AS_ERRORS):.*", cache, re.M)
        self.check(
            out,
            f"-DTALLY_SOURCE={SOURCE}",
            "-DTALLY_MPI=OFF",
            f"-DCMAKE_PROJECT_tally_INCLUDE={SOURCE}/cmake/ccache.cmake",
            *(f"-D{setting}" for setting in same),
        )
        # With no mpirun at hand, its variable stands for it.
        launch = mpirun("2") if info()["mpi"] else ["env", "OMPI_COMM_WORLD_SIZE=2"]
        done = self.attempt(*launch, out / "pes")
        self.assertEqual((done.returncode, done.stdout), (1, ""), done)
        self.assertRegex(done.stderr, "an MPI launcher started .* built without MPI.*tally run")

        self.assert_only_tally_is_optimized_with_no_build_type(out)

    def assert_only_tally_is_optimized_with_no_build_type(self, out):
        self.configure(out, "-DCMAKE_BUILD_TYPE=", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        entries = json.loads((out / "compile_commands.json").read_text())
        commands = [entry["command"] for entry in entries]
        found = {("tally_library" in command, " -O3 " in command) for command in commands}
        self.assertEqual(found, {(True, True), (False, False)})


class Commands(Consumer):
    def test_pkg_config(self):
        self.output("c++", "-std=c++20", "-O2", "terms.cpp", *self.flags("tally"))
        self.assert_unfused("a.out")

    def test_tally_cxx_compiles_and_links_in_steps(self):
        self.output(self.tally, "c++", "-Wall", "-Wextra", "-Werror", "-c", "terms.cpp")
        self.output(self.tally, "c++", "terms.o")
        self.assert_unfused("a.out")

    def test_tally_cxx_works_from_the_build_tree(self):
        self.output(BUILD / "bin/tally", "c++", "terms.cpp")
        self.assert_unfused("a.out")

    def test_tally_cc(self):
        (self.home / "a b.c").write_text("int main(void) { int new = 0; return new; }")
        self.output(self.tally, "cc", "a b.c")
        self.assertEqual(self.output("./a.out"), "")
        self.assertRegex(self.output(self.tally, "cc", "--show", "a b.c"), "^cc .*'a b.c'.*-ltally")

    def test_tally_cc_finds_the_c_interface(self):
        self.output(self.tally, "cc", "-fopenmp", "c_sums.c")
        self.assertEqual(self.output("./a.out"), self.output(BUILD / "examples/c_sums"))

    def test_each_public_header_stands_alone(self):
        public = self.prefix / "include/tally"
        for header in [*public.glob("*.hpp"), *public.glob("reduce/*.hpp")]:
            if header.name != "mpi.hpp":
                self.output(self.tally, "c++", "-fsyntax-only", "-xc++", header)
        if info()["mpi"]:
            header = public / "mpi.hpp"
            self.output(self.tally, "c++", "-fsyntax-only", "-xc++", header, TALLY_CXX="mpicxx")

    def test_a_gpu_lambda_is_a_readable_error_without_nvcc(self):
        self.write("a.cpp", "long f() { return sum(gpu{}, 9, [](index_t i) { return i; }); }")
        errors = re.findall("error: .*", self.attempt(self.tally, "c++", "-c", "a.cpp").stderr)
        self.assertEqual(len(errors), 1, errors)
        self.assertIn("needs nvcc", errors[0])

    def test_mistakes_that_would_round_a_term_are_readable_errors(self):
        for code, advice in [
            ("auto p = product(index_t{3}, 0.5);", "convert it"),
            ("auto p = product(-1L, 1UL);", "convert it"),
            ("auto a = accumulator<float>{} += 0.1;", "convert it"),
            ("auto s = sum(cpu{}, 9, [](index_t, double&) {});", "return the term"),
        ]:
            done = self.attempt(self.tally, "c++", "-c", self.write("a.cpp", code))
            self.assertRegex(done.stderr, f"static assertion.*{advice}")

    def test_arrays_of_the_wrong_type_are_readable_errors(self):
        for call, advice in [
            ("scatter_add(cpu{}, x, i, f)", "the type that tally::sum returns"),
            ("segmented_sum(cpu{}, x, f, x)", "32- or 64-bit integers"),
            ("scatter_plan().add([](index_t) { return 1.0; }, x, x)", "as many arrays"),
            ("scatter_add(cpu{}, x, i, std::vector<double>(2))", "temporary"),
            ("bins<double>().view().add(-0.5, 1.0)", "integer"),
        ]:
            code = f"void g(span<double> x, span<float> f, span<int> i) {{ {call}; }}"
            done = self.attempt(self.tally, "c++", "-c", self.write("a.cpp", code))
            self.assertRegex(done.stderr, f"static assertion.*{advice}")

    def test_the_readme_shows_the_first_example_and_its_output(self):
        readme = (SOURCE / "README.md").read_text()
        self.assertIn((self.home / "first_sum.cpp").read_text(), readme)
        self.assertIn(FIRST_SUM, readme)


class Nvcc(Consumer):
    def setUp(self):
        super().setUp()
        self.require_cuda()

    def test_pkg_config(self):
        nvcc = shlex.split(self.output(self.tally, "c++", "--cuda", "--show"))[0]
        self.output(nvcc, "-x", "cu", "terms.cpp", *self.flags("tally-nvcc"))
        self.assert_unfused("a.out")
        self.output(nvcc, "first_sum.cpp", *self.flags("tally-nvcc"))  # as plain C++
        self.assertEqual(self.output("./a.out"), FIRST_SUM)

    def test_tally_cxx_takes_nvcc_for_cu_files(self):
        shutil.copy(self.home / "first_sum.cpp", self.home / "first_sum.cu")
        self.output(self.tally, "c++", "-Wall", "-fopenmp", "first_sum.cu")
        self.assertEqual(self.output("./a.out"), FIRST_SUM)

    def test_an_integrand_in_another_file(self):
        files = ["two_files/main.cpp", "two_files/integrand.cpp"]
        self.output(self.tally, "c++", "-x", "cu", "-rdc=true", *files)
        self.assertEqual(self.output("./a.out"), "3.141592653589794\n")

    def test_a_host_function_in_a_gpu_lambda_is_an_error(self):
        for call in ["on_host()", "on_both()", "in_constexpr(1)"]:
            code = f"""int on_host();
                TALLY_FUNCTION inline int on_both() {{ return on_host(); }}
                constexpr int in_constexpr(int x) {{ return x ? on_host() : 0; }}
                long f() {{
                  return sum(gpu{{}}, 9, TALLY_LAMBDA((index_t) {{ return {call}; }})); }}"""
            done = self.attempt(self.tally, "c++", "-c", self.write("a.cu", code))
            self.assertRegex(done.stderr, "error.*calling a (constexpr )?__host__ function")

    def test_what_a_gpu_cannot_call_is_a_readable_error(self):
        for term, advice in [("[] __device__(index_t) { return 1.5; }", "-> "), ("g", "wrap")]:
            code = f"double g(index_t); double f() {{ return sum(gpu{{}}, 9, {term}); }}"
            done = self.attempt(self.tally, "c++", "-c", self.write("a.cu", code))
            self.assertRegex(done.stderr, f"static assertion.*{advice}")

    def test_objects_from_both_compilers_keep_their_own_templates(self):
        code = """struct one { TALLY_FUNCTION int operator()(index_t) const { return 1; } };
            bool %s() {
              try { return sum(tally::any(gpu{.device = 99}), 1, one{}) == 0; }
              catch (const exception& e) { return std::string(e.what()).starts_with("no GPU"); }
            }"""
        main = "bool host(); int main() { return cuda() && !host() ? 0 : 1; }"
        self.output(self.tally, "c++", "-O0", "-c", self.write("host.cpp", code % "host"))
        self.output(self.tally, "c++", "-O0", "-c", self.write("cuda.cu", code % "cuda" + main))
        for objects in [("host.o", "cuda.o"), ("cuda.o", "host.o")]:
            self.output(self.tally, "c++", "--cuda", *objects)
            self.assertEqual(self.output("./a.out"), "")


@unittest.skipUnless(platform.machine() == "x86_64", "it looks for x86 instructions")
class VectorCode(Consumer):
    """With no -march, a user's lambda still becomes AVX2 and AVX-512 code."""

    BODIES = (
        ("TALLY_LAMBDA((index_t i) { return 4 / (w + double(i)); })", "vdivpd"),
        (
            "TALLY_LAMBDA((index_t i) { return double(i) < w ? w : std::sqrt(double(i)); })",
            "vsqrtpd",
        ),
        ("with_rng(1, TALLY_LAMBDA((index_t, rng& r) { return w * r.normal(); }))", "vsqrtpd"),
    )

    def check(self, name, **variables):
        for body, instruction in self.BODIES:
            code = f"#include <cmath>\ndouble f(double w) {{ return sum(cpu{{}}, 9999, {body}); }}"
            self.output(self.tally, "c++", "-c", "-o", "a.o", self.write(name, code), **variables)
            listing = self.output("objdump", "--disassemble", "a.o")
            for register in ["ymm", "zmm"]:
                self.assertTrue(
                    re.search(f"{instruction} .*%{register}", listing), (body, register)
                )


class Gcc(VectorCode):
    def test_it(self):
        self.check("a.cpp", TALLY_CXX="g++")


class Clang(VectorCode):
    def test_it(self):
        clang = shutil.which("clang++-19")
        if not clang:
            self.skipTest("no clang++-19")
        self.check("a.cpp", TALLY_CXX=clang)
        self.output(self.tally, "c++", "-Wall", "-Werror", "first_sum.cpp", TALLY_CXX=clang)
        self.assertEqual(self.output("./a.out", CUDA_VISIBLE_DEVICES=""), FIRST_SUM)
        self.output(self.tally, "c++", "terms.cpp", TALLY_CXX=clang)
        self.assert_unfused("a.out")


class NvccHost(VectorCode):
    def test_it(self):
        self.require_cuda()
        self.check("a.cu")


if __name__ == "__main__":
    unittest.main(verbosity=2)
