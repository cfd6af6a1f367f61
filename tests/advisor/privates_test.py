"""Private variables and control flow. Usage: privates_test.py PATH_TO_TALLY [TESTS...]"""

import support
from expectations import Expectations


class Privates(Expectations):
    def test_scalars(self):
        self.check_c("""
void set_before_use(double *a, int n) {
  double t;
  int i;
  for (i = 0; i < n; i++) {  // yes t:private i:private a:forall
    t = a[i];
    a[i] = t * t;
  }
  for (i = 0; i < n; i++) {  // yes t:private
    if (a[i] > 0) t = 1;
    else t = -1;
    a[i] = t;
  }
  for (i = 0; i < n; i++) {  // yes t:private
    if (a[i] < 0) continue;
    t = a[i];
    a[i] = t + 1;
  }
  for (i = 0; i < n; i++) {  // yes t:private
    switch (i % 3) {
      case 0: t = 1; break;
      default: t = 2;
    }
    a[i] = t;
  }
}
void not_always_set(double *a, int n, int m) {
  double t = 0;
  for (int i = 0; i < n; i++) {  // no t:recurrence a:forall between=t;,t=a[i]
    double before = t;
    t = a[i];
    a[i] = before;
  }
  for (int i = 0; i < n; i++) {  // not-yes t:recurrence
    if (a[i] > 0) t = a[i];
    a[i] = t;
  }
  for (int i = 0; i < n; i++) {  // not-yes t:recurrence
    if (a[i] > 0 && (t = a[i]) > 1) a[i] = 1;
    a[i] += t;
  }
  for (int i = 0; i < n; i++) {  // not-yes t:recurrence
    switch (i % 3) {
      case 0: t = i;
      case 1: a[i] = t; break;
      default: t = 2;
    }
  }
  for (int i = 0; i < n; i++) {  // not-yes t:recurrence
    for (int j = i; j < m; j++) t = j + i;  // yes t:last
    a[i] = t;
  }
  for (int i = 0; i < n; i++) {  // not-yes t:recurrence
    do {  // no
      if (a[i] > 0) break;
      t = i;
    } while (++a[i] < 0);
    a[i] = t;
  }
  for (int i = 0; i < n; i++) {  // not-yes
    if (a[i] > 0) goto use;
    t = i;
  use:
    a[i] = t;
  }
}
void condition_changes(double *a, int n) {
  double t = 0;
  for (int i = 0; i < n; i++) {  // not-yes
    if (a[i] > 0) t = a[i];
    a[i] = -a[i];
    if (a[i] > 0) a[i] = t;
  }
}
void static_inside(double *a, int n) {
  for (int i = 0; i < n; i++) {  // no calls:recurrence
    static int calls = 0;
    a[i] = calls++;
  }
}
struct pair { double x, y; };
void half_a_struct(double *a, int n) {
  struct pair p = {0, 0};
  for (int i = 0; i < n; i++) {  // no
    p.x = a[i];
    a[i] = p.x + p.y;
    p.y = p.x;
  }
}
""")

    def test_values_used_after_the_loop(self):
        self.check_c("""
double last, kept;
double always_set(const double *a, int n) {
  double t = 0;
  for (int i = 0; i < n; i++) t = a[i];  // yes t:last
  return t;
}
int counter(double *a, int n) {
  int i;
  for (i = 0; i < n; i++) a[i] = 0;  // yes i:last
  return i;
}
void global(const double *restrict a, int n) {
  for (int i = 0; i < n; i++) last = a[i];  // yes last:last
  for (int i = 0; i < n; i++) if (a[i] > 0) kept = a[i];  // no
}
int sometimes_set(const double *a, int n) {
  int at = -1;
  for (int i = 0; i < n; i++) if (a[i] > 0) at = i;  // no at:recurrence
  return at;
}
double skipped_by_continue(const double *a, int n) {
  double t = 0;
  for (int i = 0; i < n; i++) {  // no
    if (a[i] < 0) continue;
    t = a[i];
  }
  return t;
}
double overwritten_after(double *a, int n) {
  double t;
  for (int i = 0; i < n; i++)  // yes t:private
    if (a[i] > 0) { t = a[i]; a[i] = t * t; }
  t = 5;
  return t;
}
void read_in_the_next_round(double *a, int n) {
  double t = 0;
  for (int round = 0; round < 9; round++) {  // no
    a[round] = t;
    for (int i = 0; i < n; i++) if (a[i] > 0) t = a[i];  // no
  }
}
double read_through_a_pointer(const double *a, int n) {
  double t = 0;
  double *p = &t;
  for (int i = 0; i < n; i++) if (a[i] > 0) t = a[i];  // not-yes
  return *p;
}
""")

    def test_scratch_behind_a_pointer(self):
        self.check_c("""
double chosen(double *restrict a, int n) {
  double x = 0, y = 0, *p = n > 5 ? &x : &y;
  for (int i = 0; i < n; i++) { *p = a[i]; a[i] = *p * *p; }  // not-yes
  return x - y;
}
static void square(double x, double *out) { *out = x * x; }
void aliased(double *restrict a, int n) {
  double t, u, *p = &t;
  for (int i = 0; i < n; i++) { *p = a[i]; a[i] = t * t; }  // yes t:private assumes=t,copy
  for (int i = 0; i < n; i++) { square(a[i], &u); a[i] = u; }  // yes u:private assumes=0
}
""")

    def test_scratch_arrays(self):
        self.check_c("""
void filled(double *a, int n) {
  double w[4];
  for (int i = 0; i < n; i++) {  // yes w:private a:forall
    for (int j = 0; j < 4; j++) w[j] = a[i] + j;  // yes w:forall
    a[i] = w[0] * w[3];
  }
}
void filled_one_by_one(double *a, int n) {
  double w[2];
  for (int i = 0; i < n; i++) {  // yes w:private
    w[0] = a[i];
    w[1] = 2 * w[0];
    for (int j = 0; j < 2; j++) a[i] += w[j];  // yes a:scalar(+)
  }
}
void declared_inside(double *a, const int *k, int n) {
  for (int i = 0; i < n; i++) {  // yes w:private
    double w[4] = {0};
    w[k[i]] = a[i];
    a[i] = w[1];
  }
}
void one_short(double *a, int n) {
  double w[4] = {0};
  for (int i = 0; i < n; i++) {  // not-yes w:recurrence
    for (int j = 0; j < 3; j++) w[j] = a[i];  // yes
    a[i] = w[3];
    w[3] = w[0];
  }
}
void gaps(double *a, int n) {
  double w[4] = {0};
  for (int i = 0; i < n; i++) {  // not-yes
    for (int j = 0; j < 4; j += 2) w[j] = a[i];  // yes
    a[i] = w[1];
    w[1] = i;
  }
  for (int i = 0; i < n; i++) {  // not-yes
    for (int j = 0; j < 4; j++) if (a[i] > j) w[j] = a[i];  // yes
    a[i] = w[2];
  }
  for (int i = 0; i < n; i++) {  // not-yes
    for (int j = 0; j < 4; j++) {  // no because=early_exit
      if (a[i] < j) break;
      w[j] = a[i];
    }
    a[i] = w[2];
  }
  for (int i = 0; i < n; i++) {  // not-yes
    w[i % 4] = a[i];
    a[i] = w[0];
  }
  for (int i = 0; i < n; i++)  // not-yes
    for (int j = 0; j < 3; j++) {  // no
      w[j] = a[i];
      a[i] = w[j + 1];
    }
}
double partly_set_and_read_after(const double *a, int n) {
  double w[4] = {0};
  for (int i = 0; i < n; i++) w[i % 4] = a[i];  // not-yes
  return w[1];
}
void the_callers_scratch(double *restrict a, double *restrict work, int n) {
  for (int i = 0; i < n; i++) {  // unknown needs=work
    for (int j = 0; j < 4; j++) work[j] = a[i] + j;  // yes
    a[i] = work[0] * work[3];
  }
}
""")


