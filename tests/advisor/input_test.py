"""Files, flags and compilation databases, as users have them, and the command's options."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess

import support

# Each element is written once, the sum is a reduction, and each step needs the one before.
LOOPS = """/* Three loops. */
#define TWICE(x) \\
    (2 * (x))
double three(double *a, int n) {
    double s = 0;
    for (int i = 0; i < n; i++) a[i] = TWICE(i); // a comment
    for (int i = 0; i < n; i++) s += a[i];
    for (int i = 1; i < n; i++) a[i] = a[i - 1] * 2;
    return s;
}
"""
VERDICTS = [(6, "yes"), (7, "yes"), (8, "no")]

# The verdict shows the flags: it is yes if LAG is 0, and no if LAG is 1.
LAGGED = "void lagged(double *a, int n) { for (int i = 1; i < n; i++) a[i] = a[i - LAG] * 2; }\n"


class Input(support.Case):
    def verdicts(self, *arguments, **options):
        loops = self.advise(*arguments, **options)["loops"]
        return [(loop["line"], loop["parallel"]) for loop in loops]

    def assert_lag(self, lag, *arguments, **options):
        verdicts = [verdict for _, verdict in self.verdicts(*arguments, **options)]
        self.assertEqual(verdicts, ["no" if lag else "yes"])

    def assert_does_not_parse(self, done, message):
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertRegex(done.stderr, message)
        self.assertRegex(done.stderr, r"\ntally: Clang cannot parse [^\n]+\n\Z")

    def database(self, commands, name="build/compile_commands.json"):
        """Writes a database, from each file's path in build/ to its command."""
        (self.folder / "build").mkdir(exist_ok=True)
        entries = [
            {
                "directory": str(self.folder / "build"),
                "file": file,
                "command" if isinstance(command, str) else "arguments": command,
            }
            for file, command in commands.items()
        ]
        return self.write(name, json.dumps(entries))

    def listing(self):
        return sorted(self.folder.rglob("*"))


