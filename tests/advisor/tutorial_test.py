"""Runs the tutorial's commands, and checks the output that it shows."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import rewriting
import support

PAGE = (support.ROOT / "docs/tutorial.md").read_text()
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)
PATTERNS = {
    "sparse reduction": "sparse_reduction",
    "forall": "forall",
    "read-only": "read_only",
    "private": "private",
}


class Tutorial(rewriting.Case):
    def test_commands(self):
        self.require("omp-gpu")
        self.require("races")
        record = ["perf", "record", "-o", self.folder / "perf.data", "true"]
        has_perf = shutil.which("perf") and not subprocess.call(record, stderr=subprocess.DEVNULL)
        shutil.copytree(support.ROOT / "examples/serial", self.folder / "examples/serial")
        commands = [text for language, text in BLOCKS if language == "sh"]
        script = "echo '@@@'\n".join(commands)
        path = f"{Path(support.TALLY).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["bash", "-ec", script if has_perf else script.replace(" -g ", " -g -pg ")],
            cwd=self.folder,
            env=os.environ | {"PATH": path, "OMP_WAIT_POLICY": "passive"},
            capture_output=True,
            text=True,
            timeout=800,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

        outputs = iter(done.stdout.split("@@@\n"))
        for language, text in BLOCKS:
            if language == "sh":
                last = next(outputs)
            else:
                self.assertIn(text, last)
        self.assertIn("exit status 2", done.stdout)
        if rewriting.NEEDS_GPU:
            self.assertIn(": launch", done.stdout)
        self.assertIn("<svg", (self.folder / "practice/tuned.html").read_text())

    def test_pattern_table(self):
        sources = (support.ROOT / "examples/serial/hydro").glob("*.c")
        (loop,) = (
            each
            for each in self.advise(*sources, "--")["loops"]
            if each["file"].endswith("forces.c") and each["line"] == 92
        )
        found = {variable["name"]: variable["pattern"] for variable in loop["variables"]}
        for title, pattern in PATTERNS.items():
            row = re.search(rf"^\| {title} \|(.*?)\|", PAGE, re.MULTILINE)[1]
            self.assertEqual({found[name] for name in re.findall("`(.*?)`", row)}, {pattern})


if __name__ == "__main__":
    support.main()
