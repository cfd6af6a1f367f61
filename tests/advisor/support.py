"""What the advisor's tests share. Usage of each: NAME_test.py PATH_TO_TALLY [TESTS...]"""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Absolute, since each test runs in a folder of its own.
TALLY = str(Path(shutil.which(sys.argv[1]) or sys.argv[1]).absolute())


class Case(unittest.TestCase):
    """Each test has an empty `folder`, in which the command runs."""

    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def write(self, name, text):
        """Writes a string as UTF-8, or bytes as they are, and returns the file's path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def run(self, *arguments, **options):
        """Runs `tally advise ARGUMENTS`, with subprocess.run's options."""
        # unittest starts each test by a method of the same name, and passes it the results.
        if "result" in options or (arguments and isinstance(arguments[0], unittest.TestResult)):
            return super().run(*arguments, **options)
        defaults = {
            "cwd": self.folder,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "encoding": "utf-8",
            "errors": "surrogateescape",
            "timeout": 600,
        }
        command = [TALLY, "advise", *map(str, arguments)]
        return subprocess.run(command, check=False, **defaults | options)

    def advise(self, *arguments, **options):
        """The parsed JSON report of a run that must succeed."""
        done = self.run("--json", *arguments, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def assert_fails(self, done, status, text):
        """The run gave no result, and an error of one line that holds `text`."""
        self.assertEqual(done.returncode, status, done)
        self.assertFalse(done.stdout)
        self.assertRegex(done.stderr, r"\Atally: [^\n]+\n\Z")
        self.assertIn(text, done.stderr)


def main():
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]], verbosity=2)
