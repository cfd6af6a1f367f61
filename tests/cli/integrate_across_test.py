"""Runs `tally integrate` on threads, PEs and GPUs, for the same bits.

Usage: integrate_across_test.py BUILD_DIRECTORY [TESTS...]
"""

import functools
import unittest

from integrating import PI, PLANE, RUNS, WAVE, Case, bits, cube, jobs, report, run


@functools.cache
def on_one_thread(method):
    return bits(report(*RUNS[method], "--threads", "1"))


class Across(Case):
    def assert_same_bits(self, *options, launcher=None, pes=1):
        for method, arguments in RUNS.items():
            with self.subTest(method=method, options=options, pes=pes):
                got = report(*arguments, *options, launch=launcher(pes) if launcher else [])
                self.assertEqual(got["pes"], pes)
                self.assertEqual(bits(got), on_one_thread(method))


class Threads(Across):
    def test_the_same_bits(self):
        for threads in ["2", "7"]:
            self.assert_same_bits("--threads", threads)


class TallyRun(Across):
    def test_the_same_bits(self):
        self.assert_same_bits("--threads", "2", launcher=jobs.tally_run, pes=2)
        self.assert_same_bits(launcher=jobs.tally_run, pes=5)

    def test_text_warnings_and_the_plot_come_once(self):
        plots = [self.folder / "alone.svg", self.folder / "divided.svg"]
        arguments = [*WAVE, "--samples", "1e4", "--method", "mc", "--warmup", "1", "--plot"]
        alone = run(*arguments, plots[0])
        divided = run(*arguments, plots[1], launch=jobs.tally_run(3))
        self.assertRegex(
            divided.stdout, r"\Avalue .*\nhex .*\nsamples .*\ntime .* on 3 PEs; .*\n\Z"
        )
        self.assertRegex(divided.stderr, r"\Atally: warning: .*\n\Z")
        self.assertEqual(divided.stdout.splitlines()[:3], alone.stdout.splitlines()[:3])
        self.assertEqual(plots[0].read_text(), plots[1].read_text())

    def test_errors_come_once(self):
        self.checkpoint.write_text("my notes")
        for arguments, status, text, carets in [
            (["2x", "x=0..1"], 2, "2*x", 1),
            ([*PI, "--sample", "5"], 2, "--sample", 0),
            ([*PI, "--plot", self.folder], 2, "cannot write", 0),
            ([*PI, "--checkpoint", self.checkpoint], 2, "run.ckpt", 0),
            (["log(x)", "x=-1..1", "--method", "mc"], 1, "NaN", 0),
        ]:
            with self.subTest(arguments):
                done = run(*arguments, launch=jobs.tally_run(3))
                self.assert_fails(done, status, text)
                self.assertEqual(done.stderr.count("^\n"), carets)

    def test_a_nan_names_the_same_point(self):
        arguments = ["log(0.999-x)", "x=0..1", "--method", "midpoint", "--samples", "1e5"]
        alone = run(*arguments, "--threads", "1")
        self.assert_fails(run(*arguments, launch=jobs.tally_run(3)), 1, alone.stderr.strip())

    def test_pes_that_differ_in_their_formulas_end_the_job(self):
        launch = [*jobs.tally_run(2), "sh", "-c", 'exec "$@" "x+$TALLY_PE"', "sh"]
        done = run("x=0..1", "--method", "mc", "--samples", "1e4", launch=launch, timeout=60)
        self.assertIn(done.returncode, [1, 2], done)
        self.assertEqual(done.stdout, "")


class Mpirun(Across):
    def test_the_same_bits(self):
        self.assert_same_bits("--threads", "1", launcher=jobs.mpirun, pes=3)

    def test_a_formula_error_comes_once(self):
        done = run("2x", "x=0..1", launch=jobs.mpirun(3))
        self.assert_fails(done, 2, "2*x")
        self.assertEqual(done.stderr.count("^\n"), 1)

    def test_a_stopped_job_resumes_in_one_process(self):
        saving = [*RUNS["vegas"], "--checkpoint", self.checkpoint]
        report(*saving, "--time-limit", "1e-9", launch=jobs.mpirun(2), status=75)
        got = report(*saving)
        self.assertEqual((got["resumed"], bits(got)), (True, on_one_thread("vegas")))


