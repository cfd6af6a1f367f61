"""The model-labelled loops of tests/data/loops.c.txt, whose comments give these verdicts.

Usage: known_loops_test.py PATH_TO_TALLY [TESTS...]
"""

import support
from expectations import Expectations

LOOPS = [
    ("nested_sum", "yes s:scalar(+) i:private j:private n:read"),
    ("nested_sum", "yes s:scalar(+) i:private j:read n:read"),
    ("shift", "no v:recurrence between=v[k],v[k+1]"),
    ("update", "yes a:forall b:read assumes=0"),
    ("maybe_overlapping", "yes a:forall b:read assumes=a,b"),
    ("largest", "yes m:scalar(max) u:read"),
    ("deposit", "yes histogram:sparse(+) b:private bin:read w:read assumes=0"),
    ("overwrite", "unknown because=possible_dependence needs=to"),
    ("running_total", "no s:recurrence out:forall"),
]


class KnownLoops(Expectations):
    def test_verdicts(self):
        text = (support.ROOT / "tests/data/loops.c.txt").read_text()
        loops = self.advise(self.write("loops.c", text))["loops"]
        self.assertEqual([loop["function"] for loop in loops], [name for name, _ in LOOPS])
        for loop, (function, expectation) in zip(loops, LOOPS, strict=True):
            with self.subTest(function=function):
                self.check_loop(loop, expectation.split(), {"loops.c": text})
                names = [variable["name"] for variable in loop["variables"]]
                self.assertEqual(names, sorted(set(names)))


if __name__ == "__main__":
    support.main()
