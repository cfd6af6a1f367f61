"""Verdicts on loops that call functions. Usage: calls_test.py PATH_TO_TALLY [TESTS...]"""

import support
from expectations import Expectations


class Calls(Expectations):
    def test_library(self):
        self.check_c("""
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
void pure(double *a, int n) {
  for (int i = 0; i < n; i++) a[i] = sqrt(exp(a[i])) + pow(sin(i), 2);  // yes a:forall
  for (int i = 0; i < n; i++) a[i] = abs(i - 5) + isnan(a[i]) + erff(i);  // yes a:forall
}
static double noise(void) { return drand48() - 0.5; }
void hidden_state(double *a, char *text, FILE *file, unsigned seed, int n) {
  for (int i = 0; i < n; i++) a[i] = rand();  // no because=hidden_state needs=rand
  for (int i = 0; i < n; i++) a[i] = noise();  // no because=hidden_state needs=drand48
  for (int i = 0; i < n; i++) printf("%g", a[i]);  // no because=hidden_state
  for (int i = 0; i < n; i++) a[i] = fgetc(file);  // no because=hidden_state
  for (int i = 0; i < n; i++) a[i] = rand_r(&seed);  // not-yes
  for (int i = 0; i < n; i++) a[i] = strtok(text, " ") != 0;  // not-yes
}
void out_parameters(double *a, int *e, int n) {
  for (int i = 0; i < n; i++) a[i] = frexp(a[i], &e[i]);  // yes e:forall
  for (int i = 0; i < n; i++) a[i] = modf(a[i], &a[i + 1]);  // not-yes
}
void blocks(double *restrict a, const double *restrict b, int n) {
  for (int i = 0; i < n; i++) memcpy(a + 4 * i, b, 4 * sizeof *a);  // yes a:forall
  for (int i = 0; i < n; i++) memcpy(a + 4 * i, b, 5 * sizeof *a);  // not-yes
  for (int i = 0; i < n; i++) memset(a + i, i, 9);  // not-yes
  for (int i = 0; i < n; i++) memmove(a + i, a + i + 1, sizeof *a);  // not-yes
}
double elsewhere(double);
void unseen(double *a, double (*f)(double), int n) {
  for (int i = 0; i < n; i++) a[i] = elsewhere(a[i]);  // unknown needs=elsewhere
  for (int i = 0; i < n; i++) a[i] = f(a[i]);  // unknown because=unknown_code
  for (int i = 0; i < n; i++) __asm__ volatile("" ::: "memory");  // not-yes
}
""")

    def test_summaries(self):
        self.check_c("""
double scale, total, previous, table[100];
static double scaled(double x) { return scale * x; }
static double clamp(double x) { if (x < 0) return 0; x *= 2; return x; }
static void tally(double x) { total += x; }
static double running(double x) { return total += x; }
static double delayed(double x) { double old = previous; previous = x; return old; }
static int ticket(void) { static int next; return next++; }
static double lookup(int k) { return table[k]; }
void globals(double *restrict a, int n) {
  for (int i = 0; i < n; i++) a[i] = clamp(scaled(a[i]));  // yes a:forall scale:read
  for (int i = 0; i < n; i++) tally(a[i]);  // yes total:scalar(+)
  for (int i = 0; i < n; i++) a[i] = running(a[i]);  // no total:recurrence
  for (int i = 0; i < n; i++) a[i] = delayed(a[i]);  // no previous:recurrence
  for (int i = 0; i < n; i++) a[i] = ticket();  // no
  for (int i = 0; i < n; i++) scale += scaled(a[i]) + 1;  // no scale:recurrence
  for (int i = 0; i < 99; i++) table[i] = lookup(i);  // yes table:forall
  for (int i = 0; i < 99; i++) table[i] = lookup(i + 1);  // no between=table[i],table[k]
}
static void set(double *p, double x) { *p = x; }
static void set_next(double *p, double x) { p++; set(p, x); }
static void set_at(double *p, int k) { p[k] = k; }
static void add(double *p, double x) { *p += x; }
static void clear(double *p, int count) {
  for (int k = 0; k < count; k++) p[k] = 0;  // yes p:forall
}
static int index_of(int i, int j, int n) { return i * n + j; }
static int folded(int i) { if (i > 9) return 9; return i; }
static double *element(double *p, int k) { return p + k / 2; }
double pointers(double *a, const int *bin, int n) {
  double s = 0;
  for (int i = 0; i < n; i++) set(&a[i], i);  // yes a:forall
  for (int i = 0; i < n; i++) set_at(a, i);  // yes a:forall
  for (int i = 0; i < n; i++) set_at(a + i, n - i);  // not-yes
  for (int i = 0; i < n; i++) set_next(a + i, a[i]);  // no
  for (int i = 0; i < n; i++) add(&s, a[i]);  // yes s:scalar(+)
  for (int i = 0; i < n; i++) add(&s, s + 1);  // no s:recurrence
  for (int i = 0; i < n; i++) add(a + bin[i], 1);  // yes a:sparse(+)
  for (int i = 0; i < n; i++) clear(a + i * n, n);  // yes a:forall
  for (int i = 0; i < n; i++) clear(a + 4 * i, 5);  // no
  for (int i = 0; i < n; i++) a[folded(i)] = i;  // not-yes
  for (int i = 0; i < n; i++) *element(a, i) = i;  // not-yes
  for (int i = 0; i < n; i++)  // yes a:forall
    for (int j = 0; j < n; j++) a[index_of(i, j, n)] = 0;  // yes a:forall
  return s;
}
static int factorial(int k) { return k < 2 ? 1 : k * factorial(k - 1); }
static void smear(double *p, int k) { *p = k; if (k > 0) smear(p + 1, k - 1); }
static void pong(int k);
static void ping(int k) { if (k > 0) pong(k - 1); }
static void pong(int k) { ping(k); previous = 2 * previous + k; }
void recursion(double *restrict a, int n) {
  for (int i = 0; i < n; i++) a[i] = factorial(i);  // not-no
  for (int i = 0; i < n; i++) smear(a + i, 3);  // not-yes
  for (int i = 0; i < n; i++) pong(i);  // not-yes
  for (int i = 0; i < n; i++) ping(i);  // not-yes
}
""")

    def test_local_arrays_as_out_parameters(self):
        self.check_c("""
static void powers(double x, double out[3]) {
  for (int k = 0; k < 3; k++) out[k] = x * k;  // yes out:forall
}
static void nested(double x, double out[3]) {
  double inner[3];
  powers(x, inner);
  for (int k = 0; k < 3; k++) out[k] = inner[2 - k];  // yes
}
static void unless_negative(double x, double out[3]) {
  if (x < 0) return;
  powers(x, out);
}
static double *shared_buffer(void) { static double buffer[3]; return buffer; }
void inside(double *a, const int *node, int n) {
  for (int i = 0; i < n; i++) {  // yes f:private a:sparse(+)
    double f[3];
    nested(i, f);
    for (int k = 0; k < 3; k++) a[node[3 * i + k]] += f[k];  // yes a:sparse(+) f:read
  }
}
void outside(double *a, int n) {
  double f[3];
  for (int i = 0; i < n; i++) {  // yes f:private a:forall
    nested(a[i], f);
    a[i] = f[0] + f[2];
  }
}
void not_always_filled(double *a, int n) {
  double f[3] = {0};
  for (int i = 0; i < n; i++) {  // not-yes f:recurrence
    unless_negative(a[i], f);
    a[i] = f[1];
  }
}
void looks_local(double *a, int n) {
  for (int i = 0; i < n; i++) {  // not-yes
    double *f = shared_buffer();
    a[i] = f[1];
    powers(i, f);
  }
}
""")

    def test_across_files(self):
        header = """
extern double state;
double square(double x);
double advance(double x);
void store(double *out, int k, double x);
"""
        library = """
#include "library.h"
double state;
static double helper(double x) { return state = 2 * state + x; }
double square(double x) { return x * x; }
double advance(double x) { return helper(x); }
void store(double *out, int k, double x) { out[k] = x; }
"""
        user = """
#include "library.h"
static double helper(double x) { return x + 1; }
void use(double *restrict a, int n) {
  for (int i = 0; i < n; i++) a[i] = square(a[i]);  // yes a:forall
  for (int i = 0; i < n; i++) a[i] = helper(a[i]);  // yes a:forall
  for (int i = 0; i < n; i++) a[i] = advance(a[i]);  // no state:recurrence
  for (int i = 0; i < n; i++) store(a, i, 0);  // yes a:forall
  for (int i = 0; i < n; i++) store(a, i + 1, a[i]);  // no between=out[k],a[i]
}
"""
        self.check({"library.h": header, "library.c": library, "user.c": user})
        self.check({"library.h": header, "user.c": user, "library.c": library})

    def test_own_function_with_a_library_name(self):
        self.check_c("""
static double seen;
static double erf(double x) { return seen = seen / 2 + x; }
void use(double *restrict a, int n) {
  for (int i = 0; i < n; i++) a[i] = erf(a[i]);  // no seen:recurrence
}
""")


if __name__ == "__main__":
    support.main()
