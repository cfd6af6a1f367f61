"""Runs many short jobs with random PE counts and random kills.

None may hang, give a wrong sum, or leave a process or a file. docs/testing.md has the details.
"""

import argparse
import contextlib
import functools
import json
import multiprocessing
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

from soaking import descendants, judging, plans
from soaking.folders import Folders
from soaking.summary import summarize

# With the time limit for each job, this bounds a soak in which everything hangs.
MOST_FAILURES = 20


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("give a number from 1 up")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("build", type=Path, help="a build with the tests, such as build/dev")
    add("--jobs", type=positive, default=1000, help="how many to run (%(default)s)")
    add("--seed", type=int, default=1, help="chooses the jobs (%(default)s)")
    add("--only", type=int, metavar="NUMBER", help="make every job the one with this number")
    add("--at-once", type=positive, default=4, help="jobs at a time (%(default)s)")
    add("--limit", type=positive, default=60, help="seconds until a job has hung (%(default)s)")
    percent = functools.partial(add, type=int, choices=range(101), metavar="PERCENT")
    percent("--mpi", default=8, help="of the jobs run under mpirun, if there is one (%(default)s)")
    percent("--gpu", default=20, help="of the jobs that can use a GPU do, if any (%(default)s)")
    options = parser.parse_args()
    for program in ["bin/tally", "tests/soak/soak_team", "tests/soak/soak_shmem"]:
        if not (options.build / program).exists():
            parser.error(f"{options.build} has no {program}: run `make dev`, and name build/dev")
    return options


def survey(options: argparse.Namespace) -> plans.Machine:
    build = options.build.resolve()
    info = json.loads(subprocess.check_output([build / "bin/tally", "info", "--json"]))
    has_mpi = info["mpi"] and shutil.which("mpirun")
    return plans.Machine(build, options.mpi if has_mpi else 0, options.gpu if info["gpus"] else 0)


@functools.cache
def settle_in(scratch: str, build: Path) -> Folders:
    """A worker runs one job at a time, so all its descendants and files are that job's."""
    descendants.adopt_orphans()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    return Folders(Path(tempfile.mkdtemp(dir=scratch)), build)


def work(
    machine: plans.Machine, scratch: str, options: argparse.Namespace, number: int
) -> tuple[plans.Plan, judging.Verdict, list[str]]:
    folders = settle_in(scratch, machine.build)
    plan = plans.draw(machine, options.seed, number)
    return plan, judging.carry_out(plan, folders, options.limit), folders.unwatched


def kill_workers() -> None:
    """Not by SIGTERM: Python misses one that comes just as it starts to wait for a lock."""
    for worker in multiprocessing.active_children():
        worker.kill()


def report_failure(
    machine: plans.Machine, options: argparse.Namespace, number: int, verdict: judging.Verdict
) -> None:
    again = ["python3", sys.argv[0], str(options.build), "--seed", str(options.seed)]
    again += ["--mpi", str(machine.mpi_percent), "--gpu", str(machine.gpu_percent)]
    again += ["--limit", str(options.limit), "--only", str(number), "--jobs", "100"]
    lines = [f"job {number}: {fault}" for fault in verdict.faults]
    lines += [f"    {line}" for line in [*verdict.evidence, f"to repeat it: {shlex.join(again)}"]]
    print(*lines, sep="\n", flush=True)


def main() -> int:
    options = parse_options()
    machine = survey(options)
    numbers = range(options.jobs) if options.only is None else [options.only] * options.jobs
    done: list[tuple[plans.Plan, judging.Verdict]] = []
    failures = 0
    with contextlib.ExitStack() as cleanup:
        # These unwind this process, which then ends its workers and their jobs.
        for stop in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
        scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="soak"))
        descendants.adopt_orphans()
        cleanup.callback(descendants.kill_all)
        fork = multiprocessing.get_context("fork")
        workers = cleanup.enter_context(ProcessPoolExecutor(options.at_once, fork))
        cleanup.callback(kill_workers)
        run = functools.partial(work, machine, scratch, options)
        for job in as_completed([workers.submit(run, number) for number in numbers]):
            plan, verdict, unwatched = job.result()
            if unwatched and not done:
                print("Not watched for files, for want of a private copy:", ", ".join(unwatched))
            done.append((plan, verdict))
            if verdict.faults:
                report_failure(machine, options, plan.number, verdict)
                failures += 1
            if failures == MOST_FAILURES:
                print(f"Stopping after {failures} failures")
                break
            if len(done) % 100 == 0:
                print(f"{len(done)} jobs done", file=sys.stderr, flush=True)
    print(summarize(done))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
