"""What `parallelize` writes, where it writes it, and what it refuses."""

import re
import subprocess

import rewriting
import support

SUM = """\
double total(const double *x, int n) {
  double s = 0;
  for (int i = 0; i < n; i++) s += x[i];
  return s;
}
"""
SUM_DIRECTIVE = (
    "#pragma omp parallel for default(none) firstprivate(n, x) reduction(+: s) \\\n"
    "      schedule(static)\n"
)
SCATTER = """\
void scatter(const int *to, const double *x, double *y, int n) {
  for (int i = 0; i < n; i++) y[to[i]] += x[i];
}
"""


class Rewriting(rewriting.Case):
    def text_of(self, text, *options, name="in.c"):
        """The rewritten file, with each directive on one line."""
        self.write(name, text)
        self.rewrite(name, *options, "-o", "out", "--force")
        return re.sub(r" \\\n\s*", " ", (self.folder / "out").read_text())

    def assert_refused(self, text, status, why, *options, line=None):
        self.write("in.c", text)
        done = self.parallelize(f"in.c:{line}" if line else "in.c", *options, "-o", "refused.c")
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        self.assertIn(why, done.stderr)
        self.assertFalse((self.folder / "refused.c").exists())


class Bytes(Rewriting):
    def variants(self):
        text = ("/* caf\xe9 */\n" + SUM).replace("s += x[i];", "s += x[i];  // each")
        yield "latin-1", text.encode("latin-1")
        yield "utf-8 with a mark", text.encode("utf-8-sig")
        yield "crlf", text.replace("\n", "\r\n").encode()
        yield "cr", text.replace("\n", "\r").encode()
        yield "tabs", text.replace("\n  ", "\n\t").encode()
        yield "no last line end", text.rstrip().encode()
        yield "one line", SUM.replace("\n", " ").encode()

    def test_every_other_byte_stays_and_the_diff_applies(self):
        for kind, data in self.variants():
            for strategy in ("builtin", "atomic", "private"):
                with self.subTest(kind=kind, strategy=strategy):
                    source = self.write("my code/in.c", data)
                    self.rewrite("my code/in.c", "--strategy", strategy, "-o", "out.c", "--force")
                    written = (self.folder / "out.c").read_bytes()
                    self.assertEqual(source.read_bytes(), data)
                    rest = iter(written)
                    self.assertTrue(all(byte in rest for byte in data))
                    self.assertEqual(written.startswith(b"\xef"), data.startswith(b"\xef"))
                    ends = [set(re.findall(b"\r\n|\r|\n", text)) for text in (written, data)]
                    self.assertEqual(ends[0], ends[1] or {b"\n"})
                    check = ["gcc", "-fopenmp", "-fsyntax-only", "-Wall", "-Werror", "out.c"]
                    subprocess.run(check, cwd=self.folder, check=True)

                    diff = self.parallelize("my code/in.c", "--strategy", strategy, text=False)
                    patch = ["patch", "-p1", "--binary", "--quiet", "--fuzz=0"]
                    subprocess.run(patch, input=diff.stdout, cwd=self.folder, check=True)
                    self.assertEqual(source.read_bytes(), written)

    def test_a_clause_adds_only_its_directive(self):
        self.write("in.c", SUM)
        self.rewrite("in.c:3", "-o", "out.c")
        expected = SUM.replace("  for", f"  {SUM_DIRECTIVE}  for")
        self.assertEqual((self.folder / "out.c").read_text(), expected)

    def test_new_lines_take_the_indentation(self):
        self.assertIn("\n\t#pragma omp", self.text_of(SUM.replace("\n  ", "\n\t")))

    def test_new_names_are_not_the_programs(self):
        text = "int threads, s_own;\n" + SUM
        self.assertIn("double s_own2 = 0;", self.text_of(text, "--strategy", "private"))

    def test_headers_follow_the_macros_that_configure_them(self):
        text = "#define _GNU_SOURCE\n#include <stdlib.h>\n#ifdef X\n#include <x.h>\n#endif\n" + SUM
        self.assertIn(
            "_GNU_SOURCE\n#include <stdlib.h>\n#include <omp.h>\n#ifdef X",
            self.text_of(text, "--strategy", "private"),
        )

    def test_assumptions_stand_above_the_loop(self):
        text = "void copy(double *a, double *b) {\n  for (int i = 0; i < 9; i++) a[i] = b[i];\n}\n"
        self.assertIn(
            "  /* Assumes that `a` and `b` do not overlap. */\n  #pragma omp", self.text_of(text)
        )


