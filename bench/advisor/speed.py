"""Times `tally advise --json` beside `clang -fsyntax-only`, and compares their peak memory.

The bar is twice Clang's time and memory on each file, and growth in proportion to the lines.
"""

import argparse
import math
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MOST_RATIO = 2.0
# Of the power of the length that the cost grows by. 1 is proportion, and the rest is for noise.
MOST_GROWTH = 1.15
GENERATOR = Path(__file__).with_name("programs.py")
PRACTICE = Path(__file__).resolve().parents[2] / "examples/serial"


@dataclass
class Cost:
    seconds: float
    megabytes: float


def measure(command: list[str]) -> Cost:
    # A child of Python would start with Python's own peak as its least.
    start = time.perf_counter()
    done = subprocess.run(
        ["time", "--format=%M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return Cost(seconds, int(done.stderr.split()[-1]) / 1024)


def best(costs: list[Cost]) -> Cost:
    return Cost(min(cost.seconds for cost in costs), min(cost.megabytes for cost in costs))


class Contest:
    def __init__(self, tally: str, clang: str, repeats: int) -> None:
        self.tally, self.clang, self.repeats = tally, clang, repeats
        self.misses: list[str] = []
        print(f"{'':24}{'':>7}  {'milliseconds':^21}  {'megabytes':^21}".rstrip())
        print(f"{'':24}{'lines':>7}" + f"  {'tally':>7}{'clang':>7}{'ratio':>7}" * 2)

    def compare(self, file: Path) -> Cost:
        """Prints a row, and returns the advisor's cost. The two take turns, to share any noise."""
        flags = ["-w", "-std=gnu17" if file.suffix == ".c" else "-std=gnu++20"]
        our_runs, their_runs = [], []
        for _ in range(self.repeats):
            our_runs.append(measure([self.tally, "advise", str(file), "--json", "--", *flags]))
            their_runs.append(measure([self.clang, "-fsyntax-only", *flags, str(file)]))
        ours, theirs = best(our_runs), best(their_runs)
        slower, larger = ours.seconds / theirs.seconds, ours.megabytes / theirs.megabytes
        lines = file.read_text().count("\n")
        print(
            f"{file.name:24}{lines:7}"
            f"  {ours.seconds * 1e3:7.0f}{theirs.seconds * 1e3:7.0f}{slower:7.2f}"
            f"  {ours.megabytes:7.0f}{theirs.megabytes:7.0f}{larger:7.2f}",
            flush=True,
        )
        if max(slower, larger) > MOST_RATIO:
            self.misses.append(f"{file.name} at {lines} lines")
        return ours

    def grow(self, name: str, folders: dict[int, Path]) -> None:
        """Compares at each length. Start-up hides growth, so only the last step measures it."""
        lengths = sorted(folders)
        costs = [self.compare(folders[lines] / name) for lines in lengths]
        if len(lengths) < 2:
            return
        step = lengths[-1] / lengths[-2]
        in_time = math.log(costs[-1].seconds / costs[-2].seconds, step)
        in_memory = math.log(costs[-1].megabytes / costs[-2].megabytes, step)
        print(f"  time grows as lines^{in_time:.2f}, and memory as lines^{in_memory:.2f}")
        if max(in_time, in_memory) > MOST_GROWTH:
            self.misses.append(f"the growth of {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tally", help="the command")
    parser.add_argument("--clang", default="clang-19")
    parser.add_argument("--repeats", type=int, default=5, help="the best of this many runs counts")
    parser.add_argument("--lines", type=int, nargs="+", default=[1_000, 5_000, 20_000, 50_000])
    parser.add_argument("--only", default="*.c*", help="the files to time, such as 'call_chain.*'")
    options = parser.parse_args()
    for tool in options.clang, "time":
        if not shutil.which(tool):
            print(f"The advisor is not timed: install {tool}")
            return
    asked = subprocess.run([options.tally, "advise", "--help"], capture_output=True, check=False)
    if asked.returncode != 0:
        print(f"The advisor is not timed: {asked.stderr.decode()}", end="")
        return

    contest = Contest(options.tally, options.clang, options.repeats)
    for file in sorted(PRACTICE.rglob(options.only)):
        contest.compare(file)
    with tempfile.TemporaryDirectory() as scratch:
        folders = {lines: Path(scratch, str(lines)) for lines in options.lines}
        for lines, folder in folders.items():
            subprocess.run([sys.executable, GENERATOR, folder, str(lines)], check=True)
        for file in sorted(folders[options.lines[0]].glob(options.only)):
            contest.grow(file.name, folders)
    print(f"The bar is missed: {'; '.join(contest.misses)}" if contest.misses else "The bar is met")


if __name__ == "__main__":
    main()
