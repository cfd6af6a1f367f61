"""What the tests of `tally integrate` share."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs

INTEGRATE = (jobs.TALLY, "integrate")
PI = ("4/(1+x^2)", "x=0..1")
WAVE = ("sin(x*y)+x", "x=0..2", "y=0..1")
ENDLESS = (*WAVE, "--method", "mc", "--samples", "1e15", "--threads", "1")
# A run for each method, of many passes, with two values and no round numbers.
PLANE = ("exp(-x*y)*sin(3*x); sqrt(x+y)", "x=0..2", "y=0..1")
RUNS = {
    "adaptive": ("abs(sin(30*x)); log(x)", "x=0..2", "--method", "adaptive"),
    **{
        method: (*PLANE, "--method", method, "--samples", "500001")
        for method in ["auto", "midpoint", "mc", "sobol", "vegas"]
    },
}


def cube(dimensions):
    return [f"x{d}=0..1" for d in range(dimensions)]


def run(*arguments, launch=(), **options):
    return jobs.run([*launch, *INTEGRATE, *arguments], **options)


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


def report(*arguments, status=0, **options):
    """Fails unless the whole output is one JSON object. With a `status` of None, any will do."""
    done = run("--json", *arguments, **options)
    if status not in (None, done.returncode) or not done.stdout:
        raise AssertionError(done)
    return json.loads(done.stdout, parse_constant=refuse_constant)


def bits(got):
    """All of a report that no hardware, stop or resume may change."""
    varying = {"device", "pes", "seconds", "resumed"}
    return {key: value for key, value in got.items() if key not in varying}


@contextlib.contextmanager
def started(*arguments, launch=(), stderr=subprocess.PIPE):
    """The running command, which is killed at the end with all that it started."""
    with subprocess.Popen(
        [str(word) for word in [*launch, *INTEGRATE, *arguments]],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.communicate()


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        super().setUp()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.checkpoint = self.folder / "run.ckpt"

    def assert_fails(self, done, status, text):
        """With no result, and one message, however many PEs ran."""
        self.assertEqual((done.returncode, done.stdout), (status, ""), done)
        # A launcher adds which PE was the first to exit.
        lines = re.findall(r"^tally: (?!PE \d+ exited with).*", done.stderr, re.MULTILINE)
        self.assertEqual(len(lines), 1, done.stderr)
        self.assertIn(text, lines[0])

    def assert_near(self, got, expected):
        """Within four of its errors, and the rounding of `expected`."""
        delta = 4 * got["error"] + 4e-16 * abs(expected)
        self.assertAlmostEqual(got["value"], expected, delta=delta, msg=got)