class Output(Rewriting):
    def setUp(self):
        super().setUp()
        self.source = self.write("in.c", SUM)

    def test_nothing_is_overwritten_unasked(self):
        kept = self.write("out.c", "mine")
        self.assert_fails(self.parallelize("in.c", "-o", "out.c"), 2, "--force")
        self.assert_fails(self.parallelize("in.c", "-o", "in.c"), 2, "--force")
        self.assert_fails(self.parallelize("in.c", "-o", "."), 2, "--force")
        (self.folder / "link.c").symlink_to("missing.c")
        self.assert_fails(self.parallelize("in.c", "-o", "link.c"), 2, "not a plain file")
        self.assertEqual((kept.read_text(), self.source.read_text()), ("mine", SUM))

    def test_in_place(self):
        self.source.chmod(0o600)
        self.rewrite("in.c", "-o", "in.c", "--force")
        self.assertIn(SUM_DIRECTIVE, self.source.read_text())
        self.assertEqual(self.source.stat().st_mode & 0o777, 0o600)

    def test_another_input_is_never_replaced(self):
        self.write("other.c", "int other;\n")
        done = self.parallelize("in.c:3", "other.c", "-o", "other.c", "--force")
        self.assert_fails(done, 2, "another file of the program")

    def test_a_function_of_another_file_is_marked_there_and_in_its_header(self):
        self.write("lib/half.h", "#define HALF 0.5\n")
        self.write("lib/f.h", "double f(double);\n")
        self.write(
            "lib/f.c", '#include "f.h"\n#include "half.h"\ndouble f(double x) { return HALF; }\n'
        )
        self.write("in.c", '#include "lib/f.h"\n' + SUM.replace("x[i]", "f(x[i])"))
        done = self.parallelize("in.c:4", "--target", "acc", "-o", "out.c")
        self.assertEqual(done.returncode, 2)
        self.assertIn("3 files change", done.stderr)
        for target, mark in (("acc", "acc routine seq"), ("omp-gpu", "omp declare target")):
            done = self.rewrite("in.c:4", "--target", target, "-o", f"{target}/")
            self.assertIn("also reading lib/f.c", done.stderr)
            for name in ("f.h", "f.c"):
                text = (self.folder / target / "lib" / name).read_text()
                self.assertEqual(text.count(f"#pragma {mark}\ndouble f("), 1, text)
            self.assertTrue((self.folder / target / "lib/half.h").exists())

    def test_bad_usage(self):
        for arguments, text in (
            (["in.c:2"], "the nearest is at line 3"),
            (["in.c:x"], "no line number"),
            (["gone.c:3"], "cannot read 'gone.c'"),
            (["in.c", "--target", "cuda"], "choose omp, omp-gpu, acc, tally"),
            (["in.c", "--strategy", "fast"], "choose auto, builtin, atomic, private"),
            (["in.c", "--target", "acc", "--strategy", "private"], "does not go with"),
            (["in.c", "--extent", "x"], "not a name and a count"),
            (["in.c", "--extent", "z=n"], "no loop uses 'z'"),
            (["in.c", "--extent", "x=n+"], "not a name and a count"),
            (["in.c", "--force"], "--force is for -o"),
        ):
            with self.subTest(arguments=arguments):
                self.assert_fails(self.parallelize(*arguments), 2, text)
        self.assert_fails(self.parallelize("in.c", "-o", "no/out.c"), 1, "cannot write 'no/out.c'")