# Every function and operator of the language, over 0 < x < 1 and -2 < y < 3.
EVERYTHING = [
    "exp(40*y); expm1(x*y); log(x); log1p(x); log2(x); log10(x); pow(x, y); sin(1e6*y); cos(y/x);"
    "tan(y); asin(x); acos(x); atan(y/x); atan2(y, x-0.5); sinh(y); cosh(y)",
    "tanh(y); erf(y); erfc(5*y); floor(y); ceil(y); min(x, y); max(x, y); abs(y); sqrt(x);"
    "y^2+y^7-x^-0.25; (y+3)^-3; 2^y; -x*y+y/x-pi*e; if(x<y, x, y*y);"
    "(x<=y)+2*(x>y)+4*(x>=y)+8*(floor(y)==1)+16*(ceil(y)!=0); (x<y and y<1) or (not y>-1)",
]


class Gpu(Case, jobs.GpuCase):
    def assert_same_as_cpu(self, *arguments, launch=()):
        with self.subTest(arguments):
            on_gpu = report(*arguments, "--device", "gpu", launch=launch)
            self.assertEqual(on_gpu["device"], "gpu")
            self.assertEqual(bits(on_gpu), bits(report(*arguments, "--device", "cpu")))

    def test_every_method(self):
        for arguments in RUNS.values():
            self.assert_same_as_cpu(*arguments)

    def test_every_function(self):
        for formula in EVERYTHING:
            # A sum of many samples could hide a term's last bit.
            for options in [["--samples", "1e6"], ["--samples", "4", "--trials", "200"]]:
                self.assert_same_as_cpu(formula, "x=0..1", "y=-2..3", "--method", "mc", *options)

    def test_infinite_and_reversed_limits(self):
        self.assert_same_as_cpu("exp(-x^2)", "x=inf..-inf")
        bell = ["exp(-x^2-y+z)*w", "x=-inf..inf", "y=1..inf", "z=0..-inf", "w=2..1"]
        for method in ["midpoint", "mc", "sobol", "vegas"]:
            self.assert_same_as_cpu(*bell, "--method", method, "--samples", "1e6")

    def test_values_far_apart(self):
        values = "x*y; 1e60*x; 1e-200*y; 0; exp(300*x)"
        for method in ["mc", "vegas"]:
            self.assert_same_as_cpu(values, *PLANE[1:], "--method", method, "--samples", "1e6")

    def test_64_dimensions(self):
        formula = "cos((" + "+".join(f"x{d}" for d in range(64)) + ")/8)"
        for method in ["mc", "sobol", "vegas"]:
            self.assert_same_as_cpu(formula, *cube(64), "--method", method, "--samples", "1e6")

    def test_peaks(self):
        bumps = "exp(-1e4*((x-0.3)^2+(y-0.3)^2)) + exp(-1e4*((x-1.7)^2+(y-0.7)^2))"
        self.assert_same_as_cpu(bumps, *PLANE[1:], "--peak", "0.3,0.3", "--peak", "1.7,0.7")

    def test_several_pes(self):
        self.assert_same_as_cpu(*RUNS["vegas"], launch=jobs.tally_run(2))

    def test_a_nan_names_the_same_point(self):
        for method in ["mc", "vegas"]:
            arguments = ["log(x+y-0.02)", *PLANE[1:], "--method", method, "--device"]
            on_gpu, on_cpu = (run(*arguments, device) for device in ["gpu", "cpu"])
            self.assert_fails(on_gpu, 1, "NaN")
            self.assertEqual(on_gpu.stderr, on_cpu.stderr)

    def test_a_run_from_the_cpu_ends_on_the_gpu(self):
        for method in ["mc", "sobol", "vegas"]:
            with self.subTest(method):
                arguments = [*PLANE, "--method", method, "--samples", "2e9"]
                saving = [*arguments, "--checkpoint", self.folder / method]
                report(*saving, "--threads", "2", "--time-limit", "0.2", status=75)
                got = report(*saving)
                self.assertEqual((got["resumed"], got["device"]), (True, "gpu"))
                self.assertEqual(bits(got), bits(report(*arguments)))

    def test_samples_past_32_bits(self):
        # Samples come in pairs, and these are over 2^32 pairs too.
        self.assert_same_as_cpu("x", "x=0..1", "--method", "mc", "--samples", "9e9")
        for method in ["midpoint", "sobol", "vegas"]:
            with self.subTest(method):
                got = report("3*x^2", "x=0..1", "--method", method, "--samples", "2^37")
                self.assertGreater(got["samples"], 2**36)
                self.assertAlmostEqual(got["value"], 1, delta=1e-9)

    def test_auto_keeps_small_runs_on_the_cpu(self):
        for arguments, device in [
            ([*PI, "--rtol", "1e-12"], "cpu"),
            (WAVE, "cpu"),
            ([*WAVE, "--rtol", "1e-3"], "gpu"),
        ]:
            self.assertEqual(report(*arguments)["device"], device, arguments)


if __name__ == "__main__":
    unittest.main(verbosity=2)