class Files(Input):
    def test_spellings_of_one_file_give_the_same_advice(self):
        def advice(name, text):
            self.write(name, text)
            loops = self.advise(name)["loops"]
            self.assertEqual({loop["file"] for loop in loops}, {name})
            self.assertEqual([(loop["line"], loop["parallel"]) for loop in loops], VERDICTS)
            return [[(v["name"], v["pattern"]) for v in loop["variables"]] for loop in loops]

        plain = advice("plain.c", LOOPS)
        latin = LOOPS.replace("Three", "Tr\xe8s \xb5").replace("comment", "caf\xe9")
        for name, text in {
            "crlf.c": LOOPS.replace("\n", "\r\n"),
            "cr.c": LOOPS.replace("\n", "\r"),
            "mark.c": "\ufeff" + LOOPS,
            "tabs.c": LOOPS.replace("    ", "\t"),
            "latin.c": latin.encode("latin-1"),
            "unended.c": LOOPS.rstrip(),
            "my folder/my file.c": LOOPS,
            "\u00e9t\u00e9, 'x' [1].c": LOOPS,
            "@at.c": LOOPS,
            "all at once.cpp": b"\xef\xbb\xbf" + latin.replace("\n", "\r\n").encode("latin-1"),
        }.items():
            with self.subTest(name):
                self.assertEqual(advice(name, text), plain)

    def test_a_file_counts_once_by_any_name(self):
        path = self.write("a.c", LOOPS)
        (self.folder / "link.c").symlink_to("a.c")
        self.assertEqual(self.verdicts("a.c", "./a.c", path, "link.c"), VERDICTS)

    def test_an_empty_file_has_no_loops(self):
        self.assertEqual(self.verdicts(self.write("empty.c", "")), [])

    def test_what_is_not_source_is_refused(self):
        self.write("good.c", LOOPS)
        (self.folder / "src").mkdir()
        os.mkfifo(self.folder / "pipe.c")
        for name, text, cause in [
            ("absent.c", None, "No such file"),
            ("two\nlines.c", None, "No such file"),
            ("src", None, "is a folder"),
            ("pipe.c", None, "is a pipe"),
            ("a.out", b"\x7fELF\2\1\1\0\0", "binary"),
            ("wide.c", LOOPS.encode("utf-16"), "UTF-16"),
            ("unmarked.c", LOOPS.encode("utf-16-be"), "UTF-16"),
            ("heat.f90", "end\n", "is Fortran"),
            ("kernel.cu", "__global__ void k() {}\n", "is CUDA"),
            ("notes.txt", LOOPS, "-x c"),
        ]:
            with self.subTest(name):
                if text is not None:
                    self.write(name, text)
                self.assert_fails(self.run("good.c", name), 2, cause)

    def test_a_header_is_in_the_language_that_parses(self):
        self.write("main.c", "")
        self.write(
            "c.h", "#pragma once\n" + LAGGED.replace("*a", "*restrict a").replace("LAG", "1")
        )
        self.write("cxx.h", "namespace n {\n" + LAGGED.replace("LAG", "0") + "}\n")
        for beside in [], ["main.c"]:
            self.assert_lag(1, "c.h", *beside)
            self.assert_lag(0, "cxx.h", *beside)

    def test_a_broken_header_has_the_errors_of_its_own_language(self):
        self.write("main.c", "")
        self.write("c.h", "void f(int *restrict a);\nint x = ;\n")
        self.write("cxx.h", "namespace n {}\nint x = ;\n")
        for arguments in ["c.h"], ["cxx.h", "main.c"]:
            self.assert_does_not_parse(self.run(*arguments), r"\A\w+\.h:2:9: error: ")

    def test_old_c_parses(self):
        old = """static count;
            void take(void (*f)(int));
            void other(char *text) { return 1; }
            fill(a, n) double *a; {
              int i, address = a;
              float *narrow = a;
              take(other);
              undeclared();
              for (i = 0; i < n; i++) a[i] = i;
              return;
            }
            """
        done = self.run(self.write("old.c", old), "--json", "--", "-Wall", "-Werror")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        for name in "old.c", "OLD.C":
            self.assertEqual(self.verdicts(self.write(name, old)), [(9, "yes")])

    def test_a_sum_of_many_terms_does_not_overflow_the_stack(self):
        terms = " + x" * 30_000
        self.write("long.c", f"{LAGGED}double sum(double x) {{ return x{terms}; }}\n")
        self.assert_lag(0, "long.c", "--", "-DLAG=0")


class Errors(Input):
    def test_a_missing_header_gives_no_verdict(self):
        self.write("my file.c", '#include "absent.h"\n' + LOOPS)
        for form in [], ["--json"], ["--sarif"], ["--html", "page.html"]:
            self.assert_does_not_parse(
                self.run("my file.c", *form),
                r"\Amy file\.c:1:10: fatal error: 'absent\.h' file not found",
            )
        self.assertEqual(self.listing(), [self.folder / "my file.c"])

    def test_each_broken_file_is_reported_and_none_advised(self):
        self.write("good.c", LOOPS)
        self.write("first.c", "int f(void) { return 1 }\n")
        self.write("second.cpp", "template <class T> int g(T t) { return t.x; }\nint y = g(1);\n")
        done = self.run("good.c", "first.c", "second.cpp", "--profile", "touch ran")
        self.assert_does_not_parse(done, r"(?s)first\.c:1:23: error: .*second\.cpp:1:\d+: error: ")
        self.assertFalse((self.folder / "ran").exists())


