"""Starts programs as several PEs, in each of the ways that users do.

A script that imports it is run as: SCRIPT BUILD_DIRECTORY [unittest's arguments]
"""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import time
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop(1)).resolve()
SOURCE = Path(__file__).resolve().parents[2]
TALLY = BUILD / "bin/tally"
COMPAT = next(BUILD.glob("lib*/**/tally/compat"))
TWO_HOSTS = SOURCE / "scripts/two-hosts.sh"
# With these options of mpirun, each PE is a machine of its own.
APART = ("-x", "TALLY_SHARED_MEMORY=0")


def run(command, timeout=300, env=None, **options):
    """Returns the finished process, with its output as text. `env` adds to the environment."""
    words = [str(word) for word in command]
    return subprocess.run(
        words,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
        **({"stdin": subprocess.DEVNULL} if "input" not in options else {}),
        **options,
    )


def output_of(command, **options):
    done = run(command, **options)
    if done.returncode != 0:
        raise AssertionError(f"{done.args} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def require_gtest_passes(command, pes):
    """Every PE must pass the same number of tests, and skip none."""
    output = output_of([*command, "--gtest_brief=1", "--gtest_color=no"])
    passed = re.findall(r"\[  PASSED  \] ([1-9]\d*) test", output)
    if len(passed) != pes or len(set(passed)) != 1 or "SKIPPED" in output:
        raise AssertionError(output)


def status_of(process):
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return dict(line.split(":", 1) for line in lines)


def is_running(process):
    try:
        return "zombie" not in status_of(process)["State"]
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition):
    limit = time.monotonic() + 30
    while not condition():
        if time.monotonic() > limit:
            raise AssertionError("the condition never came true")
        time.sleep(0.01)


@functools.cache
def info():
    return json.loads(output_of([TALLY, "info", "--json"]))


class GpuCase(unittest.TestCase):
    def setUp(self):
        if not info()["gpus"]:
            self.assertNotIn("TALLY_TEST_REQUIRE_GPU", os.environ)
            self.skipTest("no GPU")


@functools.cache
def can_make_hosts():
    return os.geteuid() == 0 and run(["unshare", "--mount", "--net", "true"]).returncode == 0


# Each of these gives the words that go before a program, or skips the test.


def tally_run(pes, *options):
    return [TALLY, "run", "-np", pes, *options]


def mpirun(pes, *options):
    if info()["mpi"] is None or not shutil.which("mpirun"):
        raise unittest.SkipTest("this build has no MPI")
    # Open MPI does not free all its memory.
    return [
        *("env", "ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1"),
        *("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"),
        *("--mca", "mpi_yield_when_idle", "1", "-np", pes, *options),
    ]


def two_hosts(pes, *options):
    """The first host gets the larger half of the PEs."""
    half = (pes + 1) // 2
    words = mpirun(pes, "-H", f"10.77.0.1:{half},10.77.0.2:{half}", *options)
    if not can_make_hosts():
        raise unittest.SkipTest("two hosts need root, and network namespaces")
    return [TWO_HOSTS, *words]
