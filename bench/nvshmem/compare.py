"""Builds the same sources against NVIDIA's NVSHMEM, and compares their times and their output."""

import argparse
import os
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Times = dict[str, float]

ROUNDS = 3
SOURCE = Path(__file__).resolve().parents[2]
TIMES = SOURCE / "bench/nvshmem/times.cu"
EXAMPLES = sorted((SOURCE / "examples/nvshmem").glob("*.cu"))
MPIRUN = ("mpirun", "--allow-run-as-root", "--oversubscribe")
# It needs no network here, and NCCL refuses two processes on one GPU.
PEER_SETTINGS = {
    "NVSHMEM_BOOTSTRAP": "MPI",
    "NVSHMEM_REMOTE_TRANSPORT": "none",
    "NVSHMEM_DISABLE_NCCL": "1",
}


class Contest:
    def __init__(self, build: Path, nvshmem: Path, architecture: str) -> None:
        self.build = build
        self.nvshmem = nvshmem
        self.architecture = architecture

    def peer_program(self, source: Path) -> Path:
        return self.build / "bench/nvshmem" / f"peer_{source.stem}"

    def build_for_peer(self, source: Path) -> None:
        program = self.peer_program(source)
        if program.exists():
            return
        library = self.nvshmem / "lib"
        flags = ["-O3", "-rdc=true", f"-arch={self.architecture}", f"-I{self.nvshmem}/include"]
        libraries = [f"-L{library}", "-lnvshmem_device", "-l:libnvshmem_host.so.3", "-lcuda"]
        subprocess.run(["nvcc", *flags, source, *libraries, "-o", program], check=True)

    def run_peer(self, source: Path, pes: int, *arguments: str) -> str | None:
        """None if NVSHMEM fails, or does not finish."""
        path = f"{self.nvshmem}/lib:{os.environ.get('LD_LIBRARY_PATH', '')}"
        done = subprocess.run(
            [*MPIRUN, "--timeout", "30", "-np", str(pes), self.peer_program(source), *arguments],
            env=os.environ | PEER_SETTINGS | {"LD_LIBRARY_PATH": path},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode == 0:
            return done.stdout
        cause = next(iter(done.stderr.strip().splitlines()), "")
        print(f"NVSHMEM does not run {source.stem} on {pes} PEs: {cause}", file=sys.stderr)
        return None

    def run_tally(self, program: str, pes: int) -> str:
        command = [str(self.build / "bin/tally"), "run", "-np", str(pes), str(self.build / program)]
        return subprocess.check_output(command, text=True, timeout=120)

    def compare_examples(self) -> bool:
        all_agree = True
        for source in EXAMPLES:
            for pes in range(1, 5):
                theirs = self.run_peer(source, pes)
                if theirs is None:
                    break
                ours = self.run_tally(f"examples/nvshmem_{source.stem}", pes)
                agree = sorted(ours.splitlines()) == sorted(theirs.splitlines())
                print(f"{source.stem} on {pes} PEs: {'the same' if agree else ours + theirs}")
                all_agree &= agree
        return all_agree

    def compare_times(self) -> None:
        rounds = [
            (self.run_tally("bench/nvshmem/nvshmem_times", 2), self.run_peer(TIMES, 2, "no sum"))
            for _ in range(ROUNDS)
        ]
        ours = medians([output for output, _ in rounds])
        theirs = medians([output for _, output in rounds if output is not None])
        print(f"{'':16}{'tally, us':>12}{'NVSHMEM, us':>14}{'times its speed':>18}")
        for name, time in ours.items():
            peer = theirs.get(name)
            rest = f"{peer * 1e6:14.1f}{peer / time:18.2f}" if peer else f"{'not run':>14}"
            print(f"{name:16}{time * 1e6:12.1f}{rest}")


def medians(outputs: list[str]) -> Times:
    times: dict[str, list[float]] = {}
    for name, text in map(str.split, "".join(outputs).splitlines()):
        times.setdefault(name, []).append(float(text))
    return {name: statistics.median(values) for name, values in times.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="tally's build directory")
    parser.add_argument("nvshmem", type=Path, help="the folder with NVSHMEM's include and lib")
    parser.add_argument("--arch", default="native", help="nvcc's -arch")
    parser.add_argument("--only", choices=["build", "times", "examples"])
    options = parser.parse_args()
    contest = Contest(options.build.resolve(), options.nvshmem.resolve(), options.arch)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(contest.build_for_peer, [TIMES, *EXAMPLES]))
    if options.only in (None, "times"):
        contest.compare_times()
    return 1 if options.only in (None, "examples") and not contest.compare_examples() else 0


if __name__ == "__main__":
    sys.exit(main())
