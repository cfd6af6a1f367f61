"""Times tally's OpenSHMEM and teams beside Open MPI's."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from bench.runner.request import ROOT, Request, read_request
from bench.runner.rows import Cost, Row, print_cost, print_row, print_setup, print_skipped

Command = Sequence[str | Path]
Times = dict[str, float]

ROUNDS = 5
BLOCK, EMPTY_JOB, CROWDED = "1 MiB put and quiet", "an empty job", "barrier, 8 PEs on 2 cores"
TWO_HOSTS = ROOT / "scripts/two-hosts.sh"
MPIRUN = ("mpirun", "--allow-run-as-root", "--timeout", "30")
# With its memory hooks, or with UCX's other transports, Open MPI 4.1 crashes at exit.
OSHRUN = ("oshrun", *MPIRUN[1:], "--mca", "memory", "^patcher", "-x", "UCX_TLS=sm,self")
# On some systems its shmem_init crashes in most jobs, unless addresses are not randomized.
FIXED_ADDRESSES = ("setarch", "-R")
# Each row takes the fastest of these. Not looking for networks halves the time to start.
NO_NETWORK = ("--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "mtl", "^ofi,psm,psm2")
PEER_SETTINGS = [(), NO_NETWORK, (*NO_NETWORK, "--mca", "scoll", "basic")]


def output_of(command: Command) -> str:
    return subprocess.check_output(command, text=True)


def can_run_with(prefix: Command) -> bool:
    return (
        subprocess.run(["env", *prefix, "true"], capture_output=True, check=False).returncode == 0
    )


def times_of(command: Command) -> Times:
    return {name: float(text) for name, text in map(str.split, output_of(command).splitlines())}


def job_time(command: Command) -> Times:
    start = time.perf_counter()
    output_of(command)
    return {"job": time.perf_counter() - start}


def measured(command: Command, *, whole_job: bool) -> Times:
    """Open MPI's job gets more tries, for systems that do not allow fixed addresses."""
    measure = job_time if whole_job else times_of
    for _ in range(2 if OSHRUN[0] in command else 0):
        try:
            return measure(command)
        except subprocess.CalledProcessError as failure:
            print(f"Open MPI's job gave {failure.returncode}, and runs again", file=sys.stderr)
    return measure(command)


def medians(commands: Sequence[Command], *, whole_job: bool = False) -> list[Times]:
    """Runs the commands turn about, and gives the median of each time that each reports."""
    rounds = [[measured(each, whole_job=whole_job) for each in commands] for _ in range(ROUNDS)]
    return [
        {name: statistics.median(run[name] for run in runs) for name in runs[0]}
        for runs in zip(*rounds, strict=True)
    ]


def on_two_cores() -> Command:
    return "taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))


