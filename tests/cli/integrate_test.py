"""Runs `tally integrate` as a user would. Usage: integrate_test.py BUILD_DIRECTORY [TESTS...]"""

import json
import math
import os
import pty
import re
import select
import signal
import subprocess
import time
import unittest
from xml.etree import ElementTree

from integrating import ENDLESS, INTEGRATE, PI, RUNS, WAVE, Case, cube, jobs, report, run, started

FEW = ("--samples", "1e4")


class KnownIntegrals(Case):
    def test_each_is_right_or_says_that_it_is_not(self):
        for case in json.loads((jobs.SOURCE / "tests/data/integrals.json").read_text()):
            with self.subTest(case["name"]):
                done = run(case["formula"], *case["limits"], "--json")
                got = json.loads(done.stdout) if done.stdout else None
                if case["value"] is None:
                    self.assertEqual(done.returncode, 1, done)
                    self.assertRegex(done.stderr, "NaN|infinit|did not converge")
                    self.assertTrue(got is None or (got["warnings"] and not got["converged"]), got)
                    continue
                self.assertEqual(done.returncode, 0, done)
                if len(case["limits"]) == 1:
                    self.assertAlmostEqual(got["value"], case["value"], delta=1e-13)
                if got["converged"]:
                    self.assert_near(got, case["value"])
                else:
                    self.assertTrue(got["warnings"], got)

    def test_two_narrow_peaks_are_both_found(self):
        bumps = [
            "exp(-2500*(" + "+".join(f"(x{d}-{at})^2" for d in range(8)) + "))"
            for at in ["0.3", "0.7"]
        ]
        peaks = ["--peak", ",".join(["0.3"] * 8), "--peak", ",".join(["7/10"] * 8)]
        got = report("+".join(bumps), *cube(8), *peaks)
        self.assert_near(got, 2 * (math.pi / 2500) ** 4)
        self.assertLess(got["error"], got["value"] / 100)


