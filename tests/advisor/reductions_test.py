"""Verdicts on reductions, true and false. Usage: reductions_test.py PATH_TO_TALLY [TESTS...]"""

import support
from expectations import Expectations


class Reductions(Expectations):
    def test_spellings(self):
        self.check_c("""
#include <math.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))
double sums(const double *x, int n) {
  double s = 0;
  for (int i = 0; i < n; i++) s += x[i];  // yes s:scalar(+) x:read assumes=0
  for (int i = 0; i < n; i++) s = s + x[i];  // yes s:scalar(+)
  for (int i = 0; i < n; i++) s = x[i] + s;  // yes s:scalar(+)
  for (int i = 0; i < n; i++) s -= x[i];  // yes s:scalar(+)
  for (int i = 0; i < n; i++) s = x[i] + (s - 1) - x[i] * x[i];  // yes s:scalar(+)
  for (int i = 0; i < n; i++) s = fma(x[i], x[i], s);  // yes s:scalar(+)
  for (int i = 0; i < n; i++) {  // yes s:scalar(+)
    if (x[i] > 0) s += x[i];
    else s -= x[i];
  }
  return s;
}
int counts(const double *x, int n) {
  int count = 0;
  for (int i = 0; i < n; i++) if (x[i] > 0) count++;  // yes count:scalar(+)
  for (int i = 0; i < n; i++) --count;  // yes count:scalar(+)
  for (int i = 0; i < n; i++) count += x[i] > 0;  // yes count:scalar(+)
  return count;
}
double products(const double *x, int n) {
  double p = 1;
  for (int i = 0; i < n; i++) p *= x[i];  // yes p:scalar(*)
  for (int i = 0; i < n; i++) if (x[i] != 0) p = x[i] * p * 2;  // yes p:scalar(*)
  return p;
}
double extremes(const double *x, int n) {
  double m = 0, low = 0;
  for (int i = 0; i < n; i++) if (x[i] > m) m = x[i];  // yes m:scalar(max)
  for (int i = 0; i < n; i++) if (m <= x[i]) { m = x[i]; }  // yes m:scalar(max)
  for (int i = 0; i < n; i++) if (m > x[i]) m = x[i];  // yes m:scalar(min)
  for (int i = 0; i < n; i++) m = x[i] < m ? x[i] : m;  // yes m:scalar(min)
  for (int i = 0; i < n; i++) m = x[i] < m ? m : x[i];  // yes m:scalar(max)
  for (int i = 0; i < n; i++) m = MAX(m, fabs(x[i]));  // yes m:scalar(max)
  for (int i = 0; i < n; i++) m = fmax(m, x[i]);  // yes m:scalar(max)
  for (int i = 0; i < n; i++) m = fmin(fmin(x[i], m), -x[i]);  // yes m:scalar(min)
  for (int i = 0; i < n; i++) if (x[i] > 0 && x[i] < m) m = x[i];  // yes m:scalar(min)
  for (int i = 0; i < n; i++) {  // yes m:scalar(max) low:scalar(min) v:private
    double v = x[i] * x[i];
    if (v > m) m = v;
    if (v < low) low = v;
  }
  return m + low;
}
int logic(const int *x, int n) {
  int all = 1, any = 0, found = 0, bits = 0;
  for (int i = 0; i < n; i++) all = all && x[i] > 0;  // yes all:scalar(&&)
  for (int i = 0; i < n; i++) any = x[i] < 0 || any;  // yes any:scalar(||)
  for (int i = 0; i < n; i++) if (x[i] == 7) found = 1;  // yes found:scalar(||)
  for (int i = 0; i < n; i++) bits |= x[i];  // yes bits:scalar(|)
  for (int i = 0; i < n; i++) bits = bits & x[i];  // yes bits:scalar(&)
  for (int i = 0; i < n; i++) bits ^= x[i];  // yes bits:scalar(^)
  return all + any + found + bits;
}
struct point { double x, y; };
double total;
struct point places(double *restrict sum, const double *restrict x, int n) {
  struct point p = {0, 1};
  for (int i = 0; i < n; i++) *sum += x[i];  // yes sum:scalar(+)
  for (int i = 0; i < n; i++) total += x[i];  // yes total:scalar(+)
  for (int i = 0; i < n; i++) {  // yes p.x:scalar(+) p.y:scalar(*)
    p.x += x[i];
    p.y *= x[i];
  }
  return p;
}
double a[50][50], b[50][50], c[50][50];
void multiply(void) {
  for (int i = 0; i < 50; i++)  // yes c:forall a:read b:read
    for (int j = 0; j < 50; j++)  // yes c:forall
      for (int k = 0; k < 50; k++) c[i][j] += a[i][k] * b[k][j];  // yes c:scalar(+)
  for (int i = 0; i < 50; i++) {  // yes s:private c:forall
    double s = 0;
    for (int k = 0; k < 50; k++) s += a[i][k];  // yes s:scalar(+)
    c[i][0] = s;
  }
}
""")

    def test_lookalikes(self):
        self.check_c("""
#include <math.h>
double not_associative(const double *x, int n) {
  double s = 1;
  for (int i = 0; i < n; i++) s = x[i] - s;  // no s:recurrence
  for (int i = 0; i < n; i++) s = 2 * s + x[i];  // no s:recurrence
  for (int i = 0; i < n; i++) s += s * x[i] + 1;  // no
  for (int i = 0; i < n; i++) s = s + x[i] + s;  // no
  for (int i = 0; i < n; i++) s = x[i] / s;  // no
  for (int i = 0; i < n; i++) s = fabs(s + x[i]);  // no
  for (int i = 0; i < n; i++) s = fma(s, x[i], 1);  // no
  for (int i = 0; i < n; i++) s = fmax(s + x[i], 0);  // no
  for (int i = 0; i < n; i++) s = fmin(fmax(s, x[i]), x[i] + 1);  // no
  for (int i = 0; i < n; i++) {  // no s:recurrence
    s += x[i];
    s *= x[i];
  }
  return s;
}
int rounded_at_each_step(const double *x, const int *k, int n) {
  int s = 1;
  _Bool b = 0;
  for (int i = 0; i < n; i++) s += x[i];  // not-yes
  for (int i = 0; i < n; i++) s *= x[i];  // not-yes
  for (int i = 0; i < n; i++) b -= k[i];  // not-yes
  for (int i = 0; i < n; i++) s = (signed char)s + k[i];  // not-yes
  return s + b;
}
double seen_while_it_grows(double *restrict out, const double *restrict x, int n) {
  double s = 0, t = 0;
  int count = 0;
  for (int i = 0; i < n; i++) out[i] = s += x[i];  // no s:recurrence
  for (int i = 0; i < n; i++) if (s < 10) s += x[i];  // no s:recurrence
  for (int i = 0; i < n; i++) if (x[i] > 0) out[count++] = x[i];  // no count:recurrence
  for (int i = 0; i < n; i++) {  // no s:recurrence
    s += x[i];
    t += s;
  }
  for (int i = 0; i < n; i++) {  // no
    double before = s;
    s = before + x[i];
    out[i] = before;
  }
  for (int i = 0; i < n; i++) {  // no s:recurrence
    if (x[i] < 0) s = 0;
    s += x[i];
  }
  return s + t;
}
double not_quite_extremes(double *restrict x, int n) {
  double m = 0, low = 0;
  int at = 0;
  for (int i = 0; i < n; i++) if (x[i] > m) { m = x[i]; at = i; }  // not-yes
  for (int i = 0; i < n; i++) if (x[i] > x[at]) at = i;  // not-yes
  for (int i = 0; i < n; i++) if (x[i] > m) m = x[i + 1];  // no
  for (int i = 0; i < n; i++) if (fabs(x[i]) > m) m = x[i];  // no
  for (int i = 0; i < n; i++) if (x[i] > m || i == 5) m = x[i];  // no
  for (int i = 0; i < n; i++) if (x[i] != m) m = x[i];  // not-yes
  for (int i = 0; i < n; i++) if (x[i] > m) m = x[i]; else x[i] = 0;  // no
  for (int i = 0; i < n; i++) if (x[i] > m) m = x[i]; else if (x[i] < low) low = x[i];  // no
  for (int i = 0; i < n; i++) m = x[i] > m ? x[i] : 0;  // no
  for (int i = 0; i < n; i++) if (x[i] > m) { x[i] = -x[i]; m = x[i]; }  // no
  for (int i = 0; i < n; i++) {  // no
    double v = x[i];
    if (v > m) m = v -= 1;
  }
  return m + low + at;
}
int not_quite_logic(int *x, int n) {
  int ok = 1, state = 0;
  for (int i = 0; i < n; i++) ok = ok && x[i]++;  // no
  for (int i = 0; i < n; i++) ok = !ok || x[i];  // no
  for (int i = 0; i < n; i++) ok = (ok && x[i]) || x[i + 1];  // no
  for (int i = 0; i < n; i++) {  // no
    if (x[i] > 0) state = 1;
    if (x[i] < 0) state = 0;
  }
  return ok + state;
}
void total_among_its_terms(double *a, int n) {
  for (int i = 0; i < n; i++) a[3] += a[i];  // not-yes
  for (int i = 1; i < n; i++) a[0] += a[i];  // not-no
}
""")

    def test_sparse(self):
        self.check_c("""
#include <math.h>
void spellings(double *restrict h, const int *restrict bin, const double *restrict w, int n) {
  for (int i = 0; i < n; i++) h[bin[i]] += w[i];  // yes h:sparse(+) bin:read w:read
  for (int i = 0; i < n; i++) h[bin[i]] = h[bin[i]] - w[i];  // yes h:sparse(+)
  for (int i = 0; i < n; i++) h[(int)(w[i] * 10)]++;  // yes h:sparse(+)
  for (int i = 0; i < n; i++) h[i % 8] *= w[i];  // yes h:sparse(*)
  for (int i = 0; i < n; i++) h[bin[i]] = fmax(h[bin[i]], w[i]);  // yes h:sparse(max)
  for (int i = 0; i < n; i++) if (w[i] < h[bin[i]]) h[bin[i]] = w[i];  // yes h:sparse(min)
  for (int i = 0; i < n; i++) {  // yes h:sparse(+) slot:private
    double *slot = &h[bin[i]];
    if (w[i] > 0) *slot += w[i];
  }
  for (int i = 0; i < n; i++) {  // yes h:sparse(+)
    h[i] += w[i];
    h[i + 1] -= w[i];
  }
  for (int i = 0; i < n; i++)  // yes h:sparse(+)
    for (int j = 0; j < n; j++) h[j] += w[i * n + j];  // yes h:forall
}
void lookalikes(double *restrict h, int *restrict bin, double *restrict w, int n) {
  for (int i = 0; i < n; i++) h[bin[i]] += h[i];  // not-yes
  for (int i = 0; i < n; i++) h[bin[i]] = h[bin[i + 1]] + w[i];  // not-yes
  for (int i = 0; i < n; i++) w[i] = h[bin[i]]++;  // not-yes
  for (int i = 0; i < n; i++) if (h[bin[i]] < 5) h[bin[i]] += 1;  // not-yes
  for (int i = 0; i < n; i++) bin[bin[i]] += 1;  // not-yes
  for (int i = 0; i < n; i++) {  // not-yes
    h[bin[i]] += w[i];
    h[bin[i + 1]] *= w[i];
  }
  for (int i = 0; i < n; i++) {  // not-yes
    h[i] = 0;
    h[bin[i]] += w[i];
  }
  for (int i = 0; i < n; i++) {  // not-yes
    int k = bin[i];
    double old = h[k];
    k = bin[i + 1];
    h[k] = old + w[i];
  }
}
""")

    def test_skipped_stores_and_signs(self):
        self.check_c("""
double f(int n, const double *x) {
  double high = 0, low = 0, sign = 1, s = 0;
  for (int i = 0; i < n; i++) {  // yes high:scalar(max)
    if (x[i] < high) continue;
    high = x[i];
  }
  for (int i = 0; i < n; i++) {  // yes low:scalar(min)
    if (x[i] >= low) continue;
    low = x[i];
  }
  for (int i = 0; i < n; i++) {  // no high:recurrence
    if (x[i] < high) continue;
    high = x[i];
    s += 1;
  }
  for (int i = 0; i < n; i++) if (x[i] < 0) sign = -sign;  // yes sign:scalar(*)
  for (int i = 0; i < n; i++) s = -s + x[i];  // no s:recurrence
  return high + low + sign + s;
}
""")

    def test_the_table_names_all_that_is_reduced(self):
        self.check_c("""
#include <stdlib.h>
struct node { double f; };
struct triangle { struct node *n[3]; double *out, *row, w; };
double f(int n, const int *q, const double *restrict x, double *restrict a) {
  double *ions = calloc(n, sizeof *ions), *electrons = calloc(n, sizeof *ions), up = 0, down = 0;
  for (int i = 0; i < n; i++) {  // yes ions:sparse(+) electrons:sparse(+) rho:private
    double *rho = q[i] > 0 ? ions : electrons;
    rho[q[i]] += x[i];
  }
  for (int i = 0; i < n; i++) *(x[i] > 0 ? &up : &down) += x[i];  // yes up:scalar(+) down:scalar(+)
  for (int i = 1; i < n; i++) {  // yes a:scalar(+),forall
    a[0] += x[i];
    a[i] = x[i];
  }
  return up / down;
}
void links(struct triangle *t, int n) {
  for (int i = 0; i < n; i++)  // yes t[].n[].f:sparse(+)
    for (int k = 0; k < 3; k++) t[i].n[k]->f += t[i].w;  // yes
  for (int i = 0; i < n; i++) *t[i].out += 1;  // yes t[].out:sparse(+) assumes=0
  for (int i = 0; i < n; i++)  // yes t[].row:forall assumes=rows
    for (int k = 0; k < n; k++) t[i].row[k] += 1;  // yes
}
""")

    def test_a_flag_must_start_at_zero_or_one(self):
        self.check_c("""
int f(const int *x, int n, int given) {
  int clear = 0, status = -1, fine = 2, first = x[0];
  _Bool any = given;
  for (int i = 0; i < n; i++) if (x[i]) clear = 1;  // yes clear:scalar(||) assumes=0
  for (int i = 0; i < n; i++) if (x[i]) any = 1;  // yes any:scalar(||) assumes=0
  for (int i = 0; i < n; i++) if (x[i]) status = 1;  // not-yes
  for (int i = 0; i < n; i++) if (x[i]) fine = 0;  // not-yes
  for (int i = 0; i < n; i++) if (x[i]) given = 1;  // yes given:scalar(||) assumes=given,1
  for (int i = 0; i < n; i++) first = first && x[i];  // yes first:scalar(&&) assumes=first,1
  if (n < 0) clear = 2;
  return clear + any + status + fine + given + first;
}
""")

    def test_pointers_to_what_is_reduced(self):
        self.check_c("""
struct sums { double mass, volume; };
double f(double *restrict a, double *restrict b, const int *restrict side, int n) {
  for (int i = 0; i < n; i++) {  // not-yes
    double *targets[2] = {a, b};
    targets[side[i]][0] += 1;
  }
  struct sums s = {0, 1};
  double *p = &s.mass, *q = &s.volume;
  for (int i = 0; i < n; i++) *p += a[i], *q *= a[i];  // yes p:scalar(+) q:scalar(*)
  return s.mass + s.volume;
}
""")


if __name__ == "__main__":
    support.main()
