"""Tests `tally verify`. Usage: verify_test.py BUILD_DIRECTORY [TESTS...]"""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs

ONCE = ("--threads", "2", "--repeat", "1")


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_verify(self, *words, **options):
        return jobs.run([jobs.TALLY, "verify", *words], cwd=self.folder, **options)

    def verify(self, *words, **options):
        done = self.run_verify(*words, "--json", **options)
        self.assertEqual(done.stderr, "")
        report = json.loads(done.stdout)
        self.assertEqual(done.returncode, 0 if report["passed"] else 1)
        return report

    def compare(self, serial, parallel, *options):
        for name, output in [("serial", serial), ("parallel", parallel)]:
            (self.folder / name).write_bytes(output.encode(errors="surrogateescape"))
        return self.verify("cat serial", "cat parallel", *ONCE, *options)

    def expect(self, verdict, pairs, *options):
        for serial, parallel in pairs:
            with self.subTest(serial=serial, parallel=parallel):
                report = self.compare(serial, parallel, *options)
                self.assertEqual(report["verdict"], verdict, report["summary"])


class Comparing(Case):
    def test_rounding_errors_pass_and_larger_ones_do_not(self):
        pi = "3.141592653589793"
        self.expect("passed", [(pi, "3.141592653889793"), ("1", "0.99999999999999989")])
        self.expect("differs", [(pi, "3.141592663589793"), (pi, "-" + pi), ("1e-17", "3e-17")])

    def test_the_last_of_three_or_more_digits_may_be_off_by_one(self):
        near = [("0.123", "0.124"), ("3.14159", "3.1416"), ("1.23457e+06", "1.23456e+06")]
        self.expect("passed", [*near, ("999999", "1e+06"), ("9.999", "10.000")])
        self.assertEqual(self.compare(*near[0])["rounded"], 1)
        self.expect("differs", near, "--rtol", "1e-9")
        far = [("0.123", "0.125"), ("3.14159", "3.1415"), ("0.5", "0.6"), ("0.001", "0.002")]
        self.expect("differs", [*far, ("1e-05", "2e-05"), ("0.000", "0.001")])

    def test_tolerances_are_bounds(self):
        self.expect("passed", [("100.0", "100.9")], "--rtol", "0.01")
        self.expect("differs", [("100.0", "101.1")], "--rtol", "0.01")
        self.expect("passed", [("1e-17", "-3e-17"), ("0", "1e-13")], "--atol", "1e-12")
        self.expect("differs", [("0", "2e-12")], "--atol", "1e-12")

    def test_integers_must_be_equal(self):
        pairs = [(f"count {n}.", f"count {n + 1}.") for n in [7, 10**12, 2**53, 2**64, 10**400]]
        self.expect("differs", pairs)
        self.expect("differs", pairs, "--rtol", "0.5", "--atol", "10")

    def test_rtol_0_asks_for_equal_digits(self):
        long = "1." + "0" * 30
        self.expect("differs", [("0.1", "0.10000000000000001"), (long, long + "1")], "--rtol", "0")
        self.expect("passed", [("1.50", "1.5"), ("100", "1e+02"), ("-0.0", "0.0")], "--rtol", "0")

    def test_notations(self):
        hex_pi = "0x1.921fb54442d18p+1"
        close = [(hex_pi, "0x1.921fb54442d19p+1"), (hex_pi, "3.141592653589793"), ("-0", "0")]
        close += [("1.000000000000D+03", "9.999999999999D+02"), (".5", "0.5"), ("1.e3", "1000")]
        close += [("1.0-2.0i", "1.0-2.0000000000001i"), ("\x1b[1m1.0", "\x1b[1m1.0000000000001")]
        self.expect("passed", close)
        self.expect("differs", [(hex_pi, "0x1.921fb54442d18p+2"), ("1.0D+03", "1.0D+04")])
        self.expect("differs", [("1e-400", "2e-400"), ("1e+99999999999", "2e+99999999999")])
        self.expect("differs", [(hex_pi, "0x1.921fb54442d19p+1")], "--rtol", "0")

    def test_what_is_not_finite(self):
        self.expect("passed", [("nan", "-nan"), ("NaN", "nan(0x8)"), ("inf", "+Infinity")])
        self.assertEqual(self.compare("nan 1.5", "-nan 1.5")["nans"], 1)
        for pair in [("1.0", "nan"), ("-nan", "1.0"), ("inf", "-inf"), ("1e308", "inf")]:
            self.assertEqual(self.compare(*pair, "--rtol", "9")["first"]["kind"], "not_finite")

    def test_digits_in_words_are_text(self):
        pairs = [("v1.234", "v1.235"), ("1.100.2", "1.101.2"), ("run01", "run1")]
        hashes = [("123456789012e4", "123456789013e4"), ("0xff01", "0xff1"), ("01ab2", "1ab2")]
        self.expect("differs", pairs + hashes)

    def test_text_is_exact_but_for_padding_and_line_ends(self):
        self.expect("passed", [("x=1000.000|", "x= 999.999 |"), ("a 1\r\nb\r\n", "a 1\nb")])
        self.expect("differs", [("a b", "a  b"), ("ok", "OK"), ("1 2", "12"), ("a\nb", "a\n\nb")])
        self.assertEqual(self.compare("1\n2\n", "1\n")["first"]["kind"], "missing_line")
        self.assertEqual(self.compare("1\n", "1\n2\n")["first"]["kind"], "extra_line")

    def test_any_bytes(self):
        self.expect("passed", [("\udce9\0 1.0", "\udce9\0 1.0000000000001")])
        first = self.compare("\udce9\0\x1bc a", "\udce8\0\x1bc a")["first"]
        self.assertEqual(first["serial"], "???c a")

    def test_large_outputs(self):
        for separator in "\n ":
            numbers = [f"{i}.25" for i in range(100_000)]
            serial = separator.join(numbers)
            report = self.compare(serial, serial[:-2] + "75", "--ignore", "^(a|b)*c")
            self.assertEqual(report["numbers"], len(numbers))
            self.assertEqual(report["first"]["parallel_number"], "99999.75")
            self.assertLess(len(report["first"]["parallel"]), 200)

    def test_the_first_and_the_worst(self):
        parallel = "echo a 1.0; echo b 2.5; echo c $OMP_NUM_THREADS.0"
        report = self.verify(r"printf 'a 1.0\nb 2.0\nc 1.0\n'", parallel, "--threads", "1,4")
        keys = ["line", "threads", "repeat", "serial", "parallel", "relative_error"]
        self.assertEqual([report["first"][key] for key in keys], [2, 1, 1, "b 2.0", "b 2.5", 0.2])
        self.assertEqual([report["worst"][key] for key in keys], [3, 4, 1, "c 1.0", "c 4.0", 0.75])


