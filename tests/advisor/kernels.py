"""Programs with a loop of each shape that the rewriter meets.

Every value is a small multiple of a power of two, so any order of work prints the same digits.
`// not: TARGETS` marks a loop that those targets must refuse, and `gpu` stands for both of its.
"""

C = r"""
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 600
#define BINS 17
#define AT(i, j) flat[(i) * columns + (j)]
#define FOR(i, n) for (int i = 0; i < (n); i++)
#define MAX(a, b) ((a) > (b) ? (a) : (b))
typedef double real;
struct totals { double sum; long count; double lowest; double scratch; double *field; int size; };
struct cell { double mass; int kind; };
struct pair { double x, y; };

double x[N];
int key[N];
double global_total;
double scale = 0.5;
static const double weights[3] = {0.25, 0.5, 2};

static void show(const char *name, const double *a, int n) {
  printf("%s", name);
  for (int i = 0; i < n; i++) printf(" %.17g", a[i]);
  printf("\n");
}
#define SHOW(...) \
  show(__func__, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

static void operators(int n) {
  real sum = 3, lowest = 100, highest = -100;
  float single = 1;
  int all = 1, any = 0, found = 0, product = 1;
  unsigned mask = ~0u, bits = 0, parity = 5;
  long down = 0;
  for (int i = 0; i < n; i++) {
    sum = x[i] + sum;
    sum -= 2 * x[i] - 1;
    sum = sum + x[i] + 0.25;
    single += 0.5f;
    lowest = fmin(lowest, x[i]);
    if (x[i] > highest) highest = x[i];
    all = all && x[i] > -100;
    any = any || x[i] > 100;
    if (key[i] == 3) found = 1;
    product *= i % 100 == 0 ? 2 : 1;
    mask &= ~(1u << key[i]);
    bits |= 1u << key[i];
    parity ^= i;
    down--;
  }
  SHOW(sum, lowest, highest, single, all, any, found, product, mask, bits, parity, down);
  double doubled = 3;
  for (int i = 0; i < 40; i++) doubled *= 2; // not: tally
  long double wide = 1;
  for (int i = 0; i < n; i++) wide += x[i]; // not: tally gpu
  double complex z = 1;
  for (int i = 0; i < n; i++) z += x[i] * I; // not: tally
  SHOW(doubled, wide, creal(z), cimag(z));
}

static double larger(double a, double b) { return a > b ? a : b; }
static void add_to(double *place, double term) { *place += term; }
static void add_to_global(double term) { global_total += term; }

static void places(struct totals *t, double *out, int slot, int n) {
  for (int i = 0; i < n; i++) {
    t->sum += x[i];
    if (x[i] > 0) t->count++;
    t->lowest = x[i] < t->lowest ? x[i] : t->lowest;
  }
  for (int i = 0; i < n; i++) out[slot] += x[i];
  for (int i = 0; i < n; i++) *out = MAX(*out, x[i]);
  for (int i = 0; i < n; i++) out[1] = out[1] < x[i] ? out[1] : x[i];
  for (int i = 0; i < n; i++) out[3] = larger(out[3], x[i] / 2);
  double by_call = 1;
  for (int i = 0; i < n; i++) add_to(&by_call, x[i]); // not: tally
  for (int i = 0; i < n; i++) add_to_global(x[i]); // not: tally acc
  SHOW(t->sum, t->count, t->lowest, out[0], out[1], out[slot], out[3], by_call, global_total);
}

static void may_be_null(double *total, double *y, int n) {
  for (int i = 0; i < n; i++) { // not: tally
    y[i] = i;
    if (total) *total += x[i];
  }
}

static void scatter_in_callee(struct totals *t, int j, double term) { t->field[j] += term; }

static void scatters(struct totals *t, double *y, int n) {
  int counts[BINS] = {0};
  double grid[4][BINS] = {{0}};
  float singles[BINS] = {0};
  struct cell cells[BINS] = {{0}};
  for (int i = 0; i < n; i++) {
    counts[key[i]]++;
    y[key[i]] -= x[i];
    singles[key[i]] = singles[key[i]] + 1;
    t->field[key[i]] = 0.5 + t->field[key[i]] + x[i];
  }
  for (int i = 0; i < n; i++) grid[i % 4][key[i]] += x[i];
  for (int i = 0; i < n; i++) cells[key[i]].mass += x[i]; // not: tally
  for (int i = 0; i < n; i++) scatter_in_callee(t, key[i], x[i]); // not: tally
  for (int i = 0; i < n; i++) add_to(y + key[i], x[i]); // not: tally
  double peaks[BINS] = {0};
  for (int i = 0; i < n; i++) // not: acc
    if (x[i] > peaks[key[i]]) peaks[key[i]] = x[i];
  for (int i = 0; i < n; i++) { double *row = grid[1]; row[key[i]] += 1; }
  for (int b = 0; b < BINS; b++)
    SHOW(counts[b], y[b], singles[b], t->field[b], grid[1][b], grid[3][b], cells[b].mass, peaks[b]);
}

static void neighbours(double *edges, int n) {
  for (int i = 0; i < n; i++) {
    edges[i] += x[i];
    edges[i + 1] -= x[i];
  }
}

static void transposed(const int *start, const double *in, double *out, int rows) {
  for (int i = 0; i < rows; i++)
    for (int k = start[i]; k < start[i + 1]; k++) out[key[k]] += x[k] * in[i];
}

static void two_names(double *y) {
  double both[41] = {0}, *same = both;
  for (int i = 1; i < 41; i++) { // not: tally gpu
    both[0] += 1;
    both[i] += x[i];
    y[i] = same[i];
  }
  show("two names", y, 41);
}

double halved(double), unused(double);
double halved(double v) { return v / 2; }

static void by_pointer_too(int n) {
  double sum = 0, *same = &sum;
  for (int i = 0; i < n; i++) { sum += halved(x[i]); *same += 2; } // not: tally gpu
  for (int i = 0; i < n; i++) sum += halved(x[i]);
  SHOW(sum);
}

static void may_be_empty(int n) {
  double *bins = calloc(n, sizeof(double)), last = -1;
  int i;
  for (int k = 0; k < n; k++) bins[key[k] % n] += 1;
  for (i = 0; i < n; i++) { last = 2 * i; bins[i] += last; } // not: acc
  SHOW(i, last, n > 1 ? bins[1] : 0);
  free(bins);
}

static void set_pair(struct pair *p, double v) { p->x = v; p->y = 2 * v; }
static double read_through(const double *p) { return *p; }

static void privates(struct totals *t, double *y, int n) {
  int i, j;
  double last = -1, unset = 7, w[3], factor = 2;
  struct pair p;
  static double kept;
  for (i = 0; i < n; i++) { kept = x[i]; { double kept = 1; y[i] = kept; } y[i] += kept; }
  show("static", y, n);
  for (i = 0; i < n; i++) { last = x[i] + 1; y[i] = last * read_through(&factor); } // not: acc
  SHOW(i, last, y[5]);
  for (i = 9; i < n - N; i++) { unset = x[i]; y[i] = unset; } // not: acc
  SHOW(i, unset);
  for (i = 0; i < n; i++) {
    for (j = 0; j < 3; j++) w[j] = x[i] * weights[j];
    y[i] = w[0] + w[2];
  }
  show("array", y, n);
  for (i = 0; i < n; i++) { set_pair(&p, x[i]); y[i] = p.x + p.y; } // not: acc
  show("struct", y, n);
  double *work = malloc(8 * sizeof *work);
  for (int k = 0; k < n; k++) { // not: gpu
    for (int m = 0; m < 8; m++) work[m] = x[k] + m;
    y[k] = work[0] * work[7];
  }
  free(work);
  show("heap", y, n);
  struct totals own = *t;
  for (int k = 0; k < n; k++) { own.scratch = x[k]; y[k] = own.scratch + own.sum; } // not: acc
  show("member", y, n);
}

static double weighted(int i) { return x[i] * weights[i % 3] * scale; }

static void shapes(int rows, int columns, double *flat, double table[rows][columns]) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) AT(i, j) = i - j;
  for (int i = rows - 1; i >= 0; --i)
    for (int j = 0; j <= i; j++) AT(i, j) += 1;
  for (unsigned k = 0; k != 40; k++) flat[k] *= 2; // not: acc
  for (int k = 1; rows * columns > k; k += 3) flat[k] += 1;
  for (double *p = flat; p < flat + 50; p++) *p += 4; // not: gpu
  FOR(k, 30) flat[k] -= 1;
  if (rows > 1) for (int k = 0; k < 20; k++) { if (k % 2) continue; flat[k] = k; } else flat[0] = 9;
  for (int i = 0; i < rows; i++) memcpy(flat + 300 + 2 * i, x + 2 * i, 2 * sizeof(double));
  scale = 4;
  for (int i = 0; i < 100; i++) flat[i] += weighted(i); // not: acc
  int k = 0;
  while (k < 10) { flat[k] += 1; k++; } // not: omp tally gpu
  show("flat", flat, rows * columns);
  double sums[2] = {0, 0};
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < rows * columns; j++) sums[i] += flat[j] * (i + 1);
  SHOW(sums[0], sums[1]);
}

static void by_rows(int rows, int columns, double table[][5]) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) table[i][j] = i * j;
}

static void in_place(const double *in, double *out, int n) {
  for (int i = 0; i < n; i++) out[i] = in[i] + 1;
}

static void trials(int count, long steps, double *results) {
  for (int t = 0; t < count; t++) {
    double sum = 0;
    for (long i = 0; i < steps; i++) sum += (i + t) % 8;
    results[t] = sum;
  }
  show("trials", results, count);
}

static void ragged(void) {
  double *rows[3], r0[4] = {0}, r1[4] = {0}, r2[4] = {0};
  rows[0] = r0, rows[1] = r1, rows[2] = r2;
  for (int i = 0; i < N; i++) rows[i % 3][key[i] % 4] += x[i]; // not: tally gpu
  SHOW(r0[1], r1[2], r2[3]);
}

int main(int argc, char **argv) {
  int n = N;
  if (argc > 1) n = atoi(argv[1]);
  for (int i = 0; i < N; i++) { x[i] = (i * 37 % 64 - 30) / 8.0; key[i] = i * i % BINS; }
  struct totals t = {1, 2, 50};
  t.size = BINS;
  t.field = calloc(t.size, sizeof(double));
  double out[4] = {0}, bins[BINS] = {0}, table[7][5];
  double *y = calloc(n + 1, sizeof(double));
  double *flat = malloc(sizeof(double) * N);
  operators(n);
  places(&t, out, 2, n);
  may_be_null(NULL, y, n);
  scatters(&t, bins, n);
  neighbours(y, n);
  show("neighbours", y, n + 1);
  privates(&t, y, n);
  shapes(20, 30, flat, NULL);
  by_rows(7, 5, table);
  show("rows", table[6], 5);
  in_place(y, y, n);
  in_place(y, y, n - N - 3);
  show("in place", y, n);
  trials(3, 70000, y);
  trials(40, 9, y);
  ragged();
  two_names(y);
  by_pointer_too(n);
  may_be_empty(argc + 4);
  may_be_empty(argc - 1);
  const int start[5] = {0, 7, 7, 30, 30};
  const double in[3] = {1, 2, 4};  // the last row is empty
  transposed(start, in, bins, 4);
  show("transposed", bins, BINS);
  free(t.field), free(y), free(flat);
}
"""