class Choices(Rewriting):
    def test_a_loop_that_is_not_yes_is_refused_with_the_reason(self):
        text = "void f(double *a) {\n  for (int i = 1; i < 9; i++) a[i] = a[i - 1];\n}\n"
        self.write("in.c", text)
        (reason,) = self.advise("in.c")["loops"][0]["reasons"]
        self.assert_refused(text, 1, f"in.c:2: it is not parallel: {reason}", line=2)
        self.assert_refused(text, 1, "no loop that is known to be parallel")
        self.assert_refused(SCATTER.replace("+=", "="), 1, "it may not be parallel", line=2)

    def test_a_header_that_no_directive_takes(self):
        for header, why in (
            ("int i = 0; i < 1e3; i++", "floating-point"),
            ("int i = 0, k = 2; i < n; i++", "first clause"),
        ):
            self.assert_refused(SUM.replace("int i = 0; i < n; i++", header), 1, why, line=3)
        self.assert_refused(
            SUM.replace("  for", "#pragma GCC unroll 4\n  for"), 1, "pragma at in.c:3"
        )

    def test_a_private_that_a_callee_names(self):
        text = """static double t;
static double twice(void) { return 2 * t; }
void f(double *restrict a) {
  for (int i = 0; i < 9; i++) { t = i; a[i] = twice(); }
}
"""
        self.assert_refused(text, 1, "its own `t`", line=4)

    def test_what_is_parallel_is_left_alone(self):
        macro = (
            '#ifdef _OPENMP\n#define ALL _Pragma("omp parallel for")\n#else\n#define ALL\n#endif\n'
        )
        for text in (
            SUM.replace(
                "  for", "#ifdef _OPENMP\n# pragma omp parallel for\n#endif\n  // all\n  for"
            ),
            SUM.replace("  for", '  _Pragma("acc kernels") for'),
            macro + SUM.replace("  for", "  ALL\n  for"),
            SUM + "void g(double *y) {\n#pragma omp parallel\n  { y[0] = total(y + 1, 9); }\n}\n",
            *(self.text_of(SUM, "--strategy", each) for each in rewriting.CHOICES["omp"]),
            *(self.text_of(SUM, "--target", each) for each in rewriting.GPU_TARGETS),
        ):
            with self.subTest(text=text):
                self.write("in.c", text)
                done = self.rewrite("in.c")
                self.assertEqual(done.stdout, "")
                self.assertIn("left alone", done.stderr)

    def test_a_pragma_in_a_comment_is_none(self):
        text = SUM.replace("  for", "/*\n#pragma omp parallel for\n*/\n  for")
        self.assertIn("reduction(+: s)", self.text_of(text))

    def test_a_file_gets_its_outermost_loops(self):
        text = f"""{SUM}void run(double (*restrict a)[99], double *restrict y) {{
  for (int t = 0; t < 5; t++)
    for (int i = 0; i < 99; i++) {{
      for (int j = 0; j < 99; j++) a[i][j] = a[i][j] / 2 + 1;
      y[i] = total(a[i], 99);
    }}
}}
"""
        self.assertRegex(
            self.text_of(text), r"\A[^#]*#pragma .*\n    for \(int i = 0; i < 99[^#]*\Z"
        )

    def test_auto_picks_by_pattern_and_size(self):
        def strategy(size, updates):
            text = f"double y[{size}]; int to[{updates}];\n"
            text += f"void f(void) {{ for (int i = 0; i < {updates}; i++) y[to[i]] += 1; }}\n"
            return re.findall(r"reduction|malloc|atomic", self.text_of(text))

        self.assertEqual(strategy(100, 100000), ["reduction"])
        self.assertEqual(strategy(2000000, 2000000), ["malloc"])
        self.assertEqual(strategy(2000000, 1000), ["atomic"])
        self.assertIn("#pragma omp atomic", self.text_of(SCATTER))
        self.assertIn("malloc", self.text_of(SCATTER, "--extent", "y=n"))

    def test_a_clause_never_gets_an_array_that_overflows_the_stack(self):
        text = "double y[2000000]; int to[9];\n"
        text += "void f(void) { for (int i = 0; i < 9; i++) y[to[i]]++; }"
        self.assert_refused(text, 1, "overflow a thread's stack", "--strategy", "builtin")

    def test_cxx_gets_tallys_own_calls(self):
        text = self.text_of(SUM, "--target", "tally", name="in.cpp")
        self.assertIn("tally::accumulate(", text)
        self.assertNotIn("#pragma", text)


