"""Derives the figures that the tests and examples expect, with none of tally's code.

Run it with NumPy installed; it prints them.
"""

import math
import struct
from fractions import Fraction

import numpy as np

WORD = np.uint64(0xFFFFFFFF)
HALF = np.uint64(32)


def first_blocks(seed, streams, step=0):
    """The first Philox4x32-10 block of each of the first `streams` streams."""
    zero = np.zeros(streams, np.uint64)
    w = [zero, zero + np.uint64(step), np.arange(streams, dtype=np.uint64), zero]
    for turn in range(10):
        k0 = np.uint64((seed + turn * 0x9E3779B9) % 2**32)
        k1 = np.uint64(((seed >> 32) + turn * 0xBB67AE85) % 2**32)
        p, q = w[0] * np.uint64(0xD2511F53), w[2] * np.uint64(0xCD9E8D57)
        w = [(q >> HALF) ^ w[1] ^ k0, q & WORD, (p >> HALF) ^ w[3] ^ k1, p & WORD]
    return w


def uniform_pairs(seed, streams):
    w = first_blocks(seed, streams)
    return [((w[k] | w[k + 1] << HALF) // np.uint64(4096) + 0.5) / 2**52 for k in (0, 2)]


def command_darts(seed, darts, trial=0):
    w = first_blocks(seed, (darts + 1) // 2, trial)
    # As integers, so that a fused multiply-add rounds only where float32 is named.
    c = [word.astype(np.int32).astype(np.float32).astype(np.int64) for word in w]
    rest = [(y * y - 2**62).astype(np.float32).astype(np.int64) for y in c[1::2]]
    inside = np.stack([x * x + r < 0 for x, r in zip(c[::2], rest, strict=True)], axis=1)
    return 4 * int(inside.ravel()[:darts].sum()) / darts


def command_midpoint(steps):
    x = (np.arange(steps) + 0.5) * (1 / steps)
    return math.fsum(4 / (1 + x * x)) / steps


def fma(a, b, c):
    return float(Fraction(a) * Fraction(b) + Fraction(c))


def horner(x, coefficients):
    total = 0.0
    for c in reversed(coefficients):
        total = fma(total, x, c)
    return total


def normal_pair(u, v):
    m, k = math.frexp(u)
    if m < math.sqrt(0.5):
        m, k = 2 * m, k - 1
    s = (m - 1) / (m + 1)
    series = horner(s * s, [-4 / (2 * n + 1) for n in range(11)])
    radius = math.sqrt(fma(k, -2 * math.log(2), s * series))
    quarters = int(fma(v, 4, 0.5))
    x = fma(v, 4, -quarters) * (math.pi / 2)
    sine = x * horner(x * x, [(-1) ** n / math.factorial(2 * n + 1) for n in range(9)])
    cosine = horner(x * x, [(-1) ** n / math.factorial(2 * n) for n in range(9)])
    for _ in range(quarters):
        cosine, sine = -sine, cosine
    return radius * cosine, radius * sine


def normals_checksum(seed, streams):
    total = 0
    for u, v in zip(*uniform_pairs(seed, streams), strict=True):
        first, second = struct.unpack("QQ", struct.pack("dd", *normal_pair(u, v)))
        total += (first + 3 * second) % 2**32
    return total


def main():
    print("first_sum example", f"{math.fsum(1 / np.arange(1, 10**8 + 1)):.17g}")
    x, y = uniform_pairs(1, 10**7)
    print("darts example", f"{4 * int((x * x + y * y < 1).sum()) / 10**7:.7f}")
    thirds = np.array_split(x * x + y * y < 1, 3)
    print("pi_across example", [f"{4 * int(part.sum()) / len(part):.7f}" for part in thirds])
    print("two_files example", f"{command_midpoint(2**26):.15f}")
    print("normals checksum", normals_checksum(1, 5000))
    print("tally pi --samples 20000001 --seed 7", command_darts(7, 20_000_001).hex())
    trials = [command_darts(7, 100_001, trial) for trial in range(3)]
    print("tally pi --samples 100001 --seed 7 --trials 3", trials)
    print("tally pi --samples 1001 --method midpoint", command_midpoint(1001).hex())


if __name__ == "__main__":
    main()
