"""The NVSHMEM examples, against plain Python. Usage: SCRIPT BUILD_DIRECTORY [TESTS...]"""

import collections
import math
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs


def split_mix(seed, count):
    mask = (1 << 64) - 1
    for _ in range(count):
        seed = (seed + 0x9E3779B97F4A7C15) & mask
        bits = ((seed ^ seed >> 30) * 0xBF58476D1CE4E5B9) & mask
        bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & mask
        yield bits ^ bits >> 31


def jacobi_residual(side, sweeps):
    grid = [[1.0] + [0.0] * (side + 1) for _ in range(side + 2)]
    inside = range(1, side + 1)
    for _ in range(sweeps):
        old, grid = grid, [row[:] for row in grid]
        for i in inside:
            for j in inside:
                grid[i][j] = (old[i][j - 1] + old[i][j + 1] + old[i - 1][j] + old[i + 1][j]) / 4
    # Python's own sum is compensated.
    total = 0.0
    for i in inside:
        row = 0.0
        for j in inside:
            row += (grid[i][j] - old[i][j]) * (grid[i][j] - old[i][j])
        total += row
    return math.sqrt(total)


class Examples(jobs.GpuCase):
    def outputs(self, name):
        for pes in range(1, 5):
            program = jobs.BUILD / f"examples/nvshmem_{name}"
            yield pes, jobs.output_of([*jobs.tally_run(pes), program])

    def test_pi(self):
        darts = 1_000_003
        for pes, output in self.outputs("pi"):
            hits = sum(
                (bits >> 40) ** 2 + (bits & 0xFFFFFF) ** 2 < 1 << 48
                for pe in range(pes)
                for bits in split_mix(pe, len(range(pe, darts, pes)))
            )
            self.assertEqual(
                output, f"{hits} hits of {darts}: pi is about {4 * hits / darts:.6f}\n"
            )

    def test_ring(self):
        for pes, output in self.outputs("ring"):
            lines = [
                f"PE {pe} has 1000 of 1000 right, from PE {(pe - 1) % pes}" for pe in range(pes)
            ]
            self.assertEqual(sorted(output.splitlines()), lines)

    def test_histogram(self):
        counts = collections.Counter(bits % 6 + bits // 6 % 6 + 2 for bits in split_mix(0, 100_000))
        for _, output in self.outputs("histogram"):
            self.assertEqual(output, "".join(f"{k:2}: {counts[k]}\n" for k in range(2, 13)))

    def test_jacobi(self):
        residual = jacobi_residual(61, 100)
        for _, output in self.outputs("jacobi"):
            self.assertEqual(float.fromhex(output.split()[-1].strip("()")), residual)


if __name__ == "__main__":
    unittest.main(verbosity=2)
