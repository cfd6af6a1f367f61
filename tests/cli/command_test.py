"""Runs the tally command as a user would. Usage: command_test.py PATH_TO_TALLY [TESTS...]"""

import json
import math
import os
import pty
import resource
import select
import signal
import subprocess
import sys
import time
import unittest
from fractions import Fraction

TALLY = sys.argv.pop(1)
PI = Fraction("3.14159265358979323846264338327950")


def run(*arguments, **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(
        [TALLY, *arguments], stderr=subprocess.PIPE, text=True, timeout=600, check=False, **options
    )


def report(*arguments):
    done = run(*arguments, "--json")
    if done.returncode != 0 or done.stderr:
        raise AssertionError(done)
    return json.loads(done.stdout)


def require_gpu(test):
    if not report("info")["gpus"]:
        test.assertNotIn("TALLY_TEST_REQUIRE_GPU", os.environ)
        test.skipTest("no GPU")


class Case(unittest.TestCase):
    def assert_fails(self, done, status, text):
        self.assertEqual(done.returncode, status, done)
        self.assertFalse(done.stdout)
        self.assertRegex(done.stderr, r"\Atally: [^\n]+\n\Z")
        self.assertIn(text, done.stderr)

    def assert_interrupts_with_a_bar(self, device):
        ours, theirs = pty.openpty()
        arguments = [TALLY, "pi", "--device", device, "--samples", "1e17"]
        with subprocess.Popen(
            arguments,
            stderr=theirs,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            try:
                shown = b""
                deadline = time.monotonic() + 60
                while b"left" not in shown and time.monotonic() < deadline:
                    if select.select([ours], [], [], 1)[0]:
                        shown += os.read(ours, 1000)
                self.assertRegex(shown.decode(), r"\r +0% \[ +\] [\d.]+ \w+ left")
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.wait(60), -signal.SIGINT)
            finally:
                process.kill()
                os.close(ours)
                os.close(theirs)


class Results(Case):
    # The expected figures are from tests/data/known_answers.py.
    def test_darts(self):
        got = report("pi", "--samples", "20,000,001", "--seed", "7")
        self.assertEqual(float.fromhex(got["hex"]), float.fromhex("0x1.921ccdf24e909p+1"))
        share = math.pi / 4
        self.assertAlmostEqual(got["error"], 4 * math.sqrt(share * (1 - share) / 2e7), 6)

    def test_midpoint(self):
        got = report("pi", "--samples", "1001", "--method", "midpoint")
        self.assertEqual(float.fromhex(got["hex"]), float.fromhex("0x1.921fb5f6dc507p+1"))

    def test_trials_of_darts(self):
        got = report("pi", "--samples", "100001", "--seed", "7", "--trials", "3")
        self.assertEqual(got["trials"], [3.144688553114469, 3.144328556714433, 3.1368086319136808])
        self.assertAlmostEqual(got["value"], sum(got["trials"]) / 3, 14)
        share = math.pi / 4
        self.assertAlmostEqual(got["error"], 4 * math.sqrt(share * (1 - share) / 300003), 4)

    def test_trials_of_the_midpoint_rule(self):
        got = report("pi", "--samples", "1001", "--method", "midpoint", "--trials", "25")
        self.assertEqual(got["trials"], [float.fromhex("0x1.921fb5f6dc507p+1")] * 25)
        self.assertEqual(got["value"], got["trials"][0])

    def test_the_text_shows_the_first_trials(self):
        shown = run("pi", "--samples", "1", "--trials", "1e5").stdout
        self.assertRegex(shown, r"\Atrial 1 +[04]\n(trial.*\n){19} +and 99,980 more")
        self.assertIn("100,000 x 1 darts", shown)

    def test_the_midpoint_error_is_a_bound(self):
        for steps in ["1", "2", "3", "1000", "1e6", "12345677", "3e8"]:
            got = report("pi", "--samples", steps, "--method", "midpoint")
            self.assertLessEqual(abs(Fraction(got["value"]) - PI), got["error"], steps)

    def test_json_keys(self):
        got = report("pi", "--samples", "10", "--device", "cpu")
        self.assertEqual(float.fromhex(got.pop("hex")), got.pop("value"))
        self.assertGreater(got.pop("error"), 0)
        self.assertGreater(got.pop("seconds"), 0)
        self.assertIn("under 100 darts", got.pop("warnings")[0])
        self.assertEqual(
            got, {"samples": 10, "converged": True, "method": "darts", "device": "cpu", "pes": 1}
        )

    def test_text_goes_to_standard_output_alone(self):
        done = run("pi", "--threads", "3")
        self.assertRegex(done.stdout, r"pi +3\.14\d+ \+/- ")
        self.assertIn("100,000,000 darts", done.stdout)
        self.assertIn("3 CPU threads", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_progress_shows_on_a_terminal_and_ctrl_c_ends_the_run(self):
        self.assert_interrupts_with_a_bar("cpu")

    def test_info(self):
        done = run("info", env={**os.environ, "OMP_NUM_THREADS": "5"})
        for line in ["vector unit +\\w", "threads +5\n", "GPU", "CUDA", "MPI"]:
            self.assertRegex(done.stdout, line)

    def test_help_and_version(self):
        for command in [[], ["pi"], ["integrate"], ["run"], ["info"], ["cc"], ["c++"]]:
            done = run(*command, "--help")
            self.assertEqual(done.returncode, 0)
            self.assertIn("Examples:\n  tally ", done.stdout)
            self.assertEqual(run("help", *command).stdout, done.stdout)
        self.assertEqual(run("--version").stdout, f"tally {report('info')['version']}\n")


class Failures(Case):
    def test_bad_usage(self):
        for arguments, text in [
            ([], "choose a command"),
            (["pie"], "pie"),
            (["pi", "--sample", "5"], "--sample"),
            (["pi", "--samples"], "--samples"),
            (["pi", "--samples", "ten\nthousand"], "not a count"),
            (["pi", "--samples", "-5"], "negative"),
            (["pi", "--samples", "0"], "out of range"),
            (["pi", "--samples", "1e16", "--method", "midpoint"], "out of range"),
            (["pi", "--trials", "0"], "--trials"),
            (["pi", "--trials", "1e6", "--samples", "1e13"], "too many"),
            (["pi", "--seed", ""], "--seed"),
            (["pi", "--method", "needles"], "darts"),
            (["pi", "--threads", "1e6"], "--threads"),
            (["pi", "--threads", "2", "--device", "gpu"], "--threads is for the CPU"),
            (["c++"], "nothing to compile"),
        ]:
            with self.subTest(arguments):
                self.assert_fails(run(*arguments), 2, text)

    def test_no_gpu(self):
        hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
        self.assert_fails(run("pi", "--device", "gpu", env=hidden), 1, "no GPU")

    def test_no_compiler(self):
        missing = {**os.environ, "TALLY_NVCC": "no-such-nvcc"}
        self.assert_fails(run("c++", "a.cu", env=missing), 1, "no-such-nvcc")

    def test_a_full_disk(self):
        with open("/dev/full", "w") as full:
            self.assert_fails(run("pi", "--samples", "100", stdout=full), 1, "cannot write")


class Memory(Case):
    def test_running_out(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

        self.assert_fails(run("pi", "--threads", "4000", preexec_fn=limit), 1, "out of memory")

    def test_small_thread_stacks(self):
        for method in ["darts", "midpoint"]:
            small = {**os.environ, "OMP_STACKSIZE": "64K"}
            done = run("pi", "--threads", "3", "--method", method, env=small)
            self.assertEqual(done.returncode, 0, done)

    def test_it_stays_under_30_megabytes(self):
        for method in ["darts", "midpoint"]:
            arguments = [TALLY, "pi", "--device", "cpu", "--method", method, "--samples", "2e9"]
            child = os.posix_spawn(TALLY, arguments, os.environ)
            _, status, usage = os.wait4(child, 0)
            self.assertEqual(status, 0)
            self.assertLess(usage.ru_maxrss * 1024, 30e6)


def hex_of_ten_billion(method, *where):
    return report("pi", "--samples", "1e10", "--method", method, *where)["hex"]


class SameBits(Case):
    def test_on_any_thread_count(self):
        for method, tolerance in [("darts", 1e-4), ("midpoint", 1e-15)]:
            found = {hex_of_ten_billion(method, "--threads", count) for count in "127"}
            self.assertEqual(len(found), 1, found)
            self.assertAlmostEqual(float.fromhex(found.pop()), math.pi, delta=tolerance)


class Gpu(Case):
    def setUp(self):
        require_gpu(self)

    def test_same_bits_as_the_cpu(self):
        for method in ["darts", "midpoint"]:
            self.assertEqual(
                hex_of_ten_billion(method, "--device", "gpu"),
                hex_of_ten_billion(method, "--device", "cpu"),
            )

    def test_trials_have_the_bits_of_the_cpu(self):
        for method in ["darts", "midpoint"]:
            for shape in [("10", "100000001"), ("100000", "7")]:
                arguments = ["pi", "--method", method, "--trials", shape[0], "--samples", shape[1]]
                on_gpu, on_cpu = (report(*arguments, "--device", on) for on in ["gpu", "cpu"])
                self.assertEqual(on_gpu["trials"], on_cpu["trials"])

    def test_auto_takes_the_gpu(self):
        self.assertEqual(report("pi")["device"], "gpu")

    def test_ctrl_c_ends_the_run(self):
        self.assert_interrupts_with_a_bar("gpu")


if __name__ == "__main__":
    unittest.main(verbosity=2)