class LeavingOut(Case):
    def test_timings(self):
        for line in [
            "Elapsed time         =      {} (s)",
            "Grind time (us/z/c)  = {0} (per dom)  ({0} overall)",
            "FOM                  = {} (z/s)",
            "time (s)= {}",
            "took {} ms",
            "took {}µs",
            "{} GFLOP/s",
            "speedup {}",
            "Speed-up: {}x",
            "Time in seconds = {}",
            "Mop/s total = {}",
            "time for 100 steps: {} s",
            "time per step = {} ms",
            "Time taken: {}",
            "elapsed_ms={}",
            "wall time 0:01:{}",
            "setup: {0} s ({0}%)",
            "step 7 took {0} +/- {0} s",
            '"seconds": {}',
            "Done ({}s)",
            "real 0m{}s",
            "took {} s to solve",
            "throughput = {} MB/s",
        ]:
            with self.subTest(line=line):
                report = self.compare(*(f"sum 5\n{line.format(t)}\n" for t in ["10.20", "4.1"]))
                self.assertTrue(report["passed"], report["summary"])
                [left] = report["left_out"]
                self.assertEqual((left["line"], left["text"]), (2, line.format("10.20")))

    def test_the_unit_may_change(self):
        self.expect("passed", [("sum 5 in 1.2 s", "sum 5 in 600 ms")])

    def test_results_that_look_like_timings(self):
        lines = [
            *("time step = {}", "time step = {} s", "t = {}", "t = {} s", "dt = {} (s)"),
            *("end_time {}", "endTime = {} s", "lifetime {}", "lifetime {} s", "timesteps {}"),
            *("time = {}", "cycle = 10, time = {} s", "simulation time = {} s", "decay time {} s"),
            *("elapsed simulation time {}", "elapsed steps {}", "took {} iterations"),
            *("speed = {} m/s", "{} m/s", "period = {} s", "min {}", "s = {}", "{} min 3 max"),
            *("pi = {} in 0.5 s", "took 0.5 s, pi = {}", "elapsed 0.5 pi {}", "took 1 s ({})"),
            *("time: 0.5 s  sum: {}", "x = {} s = 2", "min {} max 100", "n 5 sum {} min 3"),
            *("t = 1 s, {} s", "period = 2.0 +/- {} s", "period = {} +/- 1 s"),
        ]
        self.expect("differs", [(f"ok\n{x.format(10)}", f"ok\n{x.format(20)}") for x in lines])

    def test_results_that_are_worded_as_timings(self):
        for line in [
            *("mean waiting time = {} s", "Elapsed simulation time = {} s", "best lap time {} s"),
            *("the ball took {} s to fall", "throughput = {} customers/s", "total time = {} s"),
            *("cooling time (ms) = {}e3", "cooling time = {} +/- 1 s"),
        ]:
            self.expect("differs", [(f"ok\n{line.format(9000.5)}", f"ok\n{line.format(9100.5)}")])
            self.expect("passed", [(line.format(9000.5),) * 2])

    def test_a_doubtful_timing_must_fit_in_the_run(self):
        self.expect("passed", [("ok\nsorting time 0.002 s", "ok\nsorting time 0.001 s")])
        self.expect("differs", [("ok\nsorting time 0.002 s", "ok\nsorting time 99 s")])
        self.expect("passed", [("ok\nwall time 9000 s", "ok\nwall time 5000 s")])
        for line in ["time = {} s", "sum 5 in {} s", "throughput {}"]:
            pair = (f"ok\n{line.format(1.2)}", f"ok\n{line.format('nan')}")
            for outputs in (pair, pair[::-1]):
                self.assertEqual(self.compare(*outputs)["first"]["kind"], "not_finite")

    def test_the_guessing_can_be_turned_off(self):
        self.expect("differs", [("sum 5 in 1.2 s", "sum 5 in 0.6 s")], "--compare-timings")

    def test_like_lines_are_listed_once(self):
        output = "".join(f"step {i} took {i}.5 s\n" for i in range(30))
        [left] = self.compare(output, output)["left_out"]
        self.assertEqual((left["count"], left["timings"]), (30, ["0.5 s"]))

    def test_ignored_lines(self):
        patterns = ["--ignore", r"^threads: \d+$", "--ignore", r"^pid [\d]"]
        report = self.compare("pid 1\nsum 5\n", "threads: 2\npid 2\nsum 5\n", *patterns)
        self.assertTrue(report["passed"])
        listed = [(left["text"], left["only_parallel"]) for left in report["left_out"]]
        self.assertEqual(listed, [("pid 1", False), ("threads: 2", True)])

    def test_nothing_to_compare(self):
        outputs = ["", "\n \n", "took 1 s\n", "-----\nElapsed time = 1.0\n-----\n"]
        self.expect("nothing_to_compare", [(output, output) for output in outputs])
        self.expect("nothing_to_compare", [("sum 5", "sum 6")], "--ignore", "sum")
        self.expect("differs", [("sum 5", "")])


