"""Times the OpenMP version that `tally tune` picks beside one written by hand, and the serial one.

The bars are within 10% of the hand-written one for each practice program, and for pi and hydro,
1.7 times the serial speed. The hand-written ones are the patches in by_hand/.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_RATIO = 1.1
LEAST_SPEEDUP = {"pi": 1.7, "hydro": 1.7}
PROGRAMS = ["pi", "pi_trials", "heat", "transposed_spmv", "hydro"]
FLAGS = ["-O2", "-fopenmp"]
# Sums in another order differ by far less, and a lost term by far more.
TOLERANCE = 1e-10
PATCHES = Path(__file__).resolve().with_name("by_hand")
PRACTICE = Path(__file__).resolve().parents[2] / "examples/serial"


def output_of(*command: str | Path, **variables: str) -> str:
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def sources(program: str, folder: Path) -> list[Path]:
    return sorted([*folder.glob(f"{program}.c"), *folder.glob(f"{program}/*.c")])


def hand_written(program: str, folder: Path) -> list[Path]:
    """Patches a copy of the practice programs, in a new folder."""
    shutil.copytree(PRACTICE, folder)
    patch = PATCHES / f"{program}.patch"
    output_of("patch", "--force", "--fuzz=0", "-p1", "--directory", folder, "--input", patch)
    return sources(program, folder)


def build(compiler: str, files: list[Path], executable: Path) -> Path:
    output_of(compiler, *FLAGS, *files, "-lm", "-o", executable)
    return executable


def agree(printed: str, expected: str) -> bool:
    """Each line is a name and a number."""
    ours, theirs = printed.split(), expected.split()
    return (
        len(ours) == len(theirs) > 0
        and ours[::2] == theirs[::2]
        and all(
            math.isclose(float(a), float(b), rel_tol=TOLERANCE)
            for a, b in zip(ours[1::2], theirs[1::2], strict=True)
        )
    )


class Contest:
    def __init__(self, tally: str, compiler: str, threads: int, repeats: int) -> None:
        self.tally, self.compiler, self.threads, self.repeats = tally, compiler, threads, repeats
        self.misses: list[str] = []
        print(f"{compiler} {' '.join(FLAGS)}, {threads} threads, best of {repeats}, in seconds")
        print(
            f"{'':16}{'tune picks':14}{'serial':>8}{'tuned':>8}{'by hand':>9}"
            f"{'ratio':>8}{'bar':>6}{'speed-up':>10}{'bar':>6}",
            flush=True,
        )

    def tune(self, program: str, folder: Path) -> tuple[str, list[Path]]:
        """The name and the files of the fastest version that is verified."""
        options = ["--json", "--targets", "omp", "--threads", str(self.threads)]
        files = sources(program, PRACTICE)
        report = output_of(
            self.tally, "tune", *files, *options, "--out", folder, TALLY_CC=self.compiler
        )
        best = json.loads(report)["best"]
        return best["name"], sorted(Path(best["folder"]).rglob("*.c"))

    def race(self, executables: list[Path]) -> list[float]:
        """They take turns, to share any noise. Each must print what the first does."""
        fastest = [math.inf] * len(executables)
        expected = ""
        for _ in range(self.repeats):
            for place, executable in enumerate(executables):
                start = time.perf_counter()
                printed = output_of(executable, OMP_NUM_THREADS=str(self.threads))
                fastest[place] = min(fastest[place], time.perf_counter() - start)
                expected = expected or printed
                if not agree(printed, expected):
                    sys.exit(f"{executable.name} printed\n{printed}instead of\n{expected}")
        return fastest

    def compare(self, program: str, scratch: Path) -> None:
        picked, tuned_files = self.tune(program, scratch / "versions")
        entries = {
            "serial": sources(program, PRACTICE),
            "tuned": tuned_files,
            "by_hand": hand_written(program, scratch / "patched"),
        }
        serial, tuned, by_hand = self.race(
            [build(self.compiler, files, scratch / name) for name, files in entries.items()]
        )
        least = LEAST_SPEEDUP.get(program, 0)
        row = (
            f"{program:16}{picked:14}{serial:8.3f}{tuned:8.3f}{by_hand:9.3f}"
            f"{tuned / by_hand:8.2f}{MOST_RATIO:6.2f}{serial / tuned:10.2f}"
        )
        print(f"{row}{least:6.2f}" if least else row, flush=True)
        if tuned / by_hand > MOST_RATIO:
            self.misses.append(f"{program} beside the hand-written one")
        if serial / tuned < least:
            self.misses.append(f"the speed-up of {program}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tally", help="the command")
    parser.add_argument("--cc", default="cc", help="the compiler of all three")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=7, help="the best of this many runs counts")
    parser.add_argument("--only", nargs="+", choices=PROGRAMS, default=PROGRAMS)
    options = parser.parse_args()
    if min(options.threads, options.repeats) < 1:
        parser.error("--threads and --repeats take 1 or more")
    for tool in options.cc, "patch":
        if not shutil.which(tool):
            print(f"`tally tune` is not timed: install {tool}")
            return
    asked = subprocess.run([options.tally, "tune", "--help"], capture_output=True, check=False)
    if asked.returncode != 0:
        print(f"`tally tune` is not timed: {asked.stderr.decode()}", end="")
        return

    contest = Contest(options.tally, options.cc, options.threads, options.repeats)
    for program in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            contest.compare(program, Path(scratch))
    print(f"The bar is missed: {'; '.join(contest.misses)}" if contest.misses else "The bar is met")


if __name__ == "__main__":
    main()
