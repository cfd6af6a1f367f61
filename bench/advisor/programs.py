"""Writes numerical programs in C and C++, of three shapes. Usage: programs.py FOLDER LINES"""

import itertools
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Template

C_HEAD = """#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct mesh {
  int cells;
  int *corners;
  double *x, *force;
};
struct particle {
  double x, v, mass;
};
"""
CXX_HEAD = C_HEAD + "#include <algorithm>\n#include <array>\n#include <span>\n#include <vector>\n"

# Every kernel is a block over these, so that it can be a function's body or a part of one.
PARAMETERS = "int n, double *a, double *b, int *index, struct mesh *m, struct particle *p"
ARGUMENTS = "n, a, b, index, m, p"

# A kernel is what it needs at file scope, and its block. $id is unique, and $c and $k vary.
Kernel = tuple[str, str]

C_KERNELS: list[Kernel] = [
    (
        "",
        """  for (int step = 0; step < $k; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i * n + j] = $c * (a[(i - 1) * n + j] + a[(i + 1) * n + j] +
                             a[i * n + j - 1] + a[i * n + j + 1]);
    for (int i = 0; i < n * n; i++) a[i] = b[i];
  }
""",
    ),
    (
        "",
        """  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double dot = 0;
      for (int k = 0; k < n; k++) dot += a[i * n + k] * a[k * n + j];
      b[i * n + j] = $c * dot;
    }
""",
    ),
    (
        "",
        """  double sum = 0, largest = 0;
  for (int i = 0; i < n; i++) {
    double change = fabs(a[i] - b[i]);
    sum = sum + change * change;
    if (change > largest) largest = change;
  }
  result += sqrt(sum) + $c * largest;
""",
    ),
    (
        "",
        """  for (int row = 0; row < n; row++) {
    double dot = 0;
    for (int k = index[row]; k < index[row + 1]; k++) dot += a[k] * m->x[m->corners[k]];
    b[row] = dot + $c;
  }
""",
    ),
    (
        """static double weight_$id(double x) { return exp(-$c * x * x); }
static void gather_$id(const struct mesh *m, int cell, double *x) {
  for (int k = 0; k < 4; k++) x[k] = m->x[m->corners[4 * cell + k]];
}
static void forces_$id(const struct mesh *m, int cell, double *f) {
  double x[4];
  gather_$id(m, cell, x);
  for (int k = 0; k < 4; k++) f[k] = weight_$id(x[k] - x[(k + 1) % 4]);
}
""",
        """  for (int cell = 0; cell < m->cells; cell++) {
    double f[4];
    forces_$id(m, cell, f);
    for (int k = 0; k < 4; k++) {
      int node = m->corners[4 * cell + k];
      m->force[node] += f[k];
    }
  }
""",
    ),
    (
        "",
        """  for (int i = 0; i < n; i++) {
    double pull = 0;
    for (int j = 0; j < n; j++)
      if (j != i) pull += p[j].mass / (p[j].x - p[i].x);
    p[i].v += $c * pull;
  }
  for (int i = 0; i < n; i++) p[i].x += $c * p[i].v;
""",
    ),
    (
        "",
        """  for (int i = $k; i < n; i++) b[i] -= $c * a[i] * b[i - $k];
  for (int i = 0; i < n; i++) {
    if (b[i] < 0) break;
    a[i] = b[i] + rand() % $k;
  }
""",
    ),
]

CXX_KERNELS: list[Kernel] = [
    *C_KERNELS,
    (
        "",
        """  std::vector<double> u(a, a + n), v(n);
  for (std::size_t i = 1; i + 1 < u.size(); ++i) v[i] = u[i] + $c * (u[i - 1] - u[i + 1]);
  double largest = 0;
  for (const double x : v) largest = std::max(largest, x);
  result += largest;
""",
    ),
    (
        """template <class T>
T norm_$id(std::span<const T> values) {
  T sum{};
  for (const T& x : values) sum += x * x;
  return sum;
}
""",
        """  std::array<double, 16> bins{};
  for (auto& one : std::span(p, n)) bins[static_cast<int>(one.x) % 16] += $c * one.mass;
  result += norm_$id<double>(bins);
""",
    ),
]


def function(name: str, body: str) -> str:
    return f"double {name}({PARAMETERS}) {{\n  double result = 0;\n{body}  return result;\n}}\n\n"


def kernels(choices: list[Kernel], lines: int, lines_around: int) -> Iterator[Kernel]:
    """Random kernels, until they fill `lines`. A longer program starts with a shorter one's."""
    chance = random.Random(1)
    for number in itertools.count():
        values = {"id": number, "c": round(chance.random(), 3), "k": chance.randint(1, 9)}
        helpers, block = (Template(text).substitute(values) for text in chance.choice(choices))
        yield helpers, block
        lines -= (helpers + block).count("\n") + lines_around
        if lines <= 0:
            return


def many_functions(choices: list[Kernel], lines: int) -> str:
    parts = list(kernels(choices, lines, 6))
    calls = "".join(f"  result += kernel_{i}({ARGUMENTS});\n" for i in range(len(parts)))
    text = "".join(
        helpers + function(f"kernel_{i}", block) for i, (helpers, block) in enumerate(parts)
    )
    return text + function("run", calls)


def one_function(choices: list[Kernel], lines: int) -> str:
    parts = list(kernels(choices, lines, 2))
    body = "".join(f"  {{\n{block}  }}\n" for _, block in parts)
    return "".join(helpers for helpers, _ in parts) + function("run", body)


def call_chain(choices: list[Kernel], lines: int) -> str:
    text, call = "", ""
    for i, (helpers, block) in enumerate(kernels(choices, lines, 6)):
        text += helpers + function(f"kernel_{i}", block + call)
        call = f"  result += kernel_{i}({ARGUMENTS});\n"
    return text + function("run", call)


MAIN = """int main(int argc, char **argv) {
  int n = atoi(argv[1]);
  double *a = (double *)calloc(n * n, sizeof *a), *b = (double *)calloc(n * n, sizeof *b);
  int *index = (int *)calloc(n + 1, sizeof *index);
  struct particle *p = (struct particle *)calloc(n, sizeof *p);
  struct mesh m = {n, (int *)calloc(4 * n, sizeof(int)), (double *)calloc(n, sizeof(double)),
                   (double *)calloc(n, sizeof(double))};
  for (int step = 0; step < argc; step++) printf("%g\\n", run(n, a, b, index, &m, p));
}
"""


def main() -> None:
    folder, lines = Path(sys.argv[1]), int(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, head, choices in (".c", C_HEAD, C_KERNELS), (".cpp", CXX_HEAD, CXX_KERNELS):
        for shape in many_functions, one_function, call_chain:
            text = head + shape(choices, lines - (head + MAIN).count("\n")) + MAIN
            (folder / (shape.__name__ + suffix)).write_text(text)


if __name__ == "__main__":
    main()