class Gpu(Rewriting):
    def maps_of(self, text, *options):
        found = re.findall(
            r"map\((\w+): (.*?)\)(?: |\n)", self.text_of(text, "--target", "omp-gpu", *options)
        )
        return {item: way for way, items in found for item in items.split(", ")}

    def test_extents_from_subscripts(self):
        text = """#define N 50
void f(const double *restrict x, float *restrict y, double *restrict z, int low, int n) {
  for (int i = low; i <= n; i++) { y[i] = x[i - 1] + x[i + 2]; }
  for (int i = N - 1; i >= 0; i--) z[2 * i] += 1;
}
"""
        expected = {"x[low - 1:n - low + 4]": "to", "y[low:n - low + 1]": "from"}
        self.assertEqual(self.maps_of(text), expected | {"z[0:2L * N - 1]": "tofrom"})

    def test_an_extent_is_never_guessed(self):
        for body in (
            "y[to[i]] += 1;",
            "if (i + 1 < n) x[i] = y[i + 1];",
            "if (to[i]) x[i] = y[i];",
            "for (int j = 0; j < to[i]; j++) x[i] += y[j];",
        ):
            text = f"""void f(int *to, double *x, double *y, int n) {{
  for (int i = 0; i < n; i++) {{ x[i] = 0; {body} }}
}}
"""
            with self.subTest(body=body):
                self.assert_refused(text, 2, "add --extent 'y=COUNT'", "--target", "acc")
                self.assertIn("y[0:n + 7]", self.maps_of(text, "--extent", "y = n + 7"))
        self.assert_refused(SCATTER, 2, "--extent 'y=COUNT'", "--strategy", "private")
        self.assert_refused(SCATTER, 2, "--extent 'y=COUNT'", "--target", "tally")

    def program(self, main):
        return f"""#include <stdlib.h>
#define BINS 40
int to[9]; double x[9];
static {SCATTER}int main(int argc, char **argv) {{ int n = argc + 8; {main} }}
"""

    def test_extents_from_allocations(self):
        call = "scatter(to, x, y, n);"
        for main, extent in (
            (f"double y[BINS]; {call}", "BINS"),
            (f"double y[n]; {call}", "n"),
            (f"if (argc > 3) n = 2; double *y = calloc(n + 1, sizeof *y); {call}", "n + 1"),
            (f"double *y = aligned_alloc(64, 3 * n * sizeof *y); {call} {call}", "3L * n"),
        ):
            with self.subTest(main=main):
                self.assertIn(f"y[0:{extent}]", self.maps_of(self.program(main)))

    def test_an_allocation_that_does_not_tell(self):
        call = "scatter(to, x, y, n);"
        for main in (
            f"double *y = malloc(n * 8); n--; {call}",
            f"double *y = malloc(n * 8); y++; {call}",
            f"double *y = malloc(n * 8); if (argc > 1) y = realloc(y, 16 * n); {call}",
            f"int m = atoi(argv[1]); double *y = malloc(m * 8); {call}",
            f"double *y = 0; for (; n < 20; n++) {{ if (!y) y = malloc(n * 8); {call} }}",
            f"double y[50], z[60]; {call} scatter(to, x, z, n);",
            "double y[50]; scatter(to, x, y + 1, n);",
        ):
            with self.subTest(main=main):
                self.assert_refused(self.program(main), 2, "extent of `y`", "--target", "omp-gpu")

    def test_parts_of_one_array_are_not_sent_apart(self):
        text = """static double dot(double *a, double *b, int n) {
  double s = 0;
  for (int i = 0; i < n; i++) s += a[i] * b[i];
  return s;
}
double x[99];
int main(void) { return dot(x, SECOND, 50); }
"""
        self.assertIn("b[0:n]", self.maps_of(text.replace("SECOND", "x")))
        self.assert_refused(text.replace("SECOND", "x + 1"), 1, "one array", "--target", "acc")

    def test_an_extent_with_an_unknown_name(self):
        self.assert_refused(SCATTER, 2, "no `rows`", "--target", "acc", "--extent", "y=rows")

    def test_a_global_of_another_file_is_sent_for_a_callee(self):
        self.write("f.h", "extern double scale;\ndouble f(double);\n")
        self.write("f.c", '#include "f.h"\ndouble scale;\ndouble f(double x) { return scale * x; }')
        self.write("in.c", '#include "f.h"\n' + SUM.replace("x[i]", "f(x[i])"))
        self.assertIn("map(always, to: scale)", self.rewrite("in.c", "--target", "omp-gpu").stdout)

    def test_a_short_loop_and_a_long_one_share_the_device(self):
        text = """void f(double *out, int count, long n) {
  for (int t = 0; t < COUNT; t++) {
    double s = 0;
    for (long i = 0; i < n; i++) s += 1.0 / (i + t);
    out[t] = s;
  }
}
"""

        def offloaded(count):
            written = self.text_of(text.replace("COUNT", count), "--target", "acc")
            return re.findall(
                r"if \(.*\) \{|(?<=\n)\s*#pragma .*\n\s*for \(\w+ \w", written
            ), written

        self.assertEqual([each[-1] for each in offloaded("10")[0]], ["i"])
        self.assertEqual([each[-1] for each in offloaded("100000")[0]], ["t"])
        found, written = offloaded("count")
        self.assertEqual([each[-1] for each in found], ["{", "i", "t"])
        self.assertIn("if (count < 1024 && n > 65536) {", written)

    def test_only_a_rectangle_of_parallel_loops_is_collapsed(self):
        for inner, collapses in (
            ("j < 900; j++) a[i][j] = 1", True),
            ("j <= i; j++) a[i][j] = 1", False),
            ("j < 899; j++) a[i][j + 1] = a[i][j]", False),
            ("j < 900; j++) a[i][0] += j", False),
        ):
            text = "double a[4][900];\nvoid f(void) {\n  for (int i = 0; i < 4; i++)\n"
            text += f"    for (int j = 0; {inner};\n}}\n"
            with self.subTest(inner=inner):
                self.assertEqual("collapse(2)" in self.text_of(text, "--target", "acc"), collapses)

    def test_lanes_are_not_used_where_a_call_would_overflow_their_stack(self):
        for size, has_lanes in ((2, True), (40, False)):
            callee = (
                f"static double f(double x) {{ double w[{size}] = {{x}}; return w[(int)x]; }}\n"
            )
            text = self.text_of(callee + SUM.replace("x[i]", "f(x[i])"), "--target", "omp-gpu")
            self.assertEqual(" simd " in text, has_lanes)


if __name__ == "__main__":
    support.main()
