"""Runs `tally pi` as several PEs. Usage: pi_across_test.py BUILD_DIRECTORY [TESTS...]"""

import json
import re
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs

PI = (jobs.TALLY, "pi")
# The expected figures are from tests/data/known_answers.py.
DARTS = ("--samples", "20000001", "--seed", "7")
DARTS_HEX = "0x1.921ccdf24e909p+1"
MIDPOINT = ("--samples", "1001", "--method", "midpoint")
MIDPOINT_HEX = "0x1.921fb5f6dc507p+1"
TRIALS = ("--samples", "100001", "--seed", "7", "--trials", "3")
TRIAL_VALUES = [3.144688553114469, 3.144328556714433, 3.1368086319136808]


def report(launch, *arguments, device="cpu"):
    """Fails unless the whole output is one JSON object."""
    return json.loads(jobs.output_of([*launch, *PI, *arguments, "--device", device, "--json"]))


class Case(unittest.TestCase):
    def assert_known_answers(self, launcher, pes, device="cpu"):
        for arguments, key, expected in [
            (DARTS, "hex", DARTS_HEX),
            (MIDPOINT, "hex", MIDPOINT_HEX),
            (TRIALS, "trials", TRIAL_VALUES),
        ]:
            with self.subTest(pes=pes, arguments=arguments):
                got = report(launcher(pes), *arguments, device=device)
                self.assertEqual((got[key], got["pes"], got["device"]), (expected, pes, device))

    def assert_fails_once(self, command, status, text):
        done = jobs.run(command, timeout=60)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done)
        # The launcher adds which PE was the first to exit.
        lines = re.findall(r"^tally: (?!PE \d+ exited with).*", done.stderr, re.MULTILINE)
        self.assertEqual(len(lines), 1, done.stderr)
        self.assertRegex(done.stderr, text)


def with_options_on_pe_1(*options):
    script = f'test "$TALLY_PE" = 1 && set -- "$@" {" ".join(options)}; exec "$@"'
    return [*jobs.tally_run(3), "sh", "-c", script, "sh", *PI]


class TallyRun(Case):
    def test_the_same_bits_on_any_number_of_pes(self):
        for pes in [1, 2, 3, 16]:
            self.assert_known_answers(jobs.tally_run, pes)

    def test_any_shape_gives_the_report_of_one_process(self):
        for method in ["darts", "midpoint"]:
            for shape in [["1"], ["2", "--trials", "2"], ["77", "--trials", "1001"]]:
                arguments = ["--method", method, "--samples", *shape]
                alone, divided = (report(launch, *arguments) for launch in [[], jobs.tally_run(3)])
                self.assertEqual(divided | {"seconds": 0, "pes": 1}, alone | {"seconds": 0})

    def test_text_warnings_and_help_come_once(self):
        done = jobs.run([*jobs.tally_run(3), *PI, "--samples", "10", "--threads", "1"])
        self.assertRegex(done.stdout, r"\Api .*\nhex .*\nsamples .*\ntime .* on 3 PEs; .*\n\Z")
        self.assertRegex(done.stderr, r"\Atally: warning: under 100 darts.*\n\Z")
        self.assertEqual(
            jobs.output_of([*jobs.tally_run(3), *PI, "--help"]), jobs.output_of([*PI, "--help"])
        )

    def test_errors_come_once(self):
        launch = [*jobs.tally_run(3), "env", "CUDA_VISIBLE_DEVICES=", *PI]
        self.assert_fails_once([*launch, "--sample", "5"], 2, "--sample")
        self.assert_fails_once([*launch, "--samples", "0"], 2, "out of range")
        self.assert_fails_once([*launch, "--device", "gpu"], 1, "no GPU")

    def test_a_failure_of_one_pe_names_it(self):
        command = ["env", "CUDA_VISIBLE_DEVICES=", *with_options_on_pe_1("--device", "gpu")]
        self.assert_fails_once(command, 1, "on PE 1: no GPU")

    def test_pes_may_differ_in_their_threads(self):
        output = jobs.output_of([*with_options_on_pe_1("--threads", "3"), *DARTS])
        self.assertIn(DARTS_HEX, output)

    def test_pes_that_differ_in_their_seeds_end_the_job(self):
        both = "(?s)(?=.*--seed 1 )(?=.*--seed 9 )"
        self.assert_fails_once(with_options_on_pe_1("--seed", "9"), 1, both)


class Mpirun(Case):
    def test_the_same_bits_on_any_number_of_pes(self):
        for pes in [1, 2, 3, 16]:
            self.assert_known_answers(jobs.mpirun, pes)

    def test_errors_come_once(self):
        self.assert_fails_once([*jobs.mpirun(3), *PI, "--samples", "0"], 2, "out of range")


class TwoHosts(Case):
    def test_the_same_bits(self):
        for pes in [2, 5]:
            self.assert_known_answers(jobs.two_hosts, pes)


class Gpu(Case, jobs.GpuCase):
    def test_the_same_bits(self):
        for pes in [2, 3]:
            self.assert_known_answers(jobs.tally_run, pes, device="gpu")


if __name__ == "__main__":
    unittest.main(verbosity=2)