class Running(Case):
    def test_each_run_gets_its_thread_count_and_no_input(self):
        log = "echo $OMP_NUM_THREADS$(cat) >> log; echo ok"
        words = [log, log, "--threads", "3,5,3", "--repeat", "2"]
        report = self.verify(*words, input="data", env={"OMP_NUM_THREADS": "9"})
        self.assertEqual((self.folder / "log").read_text().split(), ["1", "3", "3", "5", "5"])
        for runs in report["parallel"]:
            self.assertEqual(runs["speedup"], report["serial_seconds"] / runs["seconds"])

    def test_binding_does_not_confine_the_commands(self):
        cpus = jobs.status_of(os.getpid())["Cpus_allowed_list"].strip()
        asking = "grep Cpus_allowed_list /proc/self/status | cut -f2"
        report = self.verify(f"echo {cpus}", asking, *ONCE, env={"OMP_PROC_BIND": "true"})
        self.assertTrue(report["passed"], report["summary"])

    def test_binding_does_not_confine_what_other_commands_start(self):
        cpus = jobs.status_of(os.getpid())["Cpus_allowed_list"].strip()
        asking = self.folder / "asking"
        asking.write_text("#!/bin/sh\ngrep Cpus_allowed_list /proc/self/status | cut -f2\n")
        asking.chmod(0o755)
        for words in [("run", "-np", "1", "--no-bind", asking), ("cc", "a.c")]:
            bound = {"OMP_PROC_BIND": "true", "TALLY_CC": str(asking)}
            self.assertEqual(jobs.run([jobs.TALLY, *words], env=bound).stdout.strip(), cpus)

    def test_how_the_parallel_runs_vary(self):
        counter = "echo >> log; echo 1.00000000000$(wc -l < log)"
        for parallel, expected in [
            ("echo 1.0 in 0.$$ s", [False, False]),
            ("echo 1.00000000000$OMP_NUM_THREADS in 1 s", [False, True]),
            (counter + " in 1 s", [True, True]),
        ]:
            report = self.verify("echo 1.0 in 1 s", parallel, "--threads", "1,2")
            self.assertTrue(report["passed"])
            varies = [report["varies_between_repeats"], report["varies_between_counts"]]
            self.assertEqual(varies, expected)

    def test_a_failed_run_is_named_with_its_errors(self):
        for ending, cause in [
            ("exit 3", "exited with status 3"),
            ("ulimit -c 0; kill -SEGV $$", "was killed by SIGSEGV"),
            ("./absent", "not found"),
        ]:
            failing = f"echo 1; seq 100 >&2; {ending}"
            for verdict, commands in [
                ("parallel_failed", ["echo 1", failing]),
                ("serial_failed", [failing, "echo 1"]),
            ]:
                report = self.verify(*commands)
                self.assertEqual(report["verdict"], verdict)
                self.assertIn(cause, report["summary"])
                self.assertIn("100", report["stderr"])
                self.assertEqual(len(report["stderr"]), 10)

    def test_a_status_is_seen_though_sigchld_is_ignored(self):
        def ignore():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)

        report = self.verify("echo 1", "echo 1; exit 3", preexec_fn=ignore)
        self.assertEqual(report["failure"]["code"], 3)

    # An orphan, and a child in a session of its own.
    FAMILY = "(sleep 600 & echo $! >> new); setsid sleep 600 & echo $! $$ >> new; mv new pids; wait"

    def assert_all_have_ended(self):
        pids = (self.folder / "pids").read_text().split()
        jobs.wait_until(lambda: not any(map(jobs.is_running, pids)))

    def test_a_time_out_stops_the_whole_family(self):
        report = self.verify("echo 1", "trap '' TERM; " + self.FAMILY, "--timeout", "2")
        self.assertEqual(report["failure"]["ending"], "timed_out")
        self.assert_all_have_ended()

    def test_ctrl_c_stops_the_whole_family(self):
        with subprocess.Popen(
            [jobs.TALLY, "verify", "echo 1", self.FAMILY, "--timeout", "60"],
            cwd=self.folder,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as tally:
            jobs.wait_until((self.folder / "pids").exists)
            tally.send_signal(signal.SIGINT)
            self.assertEqual(tally.wait(), -signal.SIGINT)
        self.assert_all_have_ended()

    def test_what_a_command_leaves_running_is_stopped(self):
        self.assertTrue(self.verify("echo 1", "sleep 600 & echo $! >pids; echo 1", *ONCE)["passed"])
        self.assert_all_have_ended()

    def test_the_report_for_people(self):
        parallel = "echo x 1.5 in 2 s; echo y $OMP_NUM_THREADS.0; echo careful >&2"
        done = self.run_verify("echo x 1.0 in 3 s; echo y 1.0", parallel, "--threads", "1,4")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, r"\n +4 +[\d.]+ s +[\d.]+  differs in 3 of 3 runs\n")
        for text in [
            "left out  the timing 3 s in line 1: x 1.0 in 3 s\n",
            "runs differ among themselves: between thread counts\n",
            "first     line 1, with 1 thread, in repeat 1: 1.5 instead of 1.0,",
            "worst     line 2, with 4 threads, in repeat 1: 4.0 instead of 1.0,",
            "stderr    careful\n",
            "FAILED    line 1 differs",
        ]:
            self.assertIn(text, done.stdout)

    def test_the_report_admits_a_forgiven_digit(self):
        done = self.run_verify("echo 0.123", "echo 0.124", *ONCE)
        self.assertIn("to --rtol 1e-09 or to one in the last digit\n", done.stdout)

    def test_bad_usage_gets_one_line_and_runs_nothing(self):
        both = ["touch ran", "touch ran"]
        cases = [([], "two commands"), (both[:1], "two commands"), ([*both, "x"], "two commands")]
        cases += [([" ", both[0]], "empty"), ([*both, "--fast"], "--fast")]
        for option, values in {
            "--threads": ["0", "1,,2", "2,", "x", "1.5"],
            "--repeat": ["0", "-1"],
            "--rtol": ["-1", "inf"],
            "--atol": ["-1"],
            "--timeout": ["0", "soon"],
            "--ignore": ["(", ""],
        }.items():
            cases += [([*both, option, value], option) for value in values]
        for words, text in cases:
            with self.subTest(words=words):
                done = self.run_verify(*words)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertRegex(done.stderr, rf"\Atally: .*{text}.*\n\Z")
        self.assertFalse((self.folder / "ran").exists())


