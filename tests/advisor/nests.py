"""Random loop nests, which print themselves as C and run themselves, recording every access.

Integer expressions are strings that mean the same in C, under PRELUDE's macros, and in Python.
"""

import functools
import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

PRELUDE = """\
double fmax(double, double);
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define DIV(x, y) ((x) / (y))
#define REM(x, y) ((x) % (y))
#define AND(x, y) ((x) && (y))
#define OR(x, y) ((x) || (y))
double a[2000], b[2000], grid[400][400];
int data[400];
static void put(double *p, int k, double x) { p[k] = x; }
static void add(double *p, double x) { *p += x; }
static void pull(double *p) { p[0] = 0.5 * p[1]; }
static void fill(double *p, int count, double x) { for (int k = 0; k < count; k++) p[k] = x; }
"""
MACROS = {
    "MIN": min,
    "MAX": max,
    "DIV": lambda x, y: int(x / y),
    "REM": lambda x, y: x - y * int(x / y),
    "AND": lambda x, y: x and y,
    "OR": lambda x, y: x or y,
}
SCRATCH = 3  # the length of the local array w


@functools.cache
def compiled(expression):
    return compile(expression, "<nest>", "eval")


class Access(NamedTuple):
    name: str
    index: tuple
    kind: str  # read, write, or the operator of an update


class Run(NamedTuple):
    """One execution of a loop. Iteration k made the accesses from marks[k] up to marks[k + 1]."""

    loop: "Loop"
    marks: list


class Machine:
    def __init__(self, **inputs):
        self.values = MACROS | inputs
        self.trace = []
        self.runs = []

    def evaluate(self, expression):
        return eval(compiled(expression), self.values)

    def touch(self, place, kind, offset=0):
        index = tuple(self.evaluate(subscript) + offset for subscript in place.subscripts)
        self.trace.append(Access(place.name, index, kind))

    def execute(self, statements):
        """True if a `continue` ended them."""
        return any(statement.run(self) for statement in statements)


@dataclass
class Place:
    name: str
    subscripts: tuple = ()

    def __str__(self):
        return self.name + "".join(f"[{subscript}]" for subscript in self.subscripts)


@dataclass
class Value:
    """Neither a constant nor a plain sum, so that storing it is never a reduction."""

    counter: str
    reads: list

    def __str__(self):
        return f"0.5 * ({' + '.join(map(str, [self.counter, *self.reads]))})"

    def run(self, machine):
        for place in self.reads:
            machine.touch(place, "read")


@dataclass
class Store:
    target: Place
    value: Value
    kind: str = "write"

    def lines(self):
        target, value = self.target, self.value
        if self.kind == "max":
            return [f"{target} = fmax({target}, {value});"]
        return [f"{target} {'' if self.kind == 'write' else self.kind}= {value};"]

    def run(self, machine):
        self.value.run(machine)
        machine.touch(self.target, self.kind)


@dataclass
class Call:
    helper: str
    start: Place
    number: str
    value: Value

    def lines(self):
        arguments = {"add": [self.value], "pull": []}.get(self.helper, [self.number, self.value])
        pointer = f"{self.start.name} + ({self.start.subscripts[0]})"
        return [f"{self.helper}({', '.join(map(str, [pointer, *arguments]))});"]

    def run(self, machine):
        if self.helper == "pull":
            machine.touch(self.start, "read", 1)
        else:
            self.value.run(machine)
        number = machine.evaluate(self.number)
        for offset in {"put": [number], "fill": range(number)}.get(self.helper, [0]):
            machine.touch(self.start, "+" if self.helper == "add" else "write", offset)


class Continue:
    def lines(self):
        return ["continue;"]

    def run(self, machine):
        return True


def indented(statements):
    return ["  " + line for statement in statements for line in statement.lines()]


@dataclass
class If:
    condition: str
    then: list
    otherwise: list = field(default_factory=list)

    def lines(self):
        rest = ["} else {", *indented(self.otherwise)] if self.otherwise else []
        return [f"if ({self.condition}) {{", *indented(self.then), *rest, "}"]

    def run(self, machine):
        return machine.execute(self.then if machine.evaluate(self.condition) else self.otherwise)


@dataclass
class Loop:
    """From low up to but not including high, or from high down to but not including low."""

    number: int  # in the order of the source
    counter: str
    low: str
    high: str
    step: int
    body: list

    def lines(self):
        i, size = self.counter, abs(self.step)
        if self.step > 0:
            head = f"int {i} = {self.low}; {i} < {self.high}; {i} += {size}"
        else:
            head = f"int {i} = {self.high}; {i} > {self.low}; {i} -= {size}"
        return [f"for ({head}) {{", *indented(self.body), "}"]

    def run(self, machine):
        ends = [machine.evaluate(self.low), machine.evaluate(self.high)]
        marks = [len(machine.trace)]
        for value in range(*(ends if self.step > 0 else reversed(ends)), self.step):
            machine.values[self.counter] = value
            machine.execute(self.body)
            marks.append(len(machine.trace))
        machine.runs.append(Run(self, marks))


@dataclass
class Nest:
    name: str
    loop: Loop
    result: Value

    def __str__(self):
        head = [
            f"double {self.name}(int n, int m) {{",
            f"  double s = 0, t = 0, w[{SCRATCH}] = {{0}};",
        ]
        return "\n".join([*head, *indented([self.loop]), f"  return {self.result};", "}\n"])

    def run(self, **inputs):
        machine = Machine(**inputs)
        self.loop.run(machine)
        self.result.run(machine)
        return machine