class Results(Case):
    def test_json_keys(self):
        got = report(*PI)
        first = {key: got.pop(key) for key in ["value", "hex", "error"]}
        self.assertEqual(got.pop("values"), [first])
        self.assertEqual(float.fromhex(first["hex"]), first["value"])
        self.assert_near(first, math.pi)
        self.assertGreater(got.pop("seconds"), 0)
        self.assertGreater(got.pop("samples"), 0)
        self.assertEqual(
            got,
            {"converged": True, "warnings": [], "method": "adaptive", "device": "cpu", "pes": 1}
            | {"chi2_per_dof": 0, "stopped": False, "resumed": False},
        )

    def test_text_has_the_digits_that_the_error_supports(self):
        arguments = [*WAVE, *FEW, "--method", "mc", "--seed", "7", "--threads", "3"]
        got, done = report(*arguments), run(*arguments)
        self.assertTrue(0.01 < got["error"] < 0.09, got)
        self.assertEqual(
            done.stdout.splitlines()[:3],
            [
                f"value    {got['value']:.3f} +/- {got['error']:.3f}",
                f"hex      {got['hex']}",
                "samples  10,000 by mc, seed 7",
            ],
        )
        self.assertRegex(done.stdout, r"\ntime .* on 3 CPU threads .*\n\Z")
        self.assertEqual(done.stderr, "")

    def test_values_far_apart_each_keep_their_accuracy(self):
        arguments = ["2*x; 2e60*x; 2e-30*x; 0", "x=0..1"]
        for method in RUNS:
            with self.subTest(method):
                values = report(*arguments, *FEW, "--method", method)["values"]
                for got, expected in zip(values, [1, 1e60, 1e-30, 0], strict=True):
                    self.assert_near(got, expected)
                    self.assertLessEqual(got["error"], expected / 50)
        self.assertRegex(
            run(*arguments, *FEW, "--method", "mc").stdout,
            r"\Avalue 1  [01]\.\d{4} \+/- 0\.00\d\d\nvalue 2  [\d.]+e\+(59|60) \+/- \d\.\de\+57\n"
            r"value 3  [\d.]+e-3[01] \+/- \d\.\de-33\nvalue 4  0 \+/- 0\n(hex \d .*\n){4}samples",
        )

    def test_trials(self):
        arguments = ["x*y; x+y", "x=0..1", "y=0..1", "--method", "mc", *FEW, "--trials", "22"]
        got = report(*arguments)
        self.assertEqual(got["trials"], got["values"][0]["trials"])
        for value, expected in zip(got["values"], [0.25, 1], strict=True):
            self.assertEqual(len(set(value["trials"])), 22)
            self.assertAlmostEqual(value["value"], math.fsum(value["trials"]) / 22, 14)
            self.assert_near(value, expected)
        shown = run(*arguments).stdout
        self.assertRegex(shown, r"\A(trial \d+ +0\.2\d+; [01]\.\d+\n){20} +and 2 more")
        self.assertIn("22 x 10,000 by mc", shown)

    def test_a_tolerance_ends_the_run(self):
        for option, scale in [("--rtol", 2.85), ("--atol", 1)]:
            got = report(*WAVE, "--method", "mc", option, "10^-2")
            self.assertTrue(got["converged"])
            self.assertLessEqual(got["error"], 0.01 * scale)
            self.assertLess(got["samples"], 1e6)

    def test_each_option_of_vegas_reaches_it(self):
        choices = [[], ["--seed", "2"], ["--iterations", "3"], ["--warmup", "2"]]
        choices += [["--peak", "-1/2,atan2(1, 2)"]]
        arguments = ["exp(-x^2-y^2)", "x=-1..1", "y=0..1", "--method", "vegas", "--samples", "1e5"]
        found = {report(*choice, *arguments)["hex"] for choice in choices}
        self.assertEqual(len(found), len(choices))

    def test_a_formula_may_start_with_a_minus(self):
        for arguments, expected in [
            (["-x^2", "x=0..1"], -1 / 3),
            (["--rtol", "1e-9", "-exp(-x)", "x=0..inf"], -1),
            (["-hypo", "--rtol=1e-9", "hypo=0..2", "--threads", "1"], -2),
            (["-h", "h=0..2"], -2),
            (["-seed", "seed=0..2"], -2),
            (["-pi", "x=0..1"], -math.pi),
            (["-2", "x=-1..0"], -2),
            (["\N{MINUS SIGN}x", "x=0..2"], -2),
            (["--", "--x", "x=0..2"], 2),
            (["x=0..2", "-x"], -2),
        ]:
            with self.subTest(arguments):
                self.assertAlmostEqual(report(*arguments)["value"], expected, 8)

    def test_warnings_go_to_standard_error_or_into_the_json(self):
        arguments = [*PI, "--method", "adaptive", "--seed", "2"]
        warning = "--method adaptive does not use --seed"
        self.assertEqual(run(*arguments).stderr, f"tally: warning: {warning}\n")
        done = run(*arguments, "--json")
        self.assertEqual((json.loads(done.stdout)["warnings"], done.stderr), ([warning], ""))

    def test_the_bar_shows_the_estimate_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        bar = re.compile(rb"\r +0% \[ +\] [\d.]+ \w+ left  2\.8\d+ \+/- \d")
        with started(*ENDLESS, stderr=theirs) as process:
            shown = b""
            deadline = time.monotonic() + 30
            while not bar.search(shown) and time.monotonic() < deadline:
                if select.select([ours], [], [], 1)[0]:
                    shown += os.read(ours, 1000)
            self.assertRegex(shown, bar)
            # With no checkpoint there is nothing to save.
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(30), -signal.SIGINT)

    def test_help(self):
        for arguments in [["--help"], ["-h"], [*PI, "-h"]]:
            done = run(*arguments)
            self.assertEqual(done.returncode, 0)
            self.assertIn("Usage: tally integrate FORMULA", done.stdout)