class Contests:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.programs = request.build / "bench/processes"

    def tally_job(self, pes: int, *arguments: str) -> Command:
        return self.request.tally, "run", "-np", str(pes), self.programs / "shmem_times", *arguments

    def against_oshmem(
        self,
        pes: int,
        rows: dict[str, tuple[str, float | None]],
        prefix: Command = (),
        peer_options: Command = (),
    ) -> None:
        """`rows` gives each work's title and bar."""
        rows = {work: row for work, row in rows.items() if self.request.wants(row[0], "Open MPI")}
        program = self.programs / "shmem_times_oshmem"
        if not rows:
            return
        if not (program.exists() and shutil.which("oshrun")):
            print_skipped("Open MPI's oshcc and oshrun were not found")
            return
        arguments = [] if "job" in rows else ["1", *rows]
        peer = (*peer_options, "-np", str(pes), program, *arguments)
        fixed = FIXED_ADDRESSES if can_run_with(FIXED_ADDRESSES) else ()
        commands: list[Command] = [
            self.tally_job(pes, *arguments),
            *((*fixed, *OSHRUN, *settings, *peer) for settings in PEER_SETTINGS),
        ]
        mine, *theirs = medians([(*prefix, *each) for each in commands], whole_job=not arguments)
        for work, (title, bar) in rows.items():
            print_row(Row(title, "Open MPI", mine[work], min(each[work] for each in theirs), bar))

    def with_a_core_each(self) -> None:
        rows = {
            "put_heap": ("8-byte put and quiet, to the heap", 0.5),
            "put_static": ("8-byte put and quiet, to a static", 0.5),
            "fetch_add": ("atomic fetch and add", None),
            "barrier": ("barrier", 0.5),
            "sum": ("sum of one double", 0.7),
        }
        self.against_oshmem(2, rows, peer_options=("--use-hwthread-cpus",))

    def empty_job(self) -> None:
        self.against_oshmem(2, {"job": (EMPTY_JOB, 0.1)}, (), ("--use-hwthread-cpus",))

    def block(self) -> None:
        if self.request.wants(BLOCK, "memcpy"):
            [times] = medians([self.tally_job(2, "1", "put_block", "copy_block")])
            print_row(Row(BLOCK, "memcpy", times["put_block"], times["copy_block"], 1 / 0.9))

    def crowded(self) -> None:
        yielding = ("--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1")
        self.against_oshmem(8, {"barrier": (CROWDED, 1)}, on_two_cores(), yielding)

    def allreduce(self, where: str, prefix: Command, options: Command, bar: float | None) -> None:
        work, program = f"tally::sum of one double, {where}", self.programs / "allreduce"
        if not self.request.wants(work, "MPI_Allreduce"):
            return
        if not (program.exists() and shutil.which("mpirun")):
            print_skipped("this build or this machine has no MPI")
        elif not can_run_with(prefix):
            print_skipped("two hosts need root, iproute2 and network namespaces")
        else:
            [times] = medians([(*prefix, *MPIRUN, *options, program)])
            print_row(Row(work, "MPI_Allreduce", times["tally"], times["mpi"], bar))

    def one_machine(self) -> None:
        self.allreduce("one machine", (), ("--use-hwthread-cpus", "-np", "2"), None)

    def two_hosts(self) -> None:
        options = ("--bind-to", "none", "-H", "10.77.0.1,10.77.0.2")
        self.allreduce("two hosts", (TWO_HOSTS,), options, 1.5)

    def costs(self, scale: int) -> None:
        """The block grows in its bytes, and the others in their PEs. The memory is one PE's."""
        if self.request.wants(BLOCK):
            [times] = medians([self.tally_job(2, str(scale), "put_block")])
            inputs = 2 * scale << 20
            print_cost(Cost(BLOCK, scale, times["put_block"], inputs, times["bytes"] - inputs))
        if self.request.wants(EMPTY_JOB):
            [times] = medians([self.tally_job(2 * scale)], whole_job=True)
            print_cost(Cost(EMPTY_JOB, scale, times["job"]))
        if self.request.wants(CROWDED):
            [times] = medians([(*on_two_cores(), *self.tally_job(8 * scale, "1", "barrier"))])
            print_cost(Cost(CROWDED, scale, times["barrier"], host_bytes=times["bytes"]))


def main() -> int:
    request = read_request(__doc__)
    contests = Contests(request)
    if request.scale:
        contests.costs(request.scale)
        return 0
    if shutil.which("mpirun"):
        print_setup(
            output_of(("mpirun", "--version"))
            .splitlines()[0]
            .replace("mpirun (Open MPI)", "Open MPI")
        )
    groups: list[Callable[[], None]] = [
        contests.block,
        contests.with_a_core_each,
        contests.empty_job,
        contests.one_machine,
        contests.two_hosts,
        contests.crowded,
    ]
    status = 0
    for group in groups:
        try:
            group()
        except subprocess.CalledProcessError as failure:
            if OSHRUN[0] in failure.cmd:
                print_skipped(
                    f"Open MPI's own job keeps failing, in '{group.__name__.replace('_', ' ')}'"
                )
            else:
                print(failure, file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