class ControlFlow(Expectations):
    def test_early_exits(self):
        self.check_c("""
#include <assert.h>
#include <stdlib.h>
static void require(int condition) { if (!condition) abort(); }
void leaves(double *a, int n) {
  for (int i = 0; i < n; i++) if (a[i] < 0) break; else a[i] = 1;  // no because=early_exit
  for (int i = 0; i < n; i++) if (a[i] < 0) return;  // no because=early_exit
  for (int i = 0; i < n; i++) if (a[i] < 0) exit(1);  // no because=early_exit
  for (int i = 0; i < n; i++) assert(a[i] > 0);  // no because=early_exit
  for (int i = 0; i < n; i++) require(a[i] > 0);  // no because=early_exit
  for (int i = 0; i < n; i++)  // no because=early_exit
    for (int j = 0; j < n; j++) if (a[j] < i) goto out;  // no because=early_exit
out:
  a[0] = 0;
}
void stays(double *a, int n) {
  for (int i = 0; i < n; i++)  // yes a:forall
    for (int j = 0; j < n; j++) if (a[i] < j) { a[i] = j; break; }  // no because=early_exit
  for (int i = 0; i < n; i++)  // yes a:forall
    switch (i % 2) {
      case 0: a[i] = 0; break;
      default: continue;
    }
}
""")

    def test_counting(self):
        self.check_c("""
struct link { double value; struct link *next; };
void counted_while(double *a, int n) {
  int i = 0;
  while (i < n) {  // yes a:forall i:private
    a[i] = 0;
    i++;
  }
}
void while_that_steps_midway(double *a, int n) {
  int i = 0;
  while (i < n) {  // not-yes
    a[i] = 0;
    i++;
    a[i] = 1;
  }
}
void while_that_may_not_step(double *a, int n) {
  int i = 0;
  while (i < n) {  // not-yes
    a[i] -= 1;
    if (a[i] > 0) continue;
    i++;
  }
}
void uncounted(double *a, struct link *list, int n) {
  for (struct link *p = list; p; p = p->next) p->value = 0;  // not-yes
  for (int i = 0; a[i] > 0; i++) a[i] = 0;  // not-yes
  for (int i = 0; i < n && a[i] > 0; i++) a[i] = 0;  // not-yes
  for (int i = 0; i < n; i++) if (a[i] < 0) i++; else a[i] = 0;  // not-yes
  for (int i = 0; i < n; i++) if (a[i] < 0) n--;  // not-yes
  for (int i = 1; i < n; i += i) a[i] = a[2 * i];  // not-yes
  for (double x = 0; x < 1; x += 0.1) a[(int)x] = x;  // not-yes
}
void bound_in_the_array(int *a) {
  for (int i = 0; i < a[5]; i++) a[i] = 0;  // not-yes
}
void second_counter(double *a, double *p, int n) {
  int k = 0;
  for (int i = 0; i < n; i++) a[k++] = i;  // no k:recurrence
  for (int i = 0; i < n; i++) *p++ = i;  // no p:recurrence
}
void inner_counter_never_reset(double *a, int n) {
  int j = 0;
  for (int i = 0; i < n; i++)  // no j:recurrence
    for (; j < i; j++) a[j] = i;  // yes a:forall
}
void inner_while(double *a, int n) {
  for (int i = 0; i < n; i++)  // yes a:forall
    while (a[i] > 1) a[i] /= 2;  // not-yes
}
void device_register(volatile int *port, int *restrict a, int n) {
  for (int i = 0; i < n; i++) a[i] = *port;  // not-yes
}
""")

    def test_scratch_that_a_recurrence_fills(self):
        self.check_c("""
static void solve(int n, const double *a, double *d, double *c) {
  c[0] = a[0];
  for (int i = 1; i < n; i++) c[i] = a[i] / (2 - c[i - 1]);  // no
  for (int i = n - 2; i >= 0; i--) d[i] -= c[i] * d[i + 1];  // no
}
void columns(int m, const double (*a)[64], double (*restrict d)[64]) {
  double c[64];
  for (int k = 0; k < m; k++) solve(64, a[k], d[k], c);  // yes c:private d:forall
}
double scans(int n) {
  double x[100], s = 0;
  for (int r = 0; r < n; r++) {  // yes x:private s:scalar(+)
    x[0] = r;
    for (int i = 1; i < 100; i++) x[i] = x[i - 1] + 1;  // no
    s += x[99];
  }
  for (int r = 0; r < n; r++) {  // yes x:private
    x[99] = x[98] = r;
    for (int i = 97; i >= 0; i--) x[i] = x[i + 1] + x[i + 2];  // no
    s += x[0];
  }
  for (int r = 0; r < n; r++) {  // yes x:private
    for (int i = 0; i < 100; i++) x[i] = i > 0 ? x[i - 1] + 1 : r;  // no
    s += x[99];
  }
  return s;
}
double start_is_left_over(int n, const double *a) {
  double x[100] = {0}, s = 0;
  for (int r = 0; r < n; r++) {  // no x:recurrence
    x[1] = r;
    for (int i = 2; i < 100; i++) x[i] = x[i - 2] + 1;  // no
    s += x[0] = x[98];
  }
  for (int r = 0; r < n; r++) {  // not-yes x:recurrence
    x[0] = r;
    for (int i = 1; i < 100; i++) {  // no
      if (a[i] > r) x[i] = x[i - 1] + 1;
    }
  }
  for (int r = 0; r < n; r++) {  // no x:recurrence
    x[0] = r;
    for (int i = 0; i < 99; i++) x[i] = x[i + 1] + 1;  // no
  }
  for (int r = 0; r < n; r++) {  // no x:recurrence
    x[0] = r;
    for (int i = 2; i < 100; i += 2) x[i] = x[i - 1] + 1;  // yes
    x[5] = x[6];
  }
  return s;
}
""")

    def test_tests_that_may_agree_are_no_sure_conflict(self):
        self.check_c("""
static int root(double x, double *out) {
  if (x < 0) return 0;
  *out = x / 2;
  return 1;
}
void f(int n, double *a, int flag) {
  double t = 0, u = 0, v = 0;
  for (int i = 0; i < n; i++) {  // not-no
    if (flag) t = a[i];
    a[i] = 1;
    if (flag) a[i] += t;
  }
  for (int i = 0; i < n; i++) {  // unknown needs=u
    if (root(a[i], &u)) a[i] = u;
  }
  for (int i = 0; i < n; i++) {  // no v:recurrence
    if (a[i] > 0) v = a[i];
    a[i] = v;
  }
}
""")

    def test_the_counter_is_not_blamed_for_a_bound_or_a_label(self):
        self.check_c("""
void f(int n, double *a, char *s) {
  for (int i = 0; i * i < n; i++) a[i] = 0;  // unknown because=unknown_count i:private
  for (int i = 0; s[i]; i++) a[i] = 0;  // unknown because=unknown_count i:private
  for (int i = 0; i < n; i++) {  // unknown needs=label
    if (a[i] < 0) goto next;
    a[i] = 1;
  next:;
  }
}
void once(double *a) {
  int repeats = 1;
  for (int r = 0; r < repeats; r++) a[0] = a[0] * a[1] + 1;  // yes assumes=single
}
""")

    def test_shared_scratch_is_not_said_to_pass_values(self):
        self.check_c("""
void f(int n, double *a) {
  double t[4] = {1, 2, 3, 4};
  for (int i = 0; i < n; i++) {  // no needs=memory
    t[0] = a[i];
    a[i] = t[0] * t[1];
  }
}
""")


if __name__ == "__main__":
    support.main()