class Failures(Case):
    def test_bad_usage(self):
        for arguments, text in [
            ([], "give a formula"),
            (["x=0..1"], "give a formula"),
            (["t^2"], "t=0..1"),
            (["x*y", "x=0..1"], "y=0..1"),
            (["2x", "x=0..1"], "2*x"),
            (["1,5*x", "x=0..1"], "1.5"),
            (["sinn(x)", "x=0..1"], "did you mean sin"),
            (["x", "x=0:1"], "x=0..1"),
            (["x", *cube(65)], "64"),
            (["(" * 1000 + "x" + ")" * 1000, "x=0..1"], "64"),
            ([*PI, "--sample", "5"], "--sample"),
            (["--sample", "5", *PI], "--sample"),
            (["-samples", "5", *PI], "write --samples"),
            ([*PI, "-rtol=1"], "write --rtol"),
            ([*PI, "\N{EM DASH}json"], "write --json"),
            (["-v", *PI], "-v is not an option"),
            ([*PI, "-t", "4"], "-t is not an option"),
            ([*PI, "--samples"], "--samples"),
            ([*PI, "--samples", "0"], "out of range"),
            ([*PI, "--method", "simpson"], "adaptive"),
            ([*PI, "--rtol", "-1e-3"], "--rtol"),
            ([*PI, "--atol", "small"], "--atol"),
            ([*PI, "--trials", "1001"], "trials"),
            ([*PI, "--time-limit", "1h"], "seconds"),
            ([*PI, "--checkpoint", ""], "name a file"),
            ([*PI, "--threads", "2", "--device", "gpu"], "--threads is for the CPU"),
            ([*WAVE, "--method", "adaptive"], "one dimension"),
            ([*WAVE, "--peak", "0.5"], "2 in all"),
            ([*WAVE, "--peak", "5,5"], "peak"),
        ]:
            with self.subTest(arguments):
                self.assert_fails(run(*arguments, cwd=self.folder), 2, text)

    def test_a_formula_that_the_shell_took_apart(self):
        (self.folder / "x_and_y").touch()
        for words, text in [
            ("x + 1 x=0..1", "put it in quotes, as 'x + 1'"),
            ("x -y x=0..1 y=0..1", "put it in quotes, as 'x -y'"),
            ("2 * x x=0..1", "such as 'x_and_y', in place of a *"),
            ("x*y x=0..1 y=0..1", "'x_and_y' is a file"),
            ("x x = 0..1", "no spaces"),
            ("x x=0 .. 1", "no spaces"),
            ("x x=0..1 100", "'100' is not a variable's limits"),
            ('x x=0..1 "$UNSET"', "empty"),
        ]:
            with self.subTest(words):
                done = jobs.run(["sh", "-c", f'"$@" {words}', "sh", *INTEGRATE], cwd=self.folder)
                self.assert_fails(done, 2, text)

    def test_a_syntax_error_has_a_caret(self):
        message, text, caret = run("1+*x", "x=0..1").stderr.splitlines()
        self.assertRegex(message, "^tally: .*missing")
        self.assertEqual((text.strip(), caret.strip()), ("1+*x", "^"))
        self.assertEqual(caret.index("^"), text.index("*"))

    def test_a_nan_names_its_point(self):
        done = run("sqrt(x)+y", "x=-1..1", "y=2..3", "--method", "mc", *FEW)
        self.assert_fails(done, 1, "NaN")
        self.assertRegex(done.stderr, r"x = -0\.\d+, y = 2\.\d+")

    def test_a_missed_tolerance_still_prints_the_estimate(self):
        for arguments in [
            [*WAVE, *FEW, "--rtol", "1e-14"],
            [*WAVE, *FEW, "--atol", "1e-14"],
            ["sin(1/x)", "x=0..1", "--samples", "1000"],
        ]:
            with self.subTest(arguments):
                done = run(*arguments)
                self.assertEqual(done.returncode, 1, done)
                self.assertRegex(done.stdout, r"\Avalue +[\d.]+ \+/- ")
                self.assertRegex(
                    done.stderr, r"\A(tally: warning: .*\n)+tally: .*not converge.*\n\Z"
                )

    def test_a_doubt_about_a_run_with_only_a_budget_is_no_failure(self):
        got = report("(x<0.01)*(y<0.03)", "x=0..1", "y=0..1", "--method", "mc", *FEW)
        self.assertFalse(got["converged"])
        self.assertTrue(got["warnings"])

    def test_no_gpu(self):
        done = run(*PI, "--device", "gpu", env={"CUDA_VISIBLE_DEVICES": ""})
        self.assert_fails(done, 1, "no GPU")

    def test_a_full_disk(self):
        done = jobs.run(["sh", "-c", '"$@" >/dev/full', "sh", *INTEGRATE, *PI])
        self.assert_fails(done, 1, "cannot write")


