"""Checks the advisor against model-labelled sources, in which each loop's line ends in a comment:

    for (int i = 0; i < n; i++) s += x[i];  // yes s:scalar(+) x:read assumes=0

The first word is yes, no or unknown. Where either of two is honest, it is not-yes or not-no. Then:

    NAME:PATTERN    forall, scalar(OP), sparse(OP), recurrence, read, private, or last, which is
                    private and used after the loop. Commas join the patterns of a name with several
    because=KIND    an obstacle is of this kind
    between=A,B     a dependence points at source text that starts with A, and at some with B
    needs=NAME      the reasons mention it
    assumes=A,B     one assumption mentions them all; assumes=0 is for no assumption
"""

import json
import re

import support

VERDICTS = {
    "yes": ["yes"],
    "no": ["no"],
    "unknown": ["unknown"],
    "not-yes": ["no", "unknown"],
    "not-no": ["yes", "unknown"],
}
SHORT_NAMES = {"scalar_reduction": "scalar", "sparse_reduction": "sparse", "read_only": "read"}


def patterns(loop):
    """Each variable's pattern, spelt as above."""

    def spell(variable):
        if variable.get("used_after"):
            return "last"
        word = SHORT_NAMES.get(variable["pattern"], variable["pattern"])
        return f"{word}({variable['operator']})" if "operator" in variable else word

    found = {}
    for variable in loop["variables"]:
        found.setdefault(variable["name"], []).append(spell(variable))
    return {name: ",".join(words) for name, words in found.items()}


def mentions(text, name):
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


def places(notes, sources):
    """The text from each note's position to the end of its line, without spaces."""
    return [
        line[note["column"] - 1 :].replace(" ", "")
        for note in notes
        for name, text in sources.items()
        if note.get("file", name).endswith(name)
        for line in text.splitlines()[note["line"] - 1 : note["line"]]
    ]


class Expectations(support.Case):
    def check_c(self, text):
        self.check({"case.c": text})

    def check_cxx(self, text):
        self.check({"case.cpp": text}, "-std=c++20")

    def check(self, sources, *flags):
        """Advises on all the sources at once. The loops found must be just those with a comment."""
        for name, text in sources.items():
            self.write(name, text)
        units = [name for name in sources if not name.endswith(".h")]
        loops = self.advise(*units, "--", "-w", *flags)["loops"]
        found = [((loop["file"].rpartition("/")[2], loop["line"]), loop) for loop in loops]
        labelled = {
            (name, number): line
            for name, text in sources.items()
            for number, line in enumerate(text.splitlines(), 1)
            if "// " in line
        }
        for place, loop in found:
            code, _, comment = labelled.get(place, "").partition("// ")
            if comment:
                with self.subTest(function=loop["function"], loop=code.strip()):
                    self.check_loop(loop, comment.split(), sources)
        self.assertCountEqual([place for place, _ in found], labelled)

    def check_loop(self, loop, words, sources):
        said = f"expected `{' '.join(words)}`, got {patterns(loop)}, " + json.dumps(
            {key: loop[key] for key in ("reasons", "assumptions")}
        )
        self.assertIn(loop["parallel"], VERDICTS[words[0]], said)
        self.check_consistency(loop, said)
        for word in words[1:]:
            key, is_clause, value = word.partition("=")
            if is_clause:
                self.assertTrue(self.holds(loop, key, value, sources), f"{word}: {said}")
            else:
                name, _, pattern = word.rpartition(":")
                self.assertEqual(patterns(loop).get(name), pattern, f"{name}: {said}")

    def check_consistency(self, loop, said):
        """What holds of every loop: only a `yes` has no reason, and a conflict has two ends."""
        if loop["parallel"] == "yes":
            self.assertFalse(loop["reasons"] or loop["obstacles"], said)
            self.assertNotIn("recurrence", patterns(loop).values(), said)
        else:
            self.assertTrue(loop["reasons"] and loop["obstacles"], said)
        for obstacle in loop["obstacles"]:
            if obstacle["kind"] == "dependence":
                self.assertEqual(loop["parallel"], "no", said)
                self.assertGreaterEqual(len(obstacle["notes"]), 2, said)

    @staticmethod
    def holds(loop, key, value, sources):
        obstacles, names = loop["obstacles"], value.split(",")
        if key == "because":
            return any(obstacle["kind"] == value for obstacle in obstacles)
        if key == "needs":
            return any(mentions(reason, value) for reason in loop["reasons"])
        if key == "assumes" and value == "0":
            return not loop["assumptions"]
        if key == "assumes":
            return any(all(mentions(text, name) for name in names) for text in loop["assumptions"])
        if key == "between":
            conflicts = [
                places(o["notes"], sources) for o in obstacles if o["kind"] == "dependence"
            ]
            return any(
                all(any(place.startswith(name) for place in ends) for name in names)
                for ends in conflicts
            )
        raise ValueError(f"{key}= is not a kind of expectation")
