"""scripts/tidy.sh may skip only what has passed just as it is. Usage: SCRIPT BUILD [TESTS...]"""

import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs

CHECKS = "Checks: -*,modernize-use-nullptr{}\nWarningsAsErrors: '*'\nHeaderFilterRegex: .*\n"
FILES = {
    ".clang-tidy": CHECKS.format(""),
    "a.hpp": "inline int* excused = 0;  // NOLINT\n#ifdef WRONG\ninline int* wrong = 0;\n#endif\n",
    "a.cpp": '#include "a.hpp"\ntypedef int number;\n',
}


@unittest.skipUnless(shutil.which("clang-tidy-22") and shutil.which("ccache"), "no linter")
class Remembering(unittest.TestCase):
    def setUp(self):
        others = {name: text for name, text in os.environ.items() if not name.startswith("CCACHE_")}
        self.enterContext(mock.patch.dict(os.environ, others, clear=True))
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.env = {"CCACHE_DIR": str(self.home / "cache")}
        self.checkout = self.home / "first"
        self.checkout.mkdir()
        for name, text in FILES.items():
            self.write(name, text)
        self.assert_passes()

    def write(self, name, text):
        (self.checkout / name).write_text(text)
        os.utime(self.checkout / name, (1e9, 1e9))

    def lint(self, *flags):
        command = [jobs.SOURCE / "scripts/tidy.sh", "a.cpp", "-std=c++20", *flags]
        return jobs.run(command, env=self.env, cwd=self.checkout)

    def assert_passes(self):
        done = self.lint()
        self.assertEqual(done.returncode, 0, done)

    def assert_finds(self, check, *flags):
        for _ in range(2):
            done = self.lint(*flags)
            self.assertNotEqual(done.returncode, 0, done)
            self.assertIn(f"[modernize-{check}", done.stderr)

    def test_another_checkout_shares_a_pass_until_it_differs(self):
        self.checkout = shutil.copytree(self.checkout, self.home / "second")
        self.assert_passes()
        counters = jobs.run(["ccache", "--print-stats"], env=self.env).stdout
        self.assertIn("direct_cache_hit\t1\n", counters)
        self.write("a.hpp", "inline int* wrong = 0;\n")
        self.assert_finds("use-nullptr")

    def test_a_changed_file(self):
        self.write("a.cpp", "int* wrong = 0;\n")
        self.assert_finds("use-nullptr")

    def test_a_changed_comment_in_a_header(self):
        self.write("a.hpp", FILES["a.hpp"].replace("NOLINT", "remark"))
        self.assert_finds("use-nullptr")

    def test_changed_flags(self):
        self.assert_finds("use-nullptr", "-DWRONG")

    def test_changed_checks(self):
        self.write(".clang-tidy", CHECKS.format(",modernize-use-using"))
        self.assert_finds("use-using")

    def test_ccache_s_own_settings_hide_nothing(self):
        for setting in ["CCACHE_DISABLE", "CCACHE_NODIRECT", "CCACHE_NOCPP2"]:
            self.env = {"CCACHE_DIR": str(self.home / setting), setting: "1"}
            self.write("a.hpp", FILES["a.hpp"])
            self.assert_passes()
            self.write("a.hpp", "inline int* wrong = 0;\n")
            self.assert_finds("use-nullptr")


if __name__ == "__main__":
    unittest.main(verbosity=2)
