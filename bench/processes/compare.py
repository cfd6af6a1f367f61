"""Times tally's OpenSHMEM and teams beside Open MPI's, and prints a table.

Usage: compare.py BUILD_DIRECTORY
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

Command = Sequence[str | Path]
Times = dict[str, float]

ROUNDS = 9
TWO_HOSTS = Path(__file__).resolve().parents[2] / "scripts/two-hosts.sh"
MPIRUN = ("mpirun", "--allow-run-as-root")
# With its memory hooks, or with UCX's other transports, Open MPI 4.1 crashes at exit.
OSHRUN = ("oshrun", "--allow-run-as-root", "--mca", "memory", "^patcher", "-x", "UCX_TLS=sm,self")
# Each row takes the fastest of these. Not looking for networks halves the time to start.
NO_NETWORK = ("--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "mtl", "^ofi,psm,psm2")
PEER_SETTINGS = [(), NO_NETWORK, (*NO_NETWORK, "--mca", "scoll", "basic")]


def output_of(command: Command) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=300, check=True)
    return done.stdout


def times_of(command: Command) -> Times:
    return {name: float(text) for name, text in map(str.split, output_of(command).splitlines())}


def job_time(command: Command) -> Times:
    start = time.perf_counter()
    output_of(command)
    return {"job": time.perf_counter() - start}


def measured(command: Command, *, whole_job: bool) -> Times:
    """Open MPI's shmem_init crashes now and then on some systems, so its job gets more tries."""
    measure = job_time if whole_job else times_of
    for _ in range(4 if OSHRUN[0] in command else 0):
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


def duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} us"


def print_row(work: str, peer: str, ours: float, theirs: float, bar: float | None) -> None:
    verdict = f"{bar:.3g}, {'met' if ours / theirs <= bar else 'MISSED'}" if bar else ""
    cells = [work, peer, duration(ours), duration(theirs), f"{ours / theirs:.3f}", verdict]
    print(f"| {' | '.join(cells)} |", flush=True)


class Contests:
    def __init__(self, build: Path) -> None:
        self.programs = build / "bench/processes"
        self.tally_run = (str(build / "bin/tally"), "run")

    def against_oshmem(
        self,
        pes: int,
        rows: dict[str, tuple[str, float | None]],
        prefix: Command = (),
        peer_options: Command = (),
    ) -> None:
        """`rows` gives each work's title and bar."""
        works = [] if "job" in rows else list(rows)
        program = str(self.programs / "shmem_times")
        ours = (*self.tally_run, "-np", str(pes), program, *works)
        peer = (*peer_options, "-np", str(pes), f"{program}_oshmem", *works)
        commands: list[Command] = [
            ours,
            *((*OSHRUN, *settings, *peer) for settings in PEER_SETTINGS),
        ]
        mine, *theirs = medians([(*prefix, *each) for each in commands], whole_job=not works)
        for work, (title, bar) in rows.items():
            print_row(title, "Open MPI", mine[work], min(each[work] for each in theirs), bar)

    def with_a_core_each(self) -> None:
        rows = {
            "put_heap": ("8-byte put and quiet, to the heap", 0.5),
            "put_static": ("8-byte put and quiet, to a static", 0.5),
            "fetch_add": ("atomic fetch and add", None),
            "barrier": ("barrier", 0.5),
            "sum": ("sum of one double", 0.7),
        }
        self.against_oshmem(2, rows, peer_options=("--use-hwthread-cpus",))
        self.against_oshmem(2, {"job": ("an empty job", 0.1)}, (), ("--use-hwthread-cpus",))

    def block(self) -> None:
        command = (self.programs / "shmem_times", "put_block", "copy_block")
        [times] = medians([(*self.tally_run, "-np", "2", *command)])
        print_row("1 MiB put and quiet", "memcpy", times["put_block"], times["copy_block"], 1 / 0.9)

    def crowded(self) -> None:
        two_cores = ("taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2])))
        yielding = ("--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1")
        self.against_oshmem(8, {"barrier": ("barrier, 8 PEs on 2 cores", 1)}, two_cores, yielding)

    def allreduce(self, where: str, launch: Command, bar: float | None) -> None:
        [times] = medians([(*launch, self.programs / "allreduce")])
        title = f"tally::sum of one double, {where}"
        print_row(title, "MPI_Allreduce", times["tally"], times["mpi"], bar)


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    contests = Contests(Path(sys.argv[1]).resolve())
    print(
        "| Work | Peer | tally's time | Peer's time | Time ratio | Bar |\n|---|---|--:|--:|--:|---|"
    )
    contests.block()
    if (contests.programs / "shmem_times_oshmem").exists() and shutil.which("oshrun"):
        contests.with_a_core_each()
        contests.crowded()
    else:
        print("Rows skipped: Open MPI's oshcc and oshrun were not found", file=sys.stderr)
    if not (contests.programs / "allreduce").exists():
        print("Rows skipped: this build has no MPI", file=sys.stderr)
        return 0
    contests.allreduce("one machine", (*MPIRUN, "--use-hwthread-cpus", "-np", "2"), None)
    if subprocess.run([TWO_HOSTS, "true"], capture_output=True, check=False).returncode == 0:
        hosts = (TWO_HOSTS, *MPIRUN, "--bind-to", "none", "-H", "10.77.0.1,10.77.0.2")
        contests.allreduce("two hosts", hosts, 1.5)
    else:
        print("Row skipped: two hosts need root, and network namespaces", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