class Flags(Input):
    def setUp(self):
        super().setUp()
        self.write("a.c", LAGGED)

    def test_flags_reach_the_preprocessor(self):
        self.write("my headers/lag.h", "#define LAG 1\n")
        self.write("flags.rsp", '-I "my headers"\r\n-include lag.h\r\n')
        self.assert_lag(0, "a.c", "--", "-DLAG=0")
        self.assert_lag(1, "a.c", "--", "-I", "my headers", "-include", "lag.h")
        self.assert_lag(1, "a.c", "--", "@flags.rsp")
        self.assert_lag(0, self.write("a.txt", LAGGED), "--", "-x", "c", "-D", "LAG=0")

    def test_each_language_has_its_own_standard(self):
        self.write("c.c", '_Static_assert(__STDC_VERSION__ == C, "");\n')
        self.write("cxx.cpp", "static_assert(__cplusplus == CXX);\n")
        for flags in "-DC=201710 -DCXX=202002", "-std=c11 -std=c++17 -DC=201112 -DCXX=201703":
            self.assertEqual(self.verdicts("c.c", "cxx.cpp", "--", *flags.split()), [])

    def test_mistakes_are_named(self):
        self.assert_fails(self.run("a.c", "--", "b.c"), 2, "put files before --")
        self.assert_fails(self.run("a.c", "--", "-I"), 2, "'-I' has no value")
        self.assert_fails(self.run("a.c", "--", "@absent"), 2, "no response file 'absent'")
        self.assert_fails(self.run("a.c", "-DLAG=0"), 2, "flags go after --")
        for flag in "-fno-such-thing", "-std=c77", "-march=abacus":
            done = self.run("a.c", "--", "-DLAG=0", flag)
            self.assert_does_not_parse(done, "error: .*" + flag.split("=")[-1])

    def test_no_flag_writes_a_file(self):
        before = self.listing()
        flags = """-DLAG=0 -c -o a.o -MD -MF a.d -MJ a.json -Wp,-MMD,b.d -save-temps -save-stats
            --serialize-diagnostics a.dia -ftime-trace --coverage -fstack-usage -E -lm"""
        self.assert_lag(0, "a.c", "--", *flags.split())
        self.assertEqual(self.listing(), before)

    def test_openmp_code_is_read_as_serial(self):
        text = """#include <omp.h>
            #ifdef _OPENMP
            #error not serial
            #endif
            void f(double *a, int n) {
              omp_set_num_threads(2);
              #pragma omp parallel for
              for (int i = 1; i < n; i++) a[i] = a[i - 1];
            }
            """
        self.write("omp.c", text)
        self.write("omp.cpp", text)
        # Without Clang's own headers, it is GCC's omp.h that is found.
        for name, *flags in ["omp.c"], ["omp.c", "-nobuiltininc"], ["omp.cpp", "-nobuiltininc"]:
            self.assertEqual(self.verdicts(name, "--", "-fopenmp", *flags), [(8, "no")])


