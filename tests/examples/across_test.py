"""Checks the examples of many processes. Usage: across_test.py BUILD_DIRECTORY [TESTS...]"""

import math
import struct
import sys
import unittest
from fractions import Fraction
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs

EXAMPLES = jobs.BUILD / "examples"


class PiAcross(unittest.TestCase):
    # The expected figures are from tests/data/known_answers.py.
    TOTAL = "total  3.1410808\n"

    def test_alone(self):
        self.assertEqual(
            jobs.output_of([EXAMPLES / "pi_across"]), "PE 0   3.1410808\n" + self.TOTAL
        )

    def test_each_of_three_pes_has_its_own_estimate(self):
        self.assertEqual(
            jobs.output_of([*jobs.tally_run(3), EXAMPLES / "pi_across"]),
            "PE 0   3.1414830\nPE 1   3.1411155\nPE 2   3.1406439\n" + self.TOTAL,
        )


class Ring(unittest.TestCase):
    def test_each_pe_holds_its_predecessors_data(self):
        for pes in [1, 2, 3, 7]:
            lines = jobs.output_of([*jobs.tally_run(pes), EXAMPLES / "ring"]).splitlines()
            firsts = [100 * pe for pe in [pes - 1, *range(pes - 1)]]
            expected = [f"PE {pe} holds {k} {k + 1} {k + 2}" for pe, k in enumerate(firsts)]
            self.assertEqual(sorted(lines), expected)


def exact_dot(x, y):
    return float(sum(Fraction(a) * Fraction(b) for a, b in zip(x, y, strict=True)))


def laplacian(p, side):
    def at(row, column):
        return p[row * side + column] if 0 <= row < side and 0 <= column < side else 0.0

    return [
        4 * at(i, j) - at(i, j - 1) - at(i, j + 1) - at(i - 1, j) - at(i + 1, j)
        for i in range(side)
        for j in range(side)
    ]


class ConjugateGradients(unittest.TestCase):
    SIDE = 24

    def serial_steps(self):
        """The example's lines, from one process whose dot products are rational numbers."""
        b = [1 / (i + 1) for i in range(self.SIDE**2)]
        x, r, p = [0.0] * len(b), b, b
        squares = exact_dot(r, r)
        lines = []
        while math.sqrt(squares) >= 1e-12:
            q = laplacian(p, self.SIDE)
            alpha = squares / exact_dot(p, q)
            x = [old + alpha * step for old, step in zip(x, p, strict=True)]
            r = [old - alpha * step for old, step in zip(r, q, strict=True)]
            before, squares = squares, exact_dot(r, r)
            p = [new + squares / before * old for new, old in zip(r, p, strict=True)]
            bits = sum(struct.unpack(f"{len(x)}Q", struct.pack(f"{len(x)}d", *x))) % 2**64
            lines.append(f"{len(lines) + 1:<4}  {math.sqrt(squares):.16e}  {bits:016x}")
        self.assertLess(math.dist(laplacian(x, self.SIDE), b), 2e-12)
        return lines

    def test_every_iterate_has_the_same_bits_on_any_number_of_ranks(self):
        expected = self.serial_steps()
        for ranks in [1, 2, 3, 7]:
            output = jobs.output_of([*jobs.mpirun(ranks), EXAMPLES / "conjugate_gradients"])
            self.assertEqual(output.splitlines()[1:], expected, ranks)

    def test_tally_run_warns_that_it_is_no_mpi_launcher(self):
        jobs.mpirun(1)  # skips without MPI
        quiet = {"ASAN_OPTIONS": "detect_leaks=0"}
        done = jobs.run([*jobs.tally_run(2), EXAMPLES / "conjugate_gradients"], env=quiet)
        self.assertEqual(done.stderr.count("start an MPI program with mpirun"), 1, done)


if __name__ == "__main__":
    unittest.main(verbosity=2)