class Plots(Case):
    def plot(self, *arguments):
        """The plot's parts by their kind and class, and its text."""
        path = self.folder / "plot.svg"
        path.unlink(missing_ok=True)
        report(*arguments, "--plot", path, status=None)
        root = ElementTree.parse(path).getroot()
        self.assertEqual(root.tag, "{http://www.w3.org/2000/svg}svg")
        parts = {}
        for part in root.iter():
            self.assertNotRegex(" ".join(part.attrib.values()), r"\b(nan|inf)\b")
            parts.setdefault((part.tag.split("}")[1], part.get("class")), []).append(part)
        return parts, "\n".join(root.itertext())

    def test_the_error_falls_on_logarithmic_axes(self):
        parts, text = self.plot(*WAVE, "--method", "mc", "--samples", "1e6")
        _, errors = parts["polyline", "counted"]
        corners = [tuple(map(float, pair.split(","))) for pair in errors.get("points").split()]
        self.assertGreater(len(corners), 3)
        for along in zip(*corners, strict=True):
            self.assertEqual(list(along), sorted(set(along)))
        self.assertIn("\n1e6\n", text)
        self.assertNotIn("warm-up", text)

    def test_each_value_has_a_row_with_its_warm_up_marked(self):
        parts, text = self.plot(*RUNS["vegas"])
        self.assertEqual(len(parts["polygon", "band"]), 2)
        self.assertEqual(len(parts["rect", "shade"]), 4)
        self.assertEqual(text.count("warm-up"), 4)

    def test_odd_runs(self):
        for arguments in [
            PI,
            ["x", "x=1..1"],
            ["0*x*y; 1", "x=0..1", "y=0..1", *FEW],
            ["1e307*x; 1e-320*x; -1e-30*x", "x=0..1", "--method", "mc", *FEW],
            ["1/x", "x=0..1", *FEW],
            [*WAVE, *FEW, "--trials", "3"],
            [*ENDLESS, "--time-limit", "1e-9"],
        ]:
            with self.subTest(arguments):
                parts, _ = self.plot(*arguments)
                self.assertGreater(len(parts["path", "grid"]), 7)
                self.assertIn(("circle", "counted"), parts)

    def test_the_title_is_the_formula(self):
        formula = "(x<1) *\t(x>0)" + "*π" * 60
        _, text = self.plot(formula, "x=0..1")
        self.assertIn(formula.replace("\t", " "), text)

    def test_a_bad_path_is_refused_before_the_work(self):
        (self.folder / "link").symlink_to(self.checkpoint)
        for path, text in [
            ("missing/plot.svg", "cannot write"),
            ("plot.png", "writes SVG"),
            (".", "cannot write"),
            ("", "cannot write"),
            ("./run.ckpt", "checkpoint"),
            ("link", "checkpoint"),
        ]:
            with self.subTest(path):
                arguments = [*ENDLESS, "--checkpoint", self.checkpoint, "--plot", path]
                self.assert_fails(run(*arguments, cwd=self.folder, timeout=30), 2, text)
                self.assertEqual(os.listdir(self.folder), ["link"])

    def test_a_failed_run_leaves_the_file_alone(self):
        old = self.folder / "old.svg"
        old.write_text("old")
        for path in [old, self.folder / "new.svg"]:
            self.assert_fails(run("log(x)", "x=-1..1", "--plot", path), 1, "NaN")
        self.assertEqual((os.listdir(self.folder), old.read_text()), (["old.svg"], "old"))

    def test_a_full_disk_does_not_lose_the_result(self):
        done = run(*PI, "--plot", "/dev/full")
        self.assertEqual(done.returncode, 1)
        self.assertIn("3.14159", done.stdout)
        self.assertIn("cannot write the plot", done.stderr)


class ManySamples(Case):
    def measure(self, *arguments):
        """The report, and the most bytes that the run held."""
        words = [*INTEGRATE, *arguments, "--device", "cpu", "--json"]
        with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
            got = json.load(process.stdout)
            _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0)
        return got, usage.ru_maxrss * 1024

    def test_memory_does_not_grow(self):
        for method in ["midpoint", "mc", "sobol", "vegas"]:
            arguments = ["x*y", "x=0..1", "y=0..1", "--method", method, "--samples"]
            small, large = (self.measure(*arguments, count)[1] for count in ["1e7", "1e8"])
            self.assertLess(large, small + 16e6, method)

    def test_three_billion(self):
        got, memory = self.measure("2*x", "x=0..1", "--method", "mc", "--samples", "3e9")
        self.assertEqual(got["samples"], 3_000_000_000)
        self.assert_near(got, 1)
        self.assertAlmostEqual(got["error"], math.sqrt(1 / 3 / 3e9), delta=1e-8)
        self.assertLess(memory, 40e6)


if __name__ == "__main__":
    unittest.main(verbosity=2)
