"""Tests scripts/soak.py, and runs a short soak. Usage: soak_test.py BUILD_DIRECTORY [TESTS...]"""

import itertools
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(SOURCE / "tests/support"), str(SOURCE / "scripts")]
import jobs  # noqa: E402
from soaking import descendants, plans  # noqa: E402

PROGRAMS = ["bin/tally", "tests/soak/soak_team", "tests/soak/soak_shmem"]
TALLY, TEAM, _ = PROGRAMS
MACHINE = plans.Machine(jobs.BUILD, mpi_percent=0, gpu_percent=0)
SOAK = [sys.executable, "-B", SOURCE / "scripts/soak.py", "--mpi", "0"]


def soak(build, *options):
    return jobs.run([*SOAK, build, *options])


class Soak(unittest.TestCase):
    def test_a_few_dozen_jobs_pass(self):
        done = soak(jobs.BUILD, "--jobs", 36)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("\n0 of 36 jobs failed", done.stdout)
        self.assertRegex(done.stdout, r"sums +[1-9]\d* checked")
        self.assertRegex(done.stdout, r"kills +[1-9]\d of \d+ landed")

    def test_the_seed_and_its_number_choose_a_job(self):
        first, again, other = ([plans.draw(MACHINE, s, k) for k in range(9)] for s in [1, 1, 2])
        self.assertEqual(first, again)
        self.assertEqual(len({*first, *other}), 18)

    def test_bad_usage(self):
        for arguments, text in [
            ([SOURCE / "docs"], "has no bin/tally"),
            ([jobs.BUILD, "--jobs", 0], "from 1 up"),
        ]:
            done = soak(*arguments)
            self.assertEqual(done.returncode, 2)
            self.assertIn(text, done.stderr)


class PlantedFaults(unittest.TestCase):
    """Each puts a script in front of one program, in a job of `soak_team` that nobody kills."""

    def setUp(self):
        self.build = Path(self.enterContext(tempfile.TemporaryDirectory()))
        every_plan = ((k, plans.draw(MACHINE, 1, k)) for k in itertools.count())
        self.job = next(
            k for k, p in every_plan if p.kind == "team" and not p.kill and p.launch.pes == 2
        )

    def plant(self, program, script):
        """`$real` is the program. Returns the soak's arguments."""
        for name in PROGRAMS:
            path = self.build / name
            path.parent.mkdir(parents=True, exist_ok=True)
            real = shlex.quote(str(jobs.BUILD / name))
            path.write_text(
                f'#!/bin/sh\nreal={real}\n{script * (name == program)}\nexec "$real" "$@"'
            )
            path.chmod(0o755)
        return [self.build, "--only", str(self.job), "--jobs", "1", "--gpu", "0"]

    def soak_with(self, program, script, *options):
        return soak(*self.plant(program, script), *options)

    def assert_finds(self, done, *patterns):
        faults = re.findall(rf"^job {self.job}: (.*)", done.stdout, re.MULTILINE)
        self.assertEqual((done.returncode, len(faults)), (1, len(patterns)), done)
        for fault, pattern in zip(sorted(faults), patterns, strict=True):
            self.assertRegex(fault, pattern)

    def test_a_hang(self):
        self.assert_finds(self.soak_with(TEAM, "exec sleep 60", "--limit", 1), "^hang: ")

    def test_a_signal_ends_the_soak_even_if_its_workers_do_not_answer(self):
        with subprocess.Popen([*SOAK, *self.plant(TEAM, "exec sleep 60")]) as running:
            try:
                family = []

                def is_at_work():
                    family[:] = descendants.generations()
                    return len(family) == 5  # the soak, workers, a launcher, its supervisor and PEs

                jobs.wait_until(is_at_work)
                for worker in family[1]:
                    os.kill(worker, signal.SIGSTOP)
                running.terminate()
                self.assertEqual(running.wait(30), 128 + signal.SIGTERM)
                self.assertFalse(any(map(jobs.is_running, itertools.chain(*family))))
            finally:
                descendants.kill_all()

    def test_a_sum_that_is_wrong_in_its_last_bit(self):
        nudge = (
            "import json, math, sys; total = json.loads(sys.stdin.readlines()[-1])['hex']; "
            "print(json.dumps({'hex': math.nextafter(float.fromhex(total), 0).hex()}))"
        )
        script = f'"$real" "$@" | {shlex.join([sys.executable, "-c", nudge])}; exit'
        self.assert_finds(self.soak_with(TEAM, script), "^wrong sum: ")

    def test_success_without_a_result(self):
        self.assert_finds(self.soak_with(TEAM, "exit 0"), "^wrong status: 0, with 0 results of 2")

    def test_a_failure_and_the_command_that_repeats_it(self):
        done = self.soak_with(TEAM, "exit 3")
        self.assert_finds(done, "^wrong status: 3")
        again = shlex.split(re.search("to repeat it: python3 (.*)", done.stdout)[1])
        self.assert_finds(jobs.run([sys.executable, "-B", *again, "--jobs", 1]), "^wrong status: 3")

    def test_a_process_that_has_left_its_session_is_found_and_ended(self):
        note = self.build / "stray"
        done = self.soak_with(TALLY, f'[ "$1" = run ] && (setsid sleep 60 & echo $! >"{note}")')
        stray = int(note.read_text())
        self.assert_finds(done, f"^left a process: {stray} ")
        self.assertFalse(jobs.is_running(stray))

    def test_a_file_a_folder_and_a_socket(self):
        bind = "import socket; socket.socket(socket.AF_UNIX).bind('port')"
        script = (
            '[ "$TALLY_PE" = 1 ] && touch "$HOME/.notes" && mkdir "$TMPDIR/scratch" && '
            + shlex.join([sys.executable, "-c", bind])
        )
        left = [f"^left a file: .*/{name}$" for name in ["home/.notes", "tmp/scratch", "work/port"]]
        self.assert_finds(self.soak_with(TEAM, script), *left)

    def test_shared_memory_with_a_name(self):
        clean = self.soak_with(TEAM, "")
        self.assertEqual(clean.returncode, 0, clean)
        if "/dev/shm" in clean.stdout:
            # Without namespaces it can only say that it does not look.
            self.assertRegex(clean.stdout, "Not watched .*/dev/shm")
            return
        done = self.soak_with(TEAM, '[ "$TALLY_PE" = 1 ] && touch /dev/shm/planted && ipcmk -M 1')
        self.assert_finds(done, "^left a file: /dev/shm/planted$", "^left a file: .*sysvipc")
        self.assertFalse(Path("/dev/shm/planted").exists())


if __name__ == "__main__":
    unittest.main(verbosity=2)