CXX = r"""
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <span>
#include <vector>

constexpr int size = 500;
namespace physics { double gravity = 8; }

template <class Range>
void show(const char* name, const Range& values) {
  std::printf("%s", name);
  for (const auto& each : values) std::printf(" %.17g", double(each));
  std::printf("\n");
}

template <class T>
T total(const std::vector<T>& v) {
  T sum = 0;
  for (std::size_t i = 0; i < v.size(); ++i) sum += v[i];
  return sum;
}

template <class T>
void count(const std::vector<int>& key, std::vector<T>& bins) {
  for (std::size_t i = 0; i < key.size(); ++i) bins[key[i]] += 1;
}

class grid {
 public:
  explicit grid(int n) : n_(n), value_(n), force_(16), raw_(new double[n]) {}
  grid(const grid&) = delete;
  ~grid() { delete[] raw_; }
  double& force(int j) { return force_[j]; }
  double doubled(double v) const { return 2 * v; }

  void step(const std::vector<int>& key) {
    for (int i = 0; i < n_; ++i) { // not: acc
      value_[i] = doubled(i % 7) * physics::gravity;
      raw_[i] = 1;
    }
    for (int i = 0; i < n_; ++i) energy_ += value_[i] + raw_[i];
    for (int i = 0; i < n_; ++i) force_[key[i]] += value_[i];
    for (int i = 0; i < n_; ++i) force(key[i]) += 1; // not: gpu
    show("grid", force_);
    show("energy", std::array{energy_});
  }

 private:
  int n_;
  std::vector<double> value_, force_;
  double* raw_;
  double energy_ = 1;
};

struct model {
  static constexpr int cells = 10;
  static inline double total = 1, rate = 2;
  double factor = 3, value[cells] = {};

  void run() {
    for (int i = 0; i < cells; ++i) value[i] = factor * rate * i;
    for (int i = 0; i < cells; ++i) total += value[i];
    show("model", std::array{total});
  }
};

class hidden {
 public:
  double& operator[](int i) { return data_[i]; }

 private:
  double store_[16] = {};
  double* data_ = store_;
};

extern "C" double tripled(double v) { return 3 * v; }

void others() {
  const int n = 16;
  hidden h;
  double sum = 0;
  for (int i = 0; i < n; ++i) h[i] = i; // not: gpu
  for (int i = 0; i < n; ++i) sum += tripled(i);
  show("others", std::array{sum, h[5]});
  model().run();
}

void by_reference(std::span<const double> in, std::span<double> out, double& sum, int& most) {
  for (std::size_t i = 0; i < in.size(); ++i) {
    out[i] = std::abs(in[i]);
    sum += in[i];
    most = std::max(most, int(in[i]));
  }
}

int main() {
  std::vector<double> x(size), y(size);
  std::vector<int> key(size);
  for (int i = 0; i < size; ++i) {
    x[i] = (i * 37 % 64 - 30) / 8.0;
    key[i] = i * i % 16;
  }
  double sum = 0;
  for (const double each : x) sum += each; // not: gpu
  for (auto& each : y) each = 2; // not: gpu
  for (auto it = y.begin(); it != y.end(); ++it) *it += 1; // not: gpu
  for (int i = 0; i < size; ++i) {
    if (key[i] == 0) continue;
    sum += y[i];
  }
  std::complex<double> z = 1;
  for (int i = 0; i < size; ++i) z += std::complex<double>(x[i], 1); // not: tally gpu
  int most = 0;
  for (int i = 0; i < size; ++i)
    if (key[i] > most) most = key[i];
  by_reference(x, y, sum, most);
  const auto square = [&](int i) { return x[i] * x[i]; };
  for (int i = 0; i < size; ++i) y[i] += square(i); // not: gpu
  const auto inside = [&, offset = 3.0] {
    for (int i = 0; i < size; ++i) sum += y[i] + offset; // not: gpu
  };
  inside();
  std::vector<double> work(4);
  for (int i = 0; i < size; ++i) { // not: gpu
    for (int j = 0; j < 4; ++j) work[j] = x[i] + j;
    y[i] += work[0] * work[3];
  }
  std::array<long, 16> fixed{};
  for (int i = 0; i < size; ++i) fixed[key[i]] += i;
  std::vector<double> doubles(16);
  count(key, doubles);
  show("fixed", fixed);
  show("counted", doubles);
  show("y", y);
  show("sums", std::array{sum, z.real(), z.imag(), double(most), total(x)});
  grid(size).step(key);
  others();
}
"""