class OpenMp(Case):
    def check(self, *flags):
        source = Path(__file__).with_name("planted_faults.c")
        compiler = shlex.split(os.environ.get("CC", "cc"))
        for name, more in [("serial", []), ("parallel", ["-fopenmp", *flags])]:
            jobs.output_of([*compiler, "-O2", *more, source, "-o", self.folder / name])
        return self.verify("./serial", "./parallel", "--threads", "1,2,4", "--repeat", "2")

    def assert_only_threads_differ(self, report):
        self.assertEqual([runs["differing_runs"] for runs in report["parallel"]], [0, 2, 2])

    def test_a_right_program_passes(self):
        report = self.check()
        self.assertTrue(report["passed"], report["summary"])
        self.assertEqual((report["numbers"], len(report["left_out"])), (2, 1))

    def test_a_wrong_reduction_is_caught(self):
        report = self.check("-DWRONG_REDUCTION")
        self.assert_only_threads_differ(report)
        # Only the last of four threads counts, and the integral from 3/4 is pi - 4 atan(3/4).
        self.assertAlmostEqual(float(report["worst"]["parallel_number"]), 0.5675882184)

    def test_a_race_is_caught(self):
        report = self.check("-DRACE")
        self.assert_only_threads_differ(report)
        self.assertEqual(report["first"]["kind"], "integer")


if __name__ == "__main__":
    unittest.main()