class AffineGenerator:
    """Nests of stores to arrays, with affine subscripts, guards and bounds, and no parameters."""

    def __init__(self, random):
        self.random = random
        self.numbers = None

    def nest(self, name):
        self.numbers = itertools.count()
        return Nest(name, self.loop([]), Value("n", self.results()))

    def results(self):
        return []

    def chance(self, probability):
        return self.random.random() < probability

    def affine(self, counters):
        terms = [(self.random.choice([0, 1, 1, 1, 1, 2, 3, -1, -2]), name) for name in counters]
        constant = self.random.choice([0, 0, 0, 1, -1, 2, 5])
        return " + ".join([f"{k} * {name}" for k, name in terms if k] + [str(constant)])

    def subscript(self, counters):
        return self.affine(counters)

    def element(self, counters):
        return Place(self.random.choice("ab"), (f"1000 + {self.subscript(counters)}",))

    def place(self, counters):
        if self.chance(0.3):
            return Place("grid", tuple(f"200 + {self.affine(counters)}" for _ in range(2)))
        return self.element(counters)

    def value(self, counters):
        return Value(counters[-1], [self.place(counters) for _ in range(self.random.randint(0, 2))])

    def condition(self, counters):
        relation = self.random.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"{self.affine(counters)} {relation} {self.random.randint(0, 6)}"

    def bounds(self, outer):
        low, high = str(self.random.randint(-2, 2)), str(self.random.randint(3, 7))
        if outer and self.chance(0.4):
            edge = f"{self.random.choice(outer)} + {self.random.randint(0, 1)}"
            return self.random.choice([(edge, high), (low, edge)])
        return low, high

    def action(self, counters):
        return [Store(self.place(counters), self.value(counters))]

    def statements(self, counters):
        if len(counters) < 3 and self.chance(0.4):
            return [self.loop(counters)]
        if self.chance(0.25):
            then = self.statements(counters)
            otherwise = self.action(counters) if self.chance(0.3) else []
            return [If(self.condition(counters), then, otherwise)]
        return self.action(counters)

    def body(self, counters):
        return [s for _ in range(self.random.choice([1, 1, 2])) for s in self.statements(counters)]

    def loop(self, outer):
        counter, step = "ijk"[len(outer)], self.random.choice([1, 1, 1, 1, -1, 2, -2, 3])
        number, bounds = next(self.numbers), self.bounds(outer)
        return Loop(number, counter, *bounds, step, self.body([*outer, counter]))


class Generator(AffineGenerator):
    """Adds the parameters n and m, input data, scalars, a scratch array, updates and calls."""

    def results(self):
        places = [Place("s"), Place("t"), Place("w", ("1",))]
        return [place for place in places if self.chance(0.3)]

    def subscript(self, counters):
        affine, size = self.affine(counters), self.random.randint(2, 4)
        flattened = functools.reduce(lambda row, i: f"({row}) * m + {i}", counters)
        rare = [f"DIV({affine}, {size})", f"REM({affine}, {size})", f"data[200 + {affine}]"]
        rare += [f"{affine} + n", f"{flattened} + 1", f"{flattened} - m", f"n * {counters[-1]}"]
        return self.random.choice([affine, affine, flattened, flattened, self.random.choice(rare)])

    def temporary(self):
        slot = Place("w", (str(self.random.randrange(SCRATCH)),))
        return self.random.choice([Place("s"), Place("t"), slot])

    def place(self, counters):
        return self.temporary() if self.chance(0.2) else super().place(counters)

    def condition(self, counters):
        plain, affine = super().condition(counters), self.affine(counters)
        others = [f"REM({affine}, 2) == {self.random.randint(0, 1)}", f"data[200 + {affine}] > 1"]
        other = self.random.choice([*others, f"{counters[-1]} < n"])
        return self.random.choice([plain, other, f"AND({plain}, {other})", f"OR({plain}, {other})"])

    def bounds(self, outer):
        low, high = super().bounds(outer)
        symbolic = [("0", "m"), ("0", "m"), ("0", "n"), ("0", "m + 1"), ("1", "n - 1")]
        clamped = [(low, f"MIN({high}, n)"), (f"MAX({low}, n - 3)", high)]
        return self.random.choice([(low, high), (low, high), *symbolic, *clamped])

    def call(self, counters):
        helper = self.random.choice(["put", "add", "pull", "fill"])
        number = self.random.choice(["1", "2", "m", counters[-1]])
        return Call(helper, self.element(counters), number, self.value(counters))

    def set_and_use(self, counters):
        """A temporary that is set and then read, though the setting may be skipped or partial."""
        place = self.temporary()
        if place.name == "w" and self.chance(0.7):
            count = str(self.random.choice([SCRATCH, SCRATCH, SCRATCH - 1]))
            setting = Call("fill", Place("w", ("0",)), count, self.value(counters))
        else:
            setting = Store(place, self.value(counters))
        if self.chance(0.3):
            otherwise = [Store(place, self.value(counters))] if self.chance(0.5) else []
            setting = If(self.condition(counters), [setting], otherwise)
        return [setting, Store(self.element(counters), Value(counters[-1], [place]))]

    def action(self, counters):
        kind = self.random.choice(["store", "update", "temporary", "call"])
        if kind == "update":
            target = self.temporary() if self.chance(0.4) else self.place(counters)
            return [Store(target, self.value(counters), self.random.choice(["+", "+", "*", "max"]))]
        if kind == "temporary":
            return self.set_and_use(counters)
        return [self.call(counters)] if kind == "call" else super().action(counters)

    def body(self, counters):
        body = super().body(counters)
        if self.chance(0.15):
            body.insert(
                self.random.randrange(len(body)), If(self.condition(counters), [Continue()])
            )
        return body
