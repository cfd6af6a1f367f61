"""Tests `tally run` on shell scripts. Usage: run_test.py BUILD_DIRECTORY [TESTS...]"""

import os
import signal
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs


def shell(pes, script, *options):
    return [str(word) for word in [*jobs.tally_run(pes, *options), "sh", "-c", script]]


def lines_of(command, **options):
    return sorted(jobs.output_of(command, **options).splitlines())


class Launcher(unittest.TestCase):
    def start(self, pes, script):
        """Returns the launcher, and the first line of each PE."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        launcher = self.enterContext(subprocess.Popen(shell(pes, script), **pipes))
        self.addCleanup(launcher.kill)
        return launcher, [launcher.stdout.readline() for _ in range(pes)]

    def test_each_pe_knows_its_number(self):
        self.assertEqual(lines_of(shell(3, "echo $TALLY_PE/$TALLY_PES")), ["0/3", "1/3", "2/3"])

    def test_the_program_s_options_are_its_own(self):
        words = ["-np", "7", "--help", "--", "a b", ""]
        output = jobs.output_of([*jobs.tally_run(1), "printf", "[%s]", *words])
        self.assertEqual(output, "".join(f"[{word}]" for word in words))

    def test_heap_overrides_the_environment(self):
        sizes = {f"{prefix}SHMEM_SYMMETRIC_SIZE": "1M" for prefix in ["", "I", "NV"]}
        script = "env | grep SYMMETRIC_SIZE="
        self.assertEqual(len(lines_of(shell(1, script), env=sizes)), 3)
        given = lines_of(shell(1, script, "--heap", "8M"), env=sizes)
        self.assertEqual(given, ["SHMEM_SYMMETRIC_SIZE=8M"])

    def test_input_goes_to_pe_0(self):
        script = 'echo "$TALLY_PE:$(cat)"'
        self.assertEqual(lines_of(shell(2, script), input="data"), ["0:data", "1:"])

    def test_lines_stay_whole(self):
        script = "for i in $(seq 20); do printf %09000d $TALLY_PE; sleep 0.001; echo .; done"
        expected = [f"{pe:09000}." for pe in range(4) for _ in range(20)]
        self.assertEqual(lines_of(shell(4, script)), expected)
        self.assertEqual(lines_of(shell(2, "printf $TALLY_PE")), ["0", "1"])

    def test_errors_stay_apart_from_output(self):
        done = jobs.run(shell(2, "echo out; echo error >&2"))
        self.assertEqual((done.stdout, done.stderr), ("out\n" * 2, "error\n" * 2))

    def test_the_status_is_the_first_failure_s(self):
        script = "[ $TALLY_PE = 1 ] && exit 5; trap 'exit 6' TERM; sleep 60 & wait"
        done = jobs.run(shell(3, script), timeout=30)
        self.assertEqual((done.returncode, done.stderr), (5, "tally: PE 1 exited with status 5\n"))

    def test_signals_reach_every_pe(self):
        for sent in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1]:
            script = f"trap 'echo caught; exit 0' {sent:d}; echo ready; sleep 60 & wait"
            launcher, _ = self.start(3, script)
            launcher.send_signal(sent)
            self.assertEqual(launcher.communicate(timeout=30), ("caught\n" * 3, ""))
            self.assertEqual(launcher.returncode, 0)

    def test_a_pe_that_ignores_the_end_is_killed(self):
        done = jobs.run(shell(2, "trap '' TERM; sleep 60", "--timeout", "0.3"), timeout=30)
        self.assertEqual(done.returncode, 1)
        self.assertIn("--timeout of 0.3 s", done.stderr)

    def test_what_a_pe_started_goes_with_the_launcher(self):
        launcher, lines = self.start(2, "setsid sleep 60 & echo $!; wait")
        strays = [int(line) for line in lines]
        self.assertTrue(all(map(jobs.is_running, strays)))
        launcher.kill()
        jobs.wait_until(lambda: not any(map(jobs.is_running, strays)))

    def test_a_reader_that_has_seen_enough_ends_the_job(self):
        launcher, _ = self.start(2, "exec yes")
        launcher.stdout.close()
        self.assertEqual(launcher.wait(30), 128 + signal.SIGPIPE)
        self.assertEqual(launcher.stderr.read(), "")

    def test_lost_output_is_a_failure(self):
        done = jobs.run(["sh", "-c", '"$@" >/dev/full', "sh", *shell(2, "echo result")])
        self.assertEqual(done.returncode, 1)
        self.assertIn("No space left", done.stderr)

    def test_pes_get_cpus_of_their_own_unless_told_not_to(self):
        def cpus_of(pes, *options):
            show = [sys.executable, "-c", "import os; print(*os.sched_getaffinity(0))"]
            lines = lines_of([*jobs.tally_run(pes, *options), *show])
            return [set(map(int, line.split())) for line in lines]

        usable = os.sched_getaffinity(0)
        pes = min(len(usable), 2)
        self.assertCountEqual([cpu for cpus in cpus_of(pes) for cpu in cpus], usable)
        self.assertEqual(cpus_of(pes, "--no-bind"), [usable] * pes)

    def test_bad_usage(self):
        for arguments, text in [
            (["true"], "give -np"),
            (["-np", "2"], "name a program"),
            (["-np", "0", "true"], "-np"),
            (["-np", "two", "true"], "-np"),
            (["-np", "2", "--heap", "big", "true"], "--heap is 'big'"),
            (["-np", "2", "--timeout", "0", "true"], "--timeout is '0'"),
            (["-np", "2", "./no-such-program"], "cannot run ./no-such-program: No such file"),
        ]:
            done = jobs.run([jobs.TALLY, "run", *arguments])
            self.assertEqual((done.returncode, done.stdout), (2, ""), done)
            self.assertIn(text, done.stderr)
            self.assertEqual(done.stderr.count("\n"), 1, done)


if __name__ == "__main__":
    unittest.main(verbosity=2)
