"""Verdicts on memory that may overlap. Usage: aliasing_test.py PATH_TO_TALLY [TESTS...]"""

import support
from expectations import Expectations


class Aliasing(Expectations):
    def test_no_caller_in_sight(self):
        self.check_c("""
#include <stdlib.h>
double g[100], h[100];
struct fields { double *u, *v; };
void plain(double *a, const double *b, int n) {
  for (int i = 0; i < n; i++) a[i] = b[i + 1];  // yes assumes=a,b
}
void restricted(double *restrict a, const double *restrict b, int n) {
  for (int i = 0; i < n; i++) a[i] = b[i + 1];  // yes assumes=0
}
void other_type(double *a, const int *b, int n) {
  for (int i = 0; i < n; i++) a[i] = b[i + 1];  // yes assumes=0
}
void bytes(double *a, const unsigned char *b, int n) {
  for (int i = 0; i < n; i++) a[i] = b[i + 1];  // yes assumes=a,b
}
void with_globals(double *a) {
  for (int i = 0; i < 99; i++) g[i] = h[i + 1];  // yes assumes=0
  for (int i = 0; i < 99; i++) a[i] = g[i + 1];  // yes assumes=a,g
}
void into_a_total(double *sum, const double *x, int n) {
  for (int i = 0; i < n; i++) *sum += x[i];  // yes sum:scalar(+) assumes=sum,x
}
void members(struct fields *f, int n) {
  for (int i = 0; i < n; i++) f->u[i] = f->v[i + 1];  // yes assumes=f->u,f->v
}
void rows(double **m, int n) {
  for (int i = 0; i < n; i++)  // yes m:forall assumes=m
    for (int j = 0; j < n; j++) m[i][j] = i;  // yes
  for (int i = 1; i < n; i++)  // no
    for (int j = 0; j < n; j++) m[i][j] = m[i - 1][j];  // yes assumes=m
}
double *fresh(const double *b, int n) {
  double *a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++) a[i] = b[i + 1];  // yes assumes=0
  return a;
}
""")

    def test_overlap_within_a_function(self):
        self.check_c("""
double g[100], h[100];
double *cursor;
struct view { double *data; };
void offset(double *a, int n) {
  double *b = a + 1;
  for (int i = 0; i < n; i++) a[i] = b[i];  // not-yes
}
void from_restrict(double *restrict a, int n) {
  double *b = &a[1];
  for (int i = 0; i < n; i++) a[i] = b[i];  // not-yes
}
void parameter_reassigned(double *a, double *b, int n) {
  b = a + 1;
  for (int i = 0; i < n; i++) a[i] = b[i];  // not-yes
}
void either(int flag) {
  double *p = flag ? g : h;
  for (int i = 0; i < 99; i++) g[i] = p[i + 1];  // not-yes
}
void chosen_inside(double *a, double *b, int n) {
  for (int i = 0; i < n; i++) {  // not-yes
    double *p = i % 2 ? a : b;
    p[i / 2] = a[i];
  }
}
void through_a_struct(void) {
  struct view v = {g};
  struct view copy = v;
  for (int i = 0; i < 99; i++) g[i] = copy.data[i + 1];  // not-yes
}
static void aim(double **p) { *p = g + 1; }
void aimed_by_a_callee(void) {
  double *p = h;
  aim(&p);
  for (int i = 0; i < 99; i++) g[i] = p[i];  // not-yes
}
void through_a_global(void) {
  cursor = h + 1;
  for (int i = 0; i < 99; i++) h[i] = cursor[i];  // not-yes
}
void through_an_integer(void) {
  double *p = (double *)((unsigned long)g + 8);
  for (int i = 0; i < 99; i++) g[i] = p[i];  // not-yes
}
void through_an_integer_from_restrict(double *restrict a) {
  double *p = (double *)((unsigned long)a + 8);
  for (int i = 0; i < 99; i++) a[i] = p[i];  // not-yes
}
extern double also_g[100] __attribute__((alias("g")));
void by_its_alias(void) {
  for (int i = 0; i < 99; i++) also_g[i] = g[i + 1];  // no
}
void rows_of_other_lengths(double *a, int n) {
  double (*narrow)[n] = (void *)a;
  n++;
  double (*wide)[n] = (void *)a;
  for (int i = 0; i < 99; i++) narrow[i][0] = wide[i][0];  // not-yes
  for (int i = 0; i < n; i++) {  // not-yes
    double (*shrinking)[n - i] = (void *)a;
    shrinking[i][0] = i;
  }
}
void as_bytes(int *a, int n) {
  unsigned char *bytes = (unsigned char *)a;
  for (int i = 0; i < n; i++) a[i] = bytes[i];  // not-yes
  for (int i = 0; i < n; i++) ((char *)a)[i] = a[i];  // not-yes
}
double scalar_by_two_names(double *restrict out, int n) {
  double s = 0;
  const double *p = &s;
  for (int i = 0; i < n; i++) {  // not-yes
    s += i;
    out[i] = *p;
  }
  return s;
}
void bound_by_two_names(const double *a, int n) {
  int *p = &n;
  for (int i = 0; i < n; i++) *p -= a[i] > 0;  // not-yes
}
void one_row_twice(void) {
  double *rows[2] = {g, g};
  for (int i = 0; i < 2; i++) rows[i][0] = i;  // not-yes
}
""")

    def test_static_functions(self):
        self.check_c("""
double g[100], h[100];
static void apart(double *a, const double *b) {
  for (int i = 0; i < 99; i++) a[i] = b[i + 1];  // yes assumes=0
}
static void once_together(double *a, const double *b) {
  for (int i = 0; i < 99; i++) a[i] = b[i + 1];  // not-yes
}
static void shifted(double *a, const double *b) {
  for (int i = 0; i < 99; i++) a[i] = b[i];  // not-yes
}
static void far_down(double *a, const double *b) {
  for (int i = 0; i < 99; i++) a[i] = b[i + 1];  // not-yes
}
static void pass_on(double *a, const double *b) { far_down(a, b); }
static void given_the_global(double *a) {
  for (int i = 0; i < 99; i++) a[i] = g[i + 1];  // not-yes
}
static void passed_on_from_outside(double *a, const double *b) {
  for (int i = 0; i < 99; i++) a[i] = b[i + 1];  // yes assumes=a,b
}
static void address_taken(double *a, const double *b) {
  for (int i = 0; i < 99; i++) a[i] = b[i + 1];  // yes assumes=a,b
}
void (*callback)(double *, const double *) = address_taken;
static void copy_one(double *to, const double *from) { *to = *from; }
void caller(double *x, double *y) {
  apart(g, h);
  apart(h, g);
  once_together(g, h);
  once_together(h, h);
  shifted(g + 1, g);
  pass_on(g, g);
  given_the_global(g);
  passed_on_from_outside(x, y);
  address_taken(g, h);
  for (int i = 0; i < 99; i++) copy_one(g + i, h + i + 1);  // yes assumes=0
  for (int i = 0; i < 99; i++) copy_one(g + i, g + i + 1);  // no
}
""")

    def test_whole_program(self):
        kernels = """
struct fields { double *u, *v, *same_as_u; };
void apart(double *a, const double *b, int n) {
  for (int i = 0; i < n; i++) a[i] = b[i + 1];  // yes assumes=0
}
void together(double *a, const double *b, int n) {
  for (int i = 0; i < n; i++) a[i] = b[i + 1];  // not-yes
}
void members(struct fields *f, int n) {
  for (int i = 0; i < n; i++) f->u[i] = f->v[i + 1];  // yes assumes=0
  for (int i = 0; i < n; i++) f->u[i] = f->same_as_u[i + 1];  // not-yes
}
void total_in_the_array(double *sum, const double *x, int n) {
  for (int i = 0; i < n; i++) *sum += x[i];  // not-yes
}
"""
        main = """
#include <stdlib.h>
struct fields { double *u, *v, *same_as_u; };
void apart(double *a, const double *b, int n);
void together(double *a, const double *b, int n);
void members(struct fields *f, int n);
void total_in_the_array(double *sum, const double *x, int n);
static double *identity(double *p) { return p; }
int main(void) {
  double *x = calloc(100, sizeof *x);
  double *y = calloc(100, sizeof *y);
  struct fields f;
  f.u = x;
  f.v = y;
  f.same_as_u = f.u;
  apart(x, y, 99);
  together(x, identity(x), 99);
  members(&f, 99);
  total_in_the_array(&x[5], x, 99);
  double *old = x, *next = y;
  for (int step = 0; step < 9; step++) {  // no
    for (int i = 0; i < 99; i++) next[i] = old[i + 1];  // not-yes
    old = next;
  }
  return 0;
}
"""
        self.check({"kernels.c": kernels, "main.c": main})

    def test_pointers_that_no_plain_assignment_stores(self):
        """In a whole program, each of these is made to overlap. None may be a bare `yes`."""
        self.check_cxx("""
#include <algorithm>
#include <cstring>
#include <vector>
double g[100], h[100];
template <int> struct view { double* p; };
void copied_bytes(view<0>& v) {
  for (int i = 0; i < 99; i++) v.p[i] = g[i + 1];  // yes assumes=v.p,g
}
void punned(view<1>& v) {
  for (int i = 0; i < 99; i++) v.p[i] = g[i + 1];  // yes assumes=v.p,g
}
void through_a_pointer(view<2>& v) {
  for (int i = 0; i < 99; i++) v.p[i] = g[i + 1];  // yes assumes=v.p,g
}
void by_subscript(view<3>& v) {
  for (int i = 0; i < 99; i++) v.p[i] = g[i + 1];  // yes assumes=v.p,g
}
void emplaced(std::vector<view<4>>& v) {
  for (int i = 0; i < 99; i++) v[0].p[i] = g[i + 1];  // yes assumes=g
}
void filled(view<5>* v) {
  for (int i = 0; i < 9; i++) v[i].p[0] = i;  // yes assumes=v
}
void repeated(std::vector<view<6>>& v) {
  for (int i = 0; i < 9; i++) v[i].p[0] = i;  // unknown
}
void swapped_away(view<7>& v, std::vector<double>& b) {
  for (int i = 0; i < 99; i++) v.p[i] = b[i + 1];  // yes assumes=v.p,b
}
void swapped_here(double* p, std::vector<double>& a, std::vector<double>& b) {
  a.swap(b);
  for (int i = 0; i < 99; i++) p[i] = b[i + 1];  // yes assumes=p,b
}
void untouched(view<8>& v) {
  for (int i = 0; i < 99; i++) v.p[i] = g[i + 1];  // yes assumes=0
}
void put(double** slots, int k, double* p) { slots[k] = p; }
int main(int argc, char**) {
  double* start = g;
  view<0> v0{h};
  std::memcpy(&v0, &start, sizeof start);
  copied_bytes(v0);
  view<1> v1{h};
  *(void**)&v1 = g;
  punned(v1);
  view<2> v2{h};
  *(argc > 0 ? &v2.p : &start) = g;
  through_a_pointer(v2);
  view<3> v3{h};
  put(&v3.p, 0, g);
  by_subscript(v3);
  std::vector<view<4>> v4;
  view<4> other{h};
  v4.emplace_back(g);
  emplaced(v4);
  view<5> v5[9];
  std::fill_n(v5, 9, view<5>{new double});
  filled(v5);
  std::vector<view<6>> v6(9, {new double});
  repeated(v6);
  std::vector<double> a(100), b(100);
  view<7> v7{a.data()};
  std::swap(a, b);
  swapped_away(v7, b);
  swapped_here(a.data(), a, b);
  view<8> v8{h};
  untouched(v8);
}
""")

    def test_memory_allocated_into_a_member_keeps_its_name(self):
        self.check_c("""
#include <stdlib.h>
struct histogram { int *count; };
void member(struct histogram *h, int n, const int *key) {
  h->count = calloc(256, sizeof(int));
  for (int i = 0; i < n; i++) h->count[key[i]]++;  // yes h->count:sparse(+)
  for (int i = 1; i < 256; i++) h->count[i] += h->count[i - 1];  // no h->count:recurrence
}
int local(int n, const int *key) {
  struct histogram h;
  h.count = malloc(n * sizeof(int));
  for (int i = 0; i < n; i++) h.count[i] = key[i];  // yes h.count:forall
  return h.count[0];
}
void out(int **result, int n, const int *key) {
  *result = calloc(256, sizeof(int));
  for (int i = 0; i < n; i++) (*result)[key[i]]++;  // yes result:sparse(+)
}
""")

    def test_links_may_be_shared(self):
        self.check_c("""
struct node { double f; int depth; struct node *parent; };
struct spring { struct node *a; double w; };
void f(struct spring *s, struct node *t, struct node **each, int n) {
  for (int i = 0; i < n; i++) s[i].a->f += s[i].w;  // yes s[].a->f:sparse(+)
  for (int i = 0; i < n; i++) s[i].a->f = i;  // unknown
  for (int i = 1; i < n; i++) t[i].depth = t[i].parent->depth + 1;  // unknown
  for (int i = 0; i < n; i++) each[i]->f = i;  // yes assumes=pointers,differ
}
""")

    def test_a_flat_pointer_walks_across_rows(self):
        self.check_c("""
static double g[100][100];
static void add_all(double *d, const double *s, int n) {
  for (int k = 0; k < n; k++) d[k] += s[k];  // not-yes
}
static void add_row(double *d, const double *s, int n) {
  for (int k = 0; k < n; k++) d[k] += s[k];  // yes
}
void f(int n) {
  double *p = &g[0][0], *second = &g[1][0];
  for (int i = 1; i < n; i++)  // not-yes
    for (int j = 0; j < 100; j++) p[i * 100 + j] = g[i - 1][j];  // not-no
  for (int k = 0; k < n * 100; k++) second[k] = p[k];  // not-yes
  for (int k = 0; k < n; k++) second[k] = p[k];  // yes
  for (int k = 0; k < n * 100; k++) p[k] = 0;  // yes
  add_all(second, p, 99 * 100);
  add_row(second, p, 100);
}
""")

    def test_rows_that_change_hands(self):
        self.check_cxx("""
#include <algorithm>
#include <vector>
using row = std::vector<double>;
using grid = std::vector<row>;
void exchange(row&, row&);
void show(const row&, const row&);
void reversed(int n) {
  grid u(2, row(n + 1));
  const double* old = u[0].data();
  std::reverse(u.begin(), u.end());
  for (int i = 0; i < n; i++) u[1][i + 1] = old[i];  // not-yes
  const double* fresh = u[0].data();
  for (int i = 0; i < n; i++) u[1][i + 1] = fresh[i];  // yes
}
void rotated(int n) {
  grid u(3, row(n + 1));
  const double* old = u[0].data();
  std::rotate(u.begin(), u.begin() + 1, u.end());
  for (int i = 0; i < n; i++) u[2][i + 1] = old[i];  // not-yes
}
void erased(int n) {
  grid u(2, row(n + 1));
  const double* old = u[1].data();
  u.erase(u.begin());
  for (int i = 0; i < n; i++) u[0][i + 1] = old[i];  // not-yes
}
void appended(int n) {
  row a(n + 1);
  grid u;
  const double* old = a.data();
  u.push_back(std::move(a));
  for (int i = 0; i < n; i++) u[0][i + 1] = old[i];  // not-yes
}
void out_of_sight(int n, void (*either)(row*, row*)) {
  row a(n + 1), b(n + 1);
  const double* old = a.data();
  show(a, b);
  for (int i = 0; i < n; i++) b[i + 1] = old[i];  // yes
  exchange(a, b);
  for (int i = 0; i < n; i++) b[i + 1] = old[i];  // not-yes
  old = a.data();
  either(&a, &b);
  for (int i = 0; i < n; i++) b[i + 1] = old[i];  // not-yes
}
""")

    def test_a_flat_pointer_walks_across_points(self):
        self.check_cxx("""
#include <array>
struct point { double x, y, z; };
std::array<std::array<double, 3>, 101> a;
double b[101][3];
point c[101];
void f(int n, int axes) {
  const double *p = a[0].data(), *q = b[0], *r = &c[0].x;
  for (int i = 0; i < 100; i++) a[i + 1][0] = p[3 * i];  // not-yes
  for (int i = 0; i < 100; i++) c[i + 1].x = r[3 * i];  // not-yes
  double* second = b[1];
  for (int i = 0; i < 3 * n; i++) second[i] = q[i];  // not-yes
  for (int i = 0; i < n; i++)  // yes
    for (int k = 0; k < axes; k++) a[i][k] = b[i][k] += (&c[i].x)[k];  // yes
}
""")


if __name__ == "__main__":
    support.main()
