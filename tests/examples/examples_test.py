"""Checks the larger examples. Usage: examples_test.py THEIR_DIRECTORY [TESTS...]"""

import itertools
import math
import os
import random
import re
import statistics
import subprocess
import sys
import unittest
from pathlib import Path

EXAMPLES = Path(sys.argv.pop(1))
NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}


def run(name, *arguments, env=None):
    command = [EXAMPLES / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=900, env=env, check=True)


def hydro(*arguments):
    lines = run("hydro", *arguments).stdout.splitlines()
    return dict(line.rsplit(maxsplit=1) for line in lines)


class AsianOption(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        lines = run("asian_option", env=NO_GPU).stdout.splitlines()
        figures = [re.fullmatch(r"(\w+) +(\S+) \+/- (\S+)", line).groups() for line in lines]
        cls.prices = {name: (float(value), float(error)) for name, value, error in figures}

    def test_the_geometric_average_has_kemna_and_vorst_s_price(self):
        spot, strike, rate, volatility, dates = 100, 100, 0.05, 0.2, 12
        mean = math.log(spot) + (rate - volatility**2 / 2) * (dates + 1) / (2 * dates)
        variance = volatility**2 * (dates + 1) * (2 * dates + 1) / (6 * dates**2)
        low = (mean - math.log(strike)) / math.sqrt(variance)
        normal = statistics.NormalDist().cdf
        payoff = math.exp(mean + variance / 2) * normal(low + math.sqrt(variance))
        value, error = self.prices["geometric"]
        expected = math.exp(-rate) * (payoff - strike * normal(low))
        self.assertAlmostEqual(value, expected, delta=4 * error)
        self.assertLess(error, 1e-3 * value)

    def test_the_arithmetic_average_has_the_price_that_a_simulation_gives(self):
        # The two payoffs differ so little that a few paths price their difference.
        draw = random.Random(1)
        gaps = []
        for _ in range(20_000):
            steps = (draw.gauss(0.03 / 12, 0.2 / math.sqrt(12)) for _ in range(12))
            path = [100 * math.exp(x) for x in itertools.accumulate(steps)]
            means = statistics.fmean(path), statistics.geometric_mean(path)
            gaps.append(math.exp(-0.05) * (max(means[0] - 100, 0) - max(means[1] - 100, 0)))
        gap = self.prices["arithmetic"][0] - self.prices["geometric"][0]
        error = statistics.stdev(gaps) / math.sqrt(len(gaps))
        self.assertAlmostEqual(gap, statistics.fmean(gaps), delta=4 * error)


class Hydro(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.serial = hydro("--threads", "1")

    def test_a_thousand_steps_have_the_same_bits_on_any_thread_count(self):
        for threads in ["2", "7"]:
            self.assertEqual(hydro("--threads", threads), self.serial)

    def test_energy_is_conserved(self):
        self.assertAlmostEqual(float(self.serial["energy"]), 1 + 1e-9, delta=1e-12)

    def test_the_shock_is_where_sedov_s_solution_puts_it(self):
        # The box is an octant of a blast of 8 units. At gamma 1.4, R = 1.033 (E t^2 / rho)^(1/5).
        radius = 1.033 * (8 * float(self.serial["time"]) ** 2) ** 0.2
        self.assertAlmostEqual(float(self.serial["shock radius"]), radius, delta=1.5 / 24)

    def test_atomics_drift(self):
        drifted = hydro("--threads", "2", "--atomics")
        self.assertNotEqual(drifted["state"], self.serial["state"])
        self.assertNotEqual(drifted["state"], hydro("--threads", "1", "--atomics")["state"])
        self.assertAlmostEqual(float(drifted["time"]) / float(self.serial["time"]), 1, delta=1e-6)


class Particles(unittest.TestCase):
    def test_each_layer_agrees_with_theory(self):
        rows = [line.split() for line in run("particles").stdout.splitlines()[1:]]
        self.assertEqual(len(rows), 8)
        for layer, mean, error in rows:
            # Each layer passes a particle with chance 0.8, and a share of its weight that is
            # uniform in (1/2, 1).
            first = (0.8 * 3 / 4) ** int(layer) / 4
            second = (0.8 * 7 / 12) ** int(layer) / 12
            true_error = math.sqrt((second - first**2) / 1e6)
            self.assertAlmostEqual(float(mean), first, delta=4 * true_error)
            self.assertAlmostEqual(float(error) / true_error, 1, delta=0.01)

    def test_the_same_bits_on_any_thread_count_and_any_gpu(self):
        for threads in ["1", "7"]:
            on_cpu = run("particles", env={**NO_GPU, "OMP_NUM_THREADS": threads})
            self.assertEqual(on_cpu.stdout, run("particles").stdout)


class Gpu(unittest.TestCase):
    def setUp(self):
        if (
            not (EXAMPLES / "nested_launches").exists()
            or "skipped" in run("nested_launches").stdout
        ):
            self.assertNotIn("TALLY_TEST_REQUIRE_GPU", os.environ)
            self.skipTest("no GPU")

    def test_hydro_has_the_bits_of_the_cpu(self):
        self.assertEqual(hydro("--gpu"), hydro())

    def test_the_asian_option_has_the_price_of_the_cpu(self):
        self.assertEqual(run("asian_option").stdout, run("asian_option", env=NO_GPU).stdout)

    def test_hydro_s_atomics_drift_from_run_to_run(self):
        self.assertGreater(len({hydro("--gpu", "--atomics")["state"] for _ in range(3)}), 1)

    def test_nested_launches(self):
        *depths, last = run("nested_launches").stdout.splitlines()
        expected = []
        every_term = []
        for depth in range(8):
            threads = 200 >> depth
            terms = [1 / (thread + 1) for thread in range(2 * threads)]
            expected.append([depth, 2, threads, math.fsum(terms[:threads]), math.fsum(terms)])
            every_term += terms
        self.assertEqual([list(map(float, re.findall(r"[\d.]+", row))) for row in depths], expected)
        self.assertEqual(float(last.split()[-1]), math.fsum(every_term))


if __name__ == "__main__":
    unittest.main(verbosity=2)
