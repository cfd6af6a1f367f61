"""Stops `tally integrate`, and resumes it.

Usage: integrate_resume_test.py BUILD_DIRECTORY [TESTS...]
"""

import json
import random
import signal
import time
import unittest

from integrating import ENDLESS, PI, RUNS, WAVE, Case, bits, jobs, report, run, started

OFTEN = ("--checkpoint-interval", "1e-6")


class Stops(Case):
    def assert_a_signal_saves(self, number, launch=()):
        saving = [*ENDLESS, "--checkpoint", self.checkpoint]
        with started(*saving, "--checkpoint-interval", "0.05", "--json", launch=launch) as process:
            jobs.wait_until(self.checkpoint.exists)
            process.send_signal(number)
            output, errors = process.communicate(timeout=30)
        self.assertEqual(process.returncode, 75, errors)
        self.assertEqual(errors.count(f"again to resume from {self.checkpoint}"), 1, errors)
        got = json.loads(output)
        self.assertEqual((got["stopped"], got["converged"], got["resumed"]), (True, False, False))
        more = report(*saving, "--time-limit", "0.05", status=75)
        self.assertTrue(more["resumed"])
        self.assertGreaterEqual(more["samples"], got["samples"])

    def test_sigterm(self):
        self.assert_a_signal_saves(signal.SIGTERM)

    def test_sigint(self):
        self.assert_a_signal_saves(signal.SIGINT)

    def test_sigterm_to_the_launcher(self):
        self.assert_a_signal_saves(signal.SIGTERM, jobs.tally_run(3))

    def test_the_time_limit_with_no_checkpoint_is_a_failure(self):
        done = run(*ENDLESS, "--time-limit", "0.3", timeout=30)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, r"\Avalue +2\.[89]\d* \+/- ")
        self.assertRegex(done.stderr, r"time limit.*--checkpoint FILE.*\n\Z")

    def test_an_error_that_is_not_yet_known_is_null(self):
        endless = [*WAVE, "--method", "midpoint", "--samples", "1e15", "--threads", "1"]
        got = report(*endless, "--time-limit", "1e-9", status=1, timeout=30)
        self.assertEqual((got["error"], got["values"][0]["error"]), (None, None))


class Checkpoints(Case):
    def test_a_finished_run_gives_its_result_again(self):
        for method, arguments in RUNS.items():
            with self.subTest(method):
                path = self.folder / method
                first, again = (report(*arguments, "--checkpoint", path) for _ in range(2))
                self.assertEqual((first["resumed"], again["resumed"]), (False, True))
                self.assertEqual(bits(again), bits(first))

    def test_going_on_to_a_tighter_tolerance_equals_an_unbroken_run(self):
        for method, problem, loose, tight in [
            ("adaptive", ["abs(sin(9*x))", "x=0..1"], 1e-3, 1e-10),
            ("midpoint", WAVE, 1e-3, 1e-6),
            ("mc", WAVE, 1e-2, 1e-3),
            ("sobol", WAVE, 1e-3, 1e-7),
            ("vegas", WAVE, 1e-2, 2e-5),
            ("auto", ["x^2+y^2<1", "x=0..1", "y=0..1"], 1e-2, 5e-5),
        ]:
            with self.subTest(method):
                arguments = [*problem, "--method", method, "--device", "cpu", "--rtol"]
                saving = ["--checkpoint", self.folder / method]
                first, second = (report(*arguments, rtol, *saving) for rtol in [loose, tight])
                self.assertTrue(second["resumed"])
                self.assertGreater(second["samples"], first["samples"])
                self.assertEqual(bits(second), bits(report(*arguments, tight)))

    def test_another_spelling_is_the_same_problem(self):
        report(*PI, "--checkpoint", self.checkpoint)
        got = report("4 / (1 + x**2)", "x=0..2/2", "--checkpoint", self.checkpoint)
        self.assertTrue(got["resumed"])

    def assert_refused(self, content, *arguments):
        self.checkpoint.write_bytes(content)
        self.assert_fails(run(*arguments, "--checkpoint", self.checkpoint), 2, "run.ckpt")
        self.assertEqual(self.checkpoint.read_bytes(), content)
        self.assertEqual(list(self.folder.iterdir()), [self.checkpoint])

    def test_a_damaged_file_is_refused_and_untouched(self):
        report(*PI, "--checkpoint", self.checkpoint)
        good = self.checkpoint.read_bytes()
        damaged = [b"my notes\n", good[:5], good[: len(good) // 2], good[:-1], good + b"\0"]
        for at in [0, 9, len(good) // 2, len(good) - 1]:
            damaged.append(good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :])
        for number, content in enumerate(damaged):
            with self.subTest(number):
                self.assert_refused(content, *PI)

    def test_another_problems_file_is_refused_and_untouched(self):
        few = ["--samples", "1e4"]
        report(*WAVE, *few, "--method", "mc", "--checkpoint", self.checkpoint)
        good = self.checkpoint.read_bytes()
        for arguments in [
            ["sin(x*y)+y", *WAVE[1:], "--method", "mc"],
            [*WAVE[:2], "y=0..2", "--method", "mc"],
            [*WAVE, "z=0..1", "--method", "mc"],
            [*WAVE, "--method", "sobol"],
            [*WAVE, "--method", "mc", "--seed", "2"],
        ]:
            with self.subTest(arguments):
                self.assert_refused(good, *arguments, *few)

    def test_a_file_that_cannot_be_saved_ends_the_run_at_once(self):
        done = run(*ENDLESS, "--checkpoint", self.folder / "missing/run.ckpt", timeout=30)
        self.assert_fails(done, 1, "missing/run.ckpt")


class Kills(Case):
    def kill_soon_after_a_save(self, arguments, pes, threads, delay):
        """Returns whether the run was still going."""

        def saved():
            return self.checkpoint.read_bytes() if self.checkpoint.exists() else None

        before = saved()
        launch = jobs.tally_run(pes) if pes > 1 else []
        with started(*arguments, "--threads", threads, *OFTEN, launch=launch) as process:
            while saved() == before and process.poll() is None:
                time.sleep(0.0005)
            time.sleep(delay)
        self.assertIn(process.returncode, [0, -signal.SIGKILL])
        return process.returncode != 0

    def test_a_run_resumes_on_other_hardware_with_the_same_bits(self):
        chance = random.Random(1)
        for method, arguments in RUNS.items():
            with self.subTest(method):
                if method == "adaptive":
                    arguments = ["abs(sin(200*x)); log(x)", *arguments[1:]]
                else:
                    arguments = [*arguments[:-1], "4e6"]
                unbroken = report(*arguments, "--threads", "1")
                saving = [*arguments, "--checkpoint", self.checkpoint]
                # A run can end before its kill on a busy machine, so one may take several tries.
                for _ in range(10):
                    self.checkpoint.unlink(missing_ok=True)
                    kills = sum(
                        self.kill_soon_after_a_save(
                            saving, pes, threads, chance.uniform(0, unbroken["seconds"] / 4)
                        )
                        for pes, threads in [(1, 1), (3, 1), (1, 5), (2, 2)]
                    )
                    resumed = report(*saving, "--threads", "3")
                    self.assertTrue(resumed["resumed"])
                    self.assertEqual(bits(resumed), bits(unbroken))
                    if kills > 0:
                        break
                self.assertGreater(kills, 0)


if __name__ == "__main__":
    unittest.main(verbosity=2)