class Databases(Input):
    def setUp(self):
        super().setUp()
        self.write("src/a.c", '#include "lag.h"\n' + LAGGED)
        self.write("zero/lag.h", "#define LAG 0\n")
        self.write("one/lag.h", "#define LAG 1\n")

    def test_it_is_named_or_found(self):
        self.database({"../src/a.c": "cc -I../one -c ../src/a.c"})
        self.database({"../src/a.c": "cc -I../zero -c ../src/a.c"}, "other/flags.json")
        self.assert_lag(1, "src/a.c", "-p", "build")
        self.assert_lag(0, "src/a.c", "-p", "other/flags.json")
        self.assert_lag(1, "src/a.c")
        self.assert_lag(1, "a.c", cwd=self.folder / "src")
        self.assert_lag(0, "src/a.c", "--", "-Izero")

    def test_the_users_flags_follow_with_paths_of_their_own(self):
        self.database({"../src/a.c": "cc -DOLD -c ../src/a.c"})
        self.write("new.h", "#ifdef OLD\n#error\n#endif\n")
        self.assert_lag(1, "src/a.c", "-p", "build", "--", "-Ione", "-UOLD", "-include", "new.h")

    def test_commands_as_builds_write_them(self):
        self.write("build/flags.rsp", "-I../one\n")
        self.write("build/pch.h", "typedef int precompiled;\n")
        self.write("build/pch.h.gch", b"gpch\0 of another compiler")
        self.write("build/pch.h.pch", b"CPCH\0 of another version")
        self.write("a b/lag.h", "#define LAG 1\n")
        for command in [
            ["gcc", "-I", "../a b", "-c", "../src/a.c"],
            '/usr/bin/gcc "-I../a b" -DNAME=\\"x\\" -o a.o -c ../src/a.c',
            "gcc @flags.rsp -c ../src/a.c",
            "ccache gcc -I../one -c ../src/a.c",
            "env CCACHE_DEPEND=1 /usr/bin/ccache /usr/bin/cc -I../one -c ../src/a.c",
            "gcc -I../one -Werror -Wlogical-op -pedantic-errors -MD -MT a.o -MF a.d ../src/a.c",
            "gcc -fipa-pta -flto=4 -fsanitize=bounds-strict -march=abacus -I../one ../src/a.c",
            "gcc --param max-unroll-times=4 -fopenmp -foffload=nvptx-none -I../one ../src/a.c",
            "gcc -I../one -Winvalid-pch -include pch.h -c ../src/a.c",
            "clang -I../one -Xclang -include-pch -Xclang pch.h.pch -Xclang -include -Xclang pch.h",
        ]:
            with self.subTest(command):
                self.database({"../src/a.c": command})
                before = self.listing()
                self.assert_lag(1, "src/a.c", "-p", "build")
                self.assertEqual(self.listing(), before)

    def test_a_database_from_cmake(self):
        project = """cmake_minimum_required(VERSION 3.25)
            project(user C)
            add_library(user src/a.c)
            target_include_directories(user PRIVATE one)
            target_precompile_headers(user PRIVATE <math.h>)
            """
        self.write("CMakeLists.txt", project)
        configure = ["cmake", "-GNinja", "-S.", "-Bout dir", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        subprocess.run(configure, cwd=self.folder, check=True, capture_output=True)
        self.assert_lag(1, "-p", "out dir")

    def test_the_compiler_implies_a_language_or_headers(self):
        self.write("src/b.c", "namespace n {}\n" + LAGGED)
        self.write("src/c.c", "#include <our_mpi.h>\n" + LAGGED)
        self.write("mpi/our_mpi.h", "#define LAG 1\n")
        wrapper = self.write("bin/mpicc", f"#!/bin/sh\necho gcc -I{self.folder}/mpi -lmpi\n")
        wrapper.chmod(0o755)
        self.database(
            {"../src/b.c": "env X=1 g++-12 -DLAG=0 ../src/b.c", "../src/c.c": "mpicc ../src/c.c"}
        )
        self.assert_lag(0, "src/b.c")
        self.assert_lag(1, "src/c.c", env=os.environ | {"PATH": str(wrapper.parent)})

    def test_with_no_file_it_reads_all_c_and_cxx(self):
        self.write("src/b.cpp", LAGGED)
        self.database(
            {
                "../src/a.c": "cc -I../one -c ../src/a.c",
                "../src/../src/a.c": "cc -I../zero -c ../src/a.c",
                str(self.folder / "src/b.cpp"): "c++ -DLAG=0 -c ../src/b.cpp",
                "../src/c.f90": "gfortran -c ../src/c.f90",
                "../src/d.cu": "nvcc -x cu -c ../src/d.cu",
            }
        )
        loops = self.advise("-p", "build")["loops"]
        self.assertEqual(
            [(loop["file"], loop["parallel"]) for loop in loops],
            [("src/a.c", "no"), ("src/b.cpp", "yes")],
        )

    def test_a_header_is_found_from_the_builds_folder(self):
        self.write("one/lag.h", "#define LAG 1\n" + LAGGED.replace("lagged", "in_header"))
        self.database({"../src/a.c": "cc -I../one -c ../src/a.c"})
        loops = self.advise("src/a.c")["loops"]
        self.assertEqual([loop["file"] for loop in loops], ["src/a.c", "one/lag.h"])

    def test_a_file_with_no_entry(self):
        self.database({"../src/a.c": "cc -I../one -c ../src/a.c"})
        self.write("src/a.h", '#include "lag.h"\n' + LAGGED)
        self.write("src/new.c", LOOPS)
        self.assert_lag(1, "src/a.h", "-p", "build")
        self.assert_fails(self.run("src/new.c", "-p", "build"), 2, "'src/new.c' is not in")
        self.assertEqual(self.verdicts("src/new.c"), VERDICTS)

    def test_a_database_from_windows_or_with_relative_folders(self):
        entry = {"directory": ".", "file": "src/a.c", "command": "cc -Ione -c src/a.c"}
        text = json.dumps([entry], indent="\t").replace("\n", "\r\n")
        self.write("compile_commands.json", "\ufeff" + text)
        self.assert_lag(1, "a.c", "-p", "..", cwd=self.folder / "src")

    def test_a_broken_database_is_refused(self):
        self.assert_fails(self.run("src/a.c", "-p", "absent"), 2, "CMAKE_EXPORT_COMPILE_COMMANDS")
        path = self.database({"../src/a.c": "cc -I../one -c ../src/a.c"})
        whole = path.read_text()
        no_words = '[{"directory": "/", "file": "a.c", "arguments": []}]'
        for text in whole[:-1], "", "{}", "[1]", '[{"file": "a.c"}]', no_words:
            with self.subTest(text):
                path.write_text(text)
                self.assert_fails(self.run("src/a.c"), 2, "is not a compilation database")
        path.write_text("[]")
        self.assert_fails(self.run("-p", "build"), 2, "lists no C or C++ file")
        path.write_text(whole.replace('"../src', f'"{self.folder}/src'))
        shutil.move(path.parent, self.folder / "moved")
        self.assert_fails(self.run("-p", "moved"), 2, "configure the build again")


class Options(Input):
    def setUp(self):
        super().setUp()
        self.write("a.c", LOOPS)

    def test_help(self):
        done = self.run("--help")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertRegex(done.stdout, r"(?s)Usage: tally advise FILE.*--sarif.*Examples:")

    def test_bad_usage(self):
        for arguments, text in [
            ([], "no file"),
            (["a.c", "--jsn"], "--jsn"),
            (["a.c", "--json", "--sarif"], "one report"),
            (["a.c", "--sarif", "--html", "a.html"], "one report"),
            (["a.c", "--html"], "--html"),
            (["a.c", "--html", "--json"], "--html"),
            (["a.c", "--profile", ""], "--profile"),
        ]:
            with self.subTest(arguments):
                self.assert_fails(self.run(*arguments), 2, text)

    def test_a_full_disk_fails(self):
        with open("/dev/full", "w") as full:
            self.assert_fails(self.run("a.c", stdout=full), 1, "No space left")

    def test_only_a_terminal_gets_colour_and_progress(self):
        def on_terminal(**variables):
            ours, theirs = pty.openpty()
            environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
            self.run("a.c", stdout=theirs, stderr=theirs, env=environment)
            os.close(theirs)
            with open(ours, "rb") as terminal:
                return terminal.read1()

        self.assertRegex(on_terminal(), rb"(?s)\Areading file 1 of 1\r +\r.*\x1b\[")
        self.assertNotIn(b"\x1b", on_terminal(NO_COLOR="1"))
        done = self.run("a.c")
        self.assertNotIn("\x1b", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_a_page_replaces_a_page(self):
        page = self.write("real.html", "")
        page.chmod(0o600)
        (self.folder / "link.html").symlink_to(page)
        for name in "new.html", "new.html", "link.html":
            done = self.run("a.c", "--html", name)
            self.assertEqual((done.returncode, done.stdout), (0, f"wrote {name}\n"), done.stderr)
        self.assertIn("</html>", page.read_text())
        self.assertEqual(page.stat().st_mode & 0o777, 0o600)
        self.assertEqual(len(self.listing()), 4)

    def test_a_page_replaces_nothing_else(self):
        self.write("b.c", LOOPS)
        for name, cause in [
            ("./a.c", "it is an input"),
            ("b.c", "not an HTML page"),
            (".", "it is a folder"),
            ("absent/page.html", "No such file"),
            ("a.c/page.html", "Not a directory"),
        ]:
            with self.subTest(name):
                self.assert_fails(self.run("a.c", "--html", name, "--profile", "touch x"), 2, cause)
        self.assertEqual([path.read_text() for path in self.listing()], [LOOPS, LOOPS])

    def test_a_failed_write_keeps_the_old_page(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        page = self.write("a.html", "<!DOCTYPE html>old")
        done = self.run("a.c", "--html", "a.html", preexec_fn=limit_files)
        self.assert_fails(done, 1, "File too large")
        self.assertEqual(page.read_text(), "<!DOCTYPE html>old")
        self.assertEqual(len(self.listing()), 2)


if __name__ == "__main__":
    support.main()
