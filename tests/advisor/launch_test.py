"""How the tally command finds and starts the advisor, and what it says without one."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import support

FILL = "void fill(double *a, int n) {\n  for (int i = 0; i < n; i++) a[i] = i;\n}\n"


class Launch(support.Case):
    def tally(self, program, *arguments):
        return subprocess.run(
            [program, *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )

    def advisor_of(self, program):
        return json.loads(self.tally(program, "info", "--json").stdout)["advisor"]


class Missing(Launch):
    def test_it_says_how_to_get_the_advisor(self):
        (self.folder / "bin").mkdir()
        alone = shutil.copy(support.TALLY, self.folder / "bin")
        done = self.tally(alone, "advise", self.write("fill.c", FILL))
        self.assert_fails(done, 1, "libclang-19-dev")
        self.assertIn("-DTALLY_ADVISOR=ON", done.stderr)
        self.assertIsNone(self.advisor_of(alone))
        self.assertRegex(self.tally(alone, "info").stdout, r"\nadvisor +not in this build\n")


class Built(Launch):
    def test_info_and_help_list_it(self):
        self.assertRegex(self.advisor_of(support.TALLY), r"\AClang 19\.")
        self.assertRegex(self.tally(support.TALLY, "info").stdout, r"\nadvisor +Clang 19\.")
        self.assertRegex(self.tally(support.TALLY, "--help").stdout, r"\n  advise +\w")
        self.assertEqual(self.tally(support.TALLY, "help", "advise").stdout, self.run("-h").stdout)

    def test_the_command_itself_does_not_load_clang(self):
        self.assertNotRegex(self.tally("ldd", support.TALLY).stdout, r"libclang-cpp|libLLVM")


class Installed(Launch):
    def test_a_moved_tree_advises_through_a_link(self):
        build = Path(support.TALLY).parents[1]
        done = self.tally("cmake", "--install", build, "--prefix", self.folder / "first")
        self.assertEqual(done.returncode, 0, done.stderr)
        moved = (self.folder / "first").rename(self.folder / "moved here")
        self.assertTrue(os.access(moved / "libexec/tally/tally-advisor", os.X_OK))
        link = self.folder / "tally"
        link.symlink_to(moved / "bin/tally")
        self.write("fill.c", FILL + "#include <stddef.h>\n")
        done = self.tally(link, "advise", "fill.c", "--json")
        self.assertEqual([loop["parallel"] for loop in json.loads(done.stdout)["loops"]], ["yes"])


if __name__ == "__main__":
    support.main()
