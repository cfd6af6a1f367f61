"""Holds verdicts on random nests against what the nests do when they run.

Usage: random_nests_test.py PATH_TO_TALLY [TESTS...]
TALLY_TEST_SEED picks other nests, and TALLY_TEST_NESTS raises their number.
"""

import itertools
import os
import random
from collections import Counter, defaultdict

import nests
import support

SEED = int(os.environ.get("TALLY_TEST_SEED", "1"))
COUNT = int(os.environ.get("TALLY_TEST_NESTS", "300"))
SIZES = [(0, 2), (1, 1), (3, 0), (5, 3), (4, 6)]  # of n and m


def iterations(machine, run):
    return [machine.trace[start:end] for start, end in itertools.pairwise(run.marks)]


def conflicts(machine, run):
    """The kinds of access to each location that several iterations touch and some change."""
    users, kinds = defaultdict(set), defaultdict(set)
    for number, accesses in enumerate(iterations(machine, run)):
        for name, index, kind in accesses:
            users[name, index].add(number)
            kinds[name, index].add(kind)
    return {at: kinds[at] for at in users if len(users[at]) > 1 and kinds[at] != {"read"}}


def first_uses(accesses, name):
    """How each element of a variable is first accessed."""
    return {access.index: access.kind for access in reversed(accesses) if access.name == name}


def privacy_faults(machine, run, variable):
    name, steps = variable["name"], iterations(machine, run)
    uses = [first_uses(accesses, name) for accesses in steps]
    if any(kind != "write" for use in uses for kind in use.values()):
        yield f"a value flows into an iteration through the private {name}"
    later = first_uses(machine.trace[run.marks[-1] :], name)
    for index in set().union(*uses):
        kept = variable.get("used_after") and index in uses[-1]
        if later.get(index, "write") != "write" and not kept:
            yield f"the private {name}{list(index)} loses a value that is read after the loop"


def faults(machine, run, loop):
    """What one execution of a `yes` loop does that its patterns do not account for."""
    # An array that is both reduced and set has two entries, and the reduction's comes first.
    variables = {variable["name"]: variable for variable in reversed(loop["variables"])}
    foralls = {v["name"] for v in loop["variables"] if v["pattern"] == "forall"}
    accesses = machine.trace[run.marks[0] : run.marks[-1]]
    for name in {access.name for access in accesses}:
        if name not in variables:
            yield f"{name} is not listed"
            return
        if variables[name]["pattern"] == "private":
            yield from privacy_faults(machine, run, variables[name])
    for name in {access.name for access in accesses if access.kind != "read"}:
        if variables[name]["pattern"] == "read_only":
            yield f"the read-only {name} is changed"
    for name in {access.name for access in accesses if access.kind == "write" and access.index}:
        if "operator" in variables[name] and name not in foralls:
            yield f"elements of {name} are set, yet it is only a reduction"
    for (name, index), kinds in conflicts(machine, run).items():
        variable = variables[name]
        if variable["pattern"] != "private" and kinds != {variable.get("operator")}:
            yield f"iterations share {name}{list(index)} by {sorted(kinds)}, yet it is {variable}"


class RandomNests(support.Case):
    def advise_on(self, generator):
        """Pairs each of COUNT new nests with the advice on its loops, in the source's order."""
        made = [generator.nest(f"nest_{number}") for number in range(COUNT)]
        self.write("nests.c", nests.PRELUDE + "".join(map(str, made)))
        advice = defaultdict(list)
        for loop in self.advise("nests.c", "--", "-w")["loops"]:
            advice[loop["function"]].append(loop)
        for nest in made:
            self.assertEqual(len(advice[nest.name]), str(nest).count("for ("), nest)
        return [(nest, advice[nest.name]) for nest in made]

    def test_yes_is_never_wrong(self):
        source = random.Random(SEED)
        proven = Counter()
        for nest, loops in self.advise_on(nests.Generator(source)):
            safe = {number: loop for number, loop in enumerate(loops) if loop["parallel"] == "yes"}
            proven.update(
                v["pattern"]
                for loop in safe.values()
                for v in loop["variables"]
                if v["name"] in ("a", "b", "grid", "s", "t", "w")
            )
            with self.subTest(nest=nest.name, seed=SEED):
                for n, m in SIZES:
                    machine = nest.run(n=n, m=m, data=source.choices(range(4), k=400))
                    for run in machine.runs:
                        number = run.loop.number
                        if number in safe:
                            found = list(faults(machine, run, safe[number]))
                            self.assertFalse(
                                found, f"\nloop {number}, n = {n}, m = {m}, of\n{nest}"
                            )
        # An advisor that never said yes would pass all of the above.
        for pattern in ("forall", "private", "scalar_reduction", "sparse_reduction"):
            self.assertGreater(proven[pattern], COUNT / 100, pattern)

    def test_the_number_of_cores_changes_nothing(self):
        cores = os.sched_getaffinity(0)
        if len(cores) < 2:
            self.skipTest("there is one core")
        self.advise_on(nests.Generator(random.Random(SEED)))
        on_all = self.advise("nests.c", "--", "-w")
        os.sched_setaffinity(0, {min(cores)})
        self.addCleanup(os.sched_setaffinity, 0, cores)
        self.assertEqual(self.advise("nests.c", "--", "-w"), on_all)

    def test_affine_nests_are_decided_exactly(self):
        for nest, loops in self.advise_on(nests.AffineGenerator(random.Random(SEED))):
            machine = nest.run()
            carried = {run.loop.number for run in machine.runs if conflicts(machine, run)}
            # A loop under `if (0)` is judged as if it ran, and its log says nothing of that.
            for number in {run.loop.number for run in machine.runs}:
                loop = loops[number]
                expected = "no" if number in carried else "yes"
                # A global that each iteration fills before it reads could be made private.
                if number in carried and all("reuses" in reason for reason in loop["reasons"]):
                    expected = "unknown"
                with self.subTest(nest=nest.name, seed=SEED, loop=number):
                    self.assertEqual(loop["parallel"], expected, f"\n{nest}{loop['reasons']}")


if __name__ == "__main__":
    support.main()
