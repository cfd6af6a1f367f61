"""Verdicts on C++. Usage: cxx_test.py PATH_TO_TALLY [TESTS...]"""

import support
from expectations import Expectations


class Cxx(Expectations):
    def test_standard_library(self):
        self.check_cxx("""
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <iostream>
#include <map>
#include <random>
#include <span>
#include <stdexcept>
#include <vector>
using std::size_t;
using std::vector;
double vectors(size_t n, const vector<int>& bin) {
  vector<double> a(n), b(n);
  for (size_t i = 0; i < a.size(); ++i) a[i] = std::sqrt(b[i]);  // yes a:forall b:read assumes=0
  for (size_t i = 1; i < a.size(); ++i) a[i] = a[i - 1];  // no between=a[i],a[i-1]
  for (size_t i = 0; i < n; ++i) a[bin[i]] += b[i];  // yes a:sparse(+)
  for (size_t i = 0; i < n; ++i) a[i] += a.back();  // not-yes
  for (size_t i = 0; i < n; ++i) a[i] /= a.front();  // not-yes
  for (size_t i = 0; i < n; ++i) a.push_back(i);  // no
  for (size_t i = 1; i < n; ++i) std::swap(a[i], a[i - 1]);  // no
  for (size_t i = 0; i < n; ++i) std::swap(a[i], b[i]);  // yes a:forall b:forall
  for (size_t i = 0; i < n; ++i) a[i] = *std::max_element(a.begin(), a.end()) + 1;  // not-yes
  for (size_t i = 0; i < n; ++i) {  // yes scratch:private
    vector<double> scratch(3, b[i]);
    a[i] = scratch[1];
  }
  for (size_t i = 0; i + 1 < n; ++i) {  // not-yes
    vector<double> copy = a;
    a[i] = copy[i + 1];
  }
  return a[0];
}
void other_names_for_a_vector(vector<double>& a) {
  const double* data = a.data();
  const vector<double>& same = a;
  std::span<double> tail = std::span(a).subspan(1);
  auto second = a.begin() + 1;
  for (size_t i = 0; i < tail.size(); ++i) a[i] = data[i + 1];  // not-yes
  for (size_t i = 0; i < tail.size(); ++i) a[i] = same[i + 1];  // not-yes
  for (size_t i = 0; i < tail.size(); ++i) a[i] = tail[i];  // not-yes
  for (size_t i = 0; i < tail.size(); ++i) a[i] = second[i];  // not-yes
}
void storage_that_changes_hands(size_t n) {
  vector<double> a(n), b(n);
  const double* data = a.data();
  a.swap(b);
  for (size_t i = 1; i < n; ++i) b[i] = data[i - 1];  // not-yes
}
void reference_to_the_larger(vector<double>& a) {
  const double copy = std::max(a[0], a[1]);
  for (double& x : a) x /= copy;  // yes a:forall
  const double& larger = std::max(a[0], a[1]);
  for (double& x : a) x /= larger;  // not-yes
}
void packed_bits(vector<bool>& bits) {
  for (size_t i = 0; i < bits.size(); ++i) bits[i] = true;  // not-yes
}
void nested(vector<vector<double>>& m, size_t n) {
  for (size_t i = 0; i < n; ++i)  // yes m:forall
    for (size_t j = 1; j < n; ++j) m[i][j] += m[i][j - 1];  // no
}
void arrays_and_spans(std::span<double> out, std::span<const double> in) {
  std::array<double, 2> w;
  for (size_t i = 0; i < out.size(); ++i) out[i] = in[i + 1];  // yes out:forall assumes=out,in
  for (size_t i = 1; i < out.size(); ++i) out[i] = out[i - 1];  // no
  for (size_t i = 0; i < out.size(); ++i) {  // yes w:private
    for (size_t k = 0; k < w.size(); ++k) w[k] = out[i] + k;  // yes w:forall
    out[i] = w[0] * w[1];
  }
}
struct particle { double x, v; };
double ranges(vector<double>& a, vector<particle>& particles) {
  double s = 0, m = 0, fixed[4] = {};
  for (double& x : a) x *= 2;  // yes a:forall
  for (double x : a) s += x;  // yes s:scalar(+) a:read
  for (double x : a) m = std::max(m, std::abs(x));  // yes m:scalar(max)
  for (const auto& x : a) m = std::min(x, m);  // yes m:scalar(min)
  for (auto& p : particles) p.x += p.v;  // yes particles[].x:forall
  for (auto& [x, v] : particles) x += v;  // yes
  for (double& x : fixed) x = 1;  // yes fixed:forall
  for (double& x : a) x = s += x;  // no s:recurrence
  for (double& x : a) x -= a[0];  // no
  for (double& x : a) x = (&x)[1];  // not-yes
  for (auto it = a.begin(); it != a.end(); ++it) *it = 0;  // yes a:forall
  for (auto it = a.begin() + 1; it != a.end(); ++it) *it = *(it - 1);  // no
  return s + m + fixed[0];
}
void complex_numbers(vector<std::complex<double>>& z, std::complex<double> w) {
  for (size_t i = 0; i < z.size(); ++i) z[i] = z[i] * w + 1.0;  // yes z:forall
  for (size_t i = 0; i < z.size(); ++i) w = w * w + z[i];  // not-yes
}
void state(vector<double>& a, std::mt19937& engine, std::map<int, double>& sparse) {
  std::normal_distribution<double> normal;
  for (double& x : a) x = normal(engine);  // no
  for (double x : a) std::cout << x;  // no
  for (int i = 0; i < 100; ++i) sparse[i] = i;  // not-yes
  for (double x : a) if (x < 0) throw std::domain_error("negative");  // no because=early_exit
}
""")

    def test_language(self):
        self.check_cxx("""
#include <array>
static void add(double& total, double x) { total += x; }
static double& at(double* a, int k) { return a[k / 2]; }
static void reset(int& k) { k = 0; }
double references(double* a, int n) {
  double s = 0;
  const double& same = s;
  for (int i = 0; i < n; ++i) add(s, i);  // yes s:scalar(+)
  for (int i = 0; i < n; ++i) add(a[i + 1], a[i]);  // no
  for (int i = 0; i < n; ++i) s += same + 1;  // not-yes
  for (int i = 0; i < n; ++i) at(a, i) = i;  // not-yes
  for (int i = 0; i < n; ++i) (i % 2 ? a[i] : a[i + 1]) = i;  // not-yes
  for (int i = 0; i < n; ++i) {  // no
    double& next = a[i + 1];
    next = a[i];
  }
  for (int i = 0; i < n; ++i) {  // not-yes
    int k = i;
    reset(k);
    a[k] = i;
  }
  return s;
}
void lambdas(double* a, int n) {
  double carry = 0;
  auto twice = [](double x) { return 2 * x; };
  auto delayed = [&](double x) { return carry = carry / 2 + x; };
  auto ticket = [next = 0]() mutable { return next++; };
  auto following = [=](int k) { return a[k + 1]; };
  for (int i = 0; i < n; ++i) a[i] = twice(a[i]);  // yes a:forall
  for (int i = 0; i < n; ++i) a[i] = delayed(a[i]);  // not-yes
  for (int i = 0; i < n; ++i) a[i] = ticket();  // not-yes
  for (int i = 0; i < n; ++i) a[i] = following(i);  // not-yes
}
struct field {
  double values[100], total;
  mutable int reads;
  int n;
  double& operator()(int k) { return values[k]; }
  double counted(int k) const { return values[k] + reads++; }
  virtual double weight(int k) const { return k; }
  void update(double* __restrict out) {
    for (int i = 0; i < n; ++i) total += values[i];  // yes total:scalar(+) values:read n:read
    for (int i = 0; i < n; ++i) values[i] = this->values[i + 1];  // no values:recurrence
    for (int i = 0; i < n; ++i) (*this)(i) = 0;  // yes values:forall
    for (int i = 0; i < n; ++i) (*this)(i) = values[i + 1];  // no
    for (int i = 0; i < n; ++i) out[i] = counted(i);  // no reads:recurrence
    for (int i = 0; i < n; ++i) out[i] = weight(i);  // unknown because=unknown_code
  }
};
struct base { double x; };
struct whole : base { double y; };
void downcasts(whole* all, int n) {
  for (int i = 0; i < n; ++i) static_cast<whole*>((base*)&all[i])->y = all[i].x;  // yes
  for (int i = 0; i < n; ++i) static_cast<whole*>((base*)&all[i])[1].x = all[i].x;  // no
}
int serial;
int take() { return serial = 3 * serial + 1; }
struct numbered { int id = take(); };
struct noisy { ~noisy() { take(); } };
struct derived : noisy {};
struct average {
  double value;
  void operator+=(double x) { value = (value + x) / 2; }
};
static int defaulted(int id = take()) { return id; }
void implicit_calls(double* a, average& mean, int n) {
  for (int i = 0; i < n; ++i) { numbered item; a[i] = item.id; }  // not-yes
  for (int i = 0; i < n; ++i) { std::array<numbered, 2> two; a[i] = two[0].id; }  // not-yes
  for (int i = 0; i < n; ++i) { noisy guard; a[i] = 0; }  // not-yes
  for (int i = 0; i < n; ++i) { derived guard; a[i] = 0; }  // not-yes
  for (int i = 0; i < n; ++i) noisy{};  // not-yes
  for (int i = 0; i < n; ++i) delete new noisy;  // not-yes
  for (int i = 0; i < n; ++i) a[i] = defaulted();  // not-yes
  for (int i = 0; i < n; ++i) mean += i;  // no
}
template <class T> T sum(const T* x, int n) {
  T s = 0;
  for (int i = 0; i < n; ++i) s += x[i];  // yes s:scalar(+)
  return s;
}
template <int Shift> void harmless(double* a, int n) {
  for (int i = 0; i < n; ++i) a[2 * i] = a[2 * i + Shift];  // yes
}
template <int Shift> void once_harmful(double* a, int n) {
  for (int i = 0; i < n; ++i) a[2 * i] = a[2 * i + Shift];  // no
}
template <class T> void never_used(T* a, int n) {
  for (int i = 0; i < n; ++i) a[i] = T();  // unknown because=unknown_code
}
template <class F> void apply(double* a, int n, F f) {
  for (int i = 0; i < n; ++i) a[i] = f(a[i]);  // yes a:forall
}
double instantiate(double* a, const int* k, int n) {
  harmless<0>(a, n);
  harmless<1>(a, n);
  once_harmful<1>(a, n);
  once_harmful<2>(a, n);
  once_harmful<3>(a, n);
  apply(a, n, [](double x) { return x * x; });
  return sum(a, n) + sum(k, n);
}
""")

    def test_objects_that_own_their_bins(self):
        self.check_cxx("""
#include <memory>
#include <vector>
struct owner {
  std::unique_ptr<int[]> bins;
  owner(const int* key, int n) {
    bins = std::make_unique<int[]>(256);
    for (int i = 0; i < n; i++) bins[key[i]]++;  // yes bins:sparse(+)
  }
};
struct heir : std::vector<int> {
  void count(const int* key, int n) {
    for (int i = 0; i < n; i++) (*this)[key[i]]++;  // yes *this:sparse(+)
  }
};
""")

    def test_a_vector_that_each_iteration_resets(self):
        self.check_cxx("""
#include <algorithm>
#include <vector>
void f(double* out, int m, int n) {
  std::vector<double> t(n), u, v, w;
  for (int i = 0; i < m; i++) {  // not-no
    std::fill(t.begin(), t.end(), 0.0);
    t[0] += i;
    out[i] = t[0];
  }
  for (int i = 0; i < m; i++) {  // yes u:private
    u.assign(n, i);
    out[i] = u[0];
  }
  for (int i = 0; i < m; i++) {  // yes v:private
    v.clear();
    v.push_back(i);
    out[i] = v.back();
  }
  for (int i = 0; i < m; i++) {  // no w:recurrence
    if (i % 2) w.clear();
    w.push_back(i);
    out[i] = w[0];
  }
}
""")

    def test_at_can_end_a_loop_whose_exception_is_caught(self):
        self.check_cxx("""
#include <vector>
void f(double* a, int n, const std::vector<double> b) {
  for (int i = 0; i < n; i++) a[i] = b.at(i);  // yes
  try {
    for (int i = 0; i < n; i++) a[i] = b.at(i);  // no because=early_exit
  } catch (...) {
  }
}
""")

    def test_variables_that_share_a_name(self):
        self.check_cxx("""
namespace energy { double total; }
namespace weight { double total = 1; }
static double t;
static double square(double x) {
  static int n;
  n++;
  t = x * x;
  return t + 1;
}
double f(int n, const double* __restrict x) {
  double t = 0;
  for (int i = 0; i < n; i++) t += square(x[i]);  // yes t:scalar(+) ::t:private square::n:scalar(+)
  for (int i = 0; i < n; i++) {  // yes energy::total:scalar(+) weight::total:scalar(*)
    energy::total += x[i];
    weight::total *= x[i];
  }
  return t;
}
template <class F> void each(int n, F f) {
  for (int i = 0; i < n; i++) f(i);  // yes r:scalar(+),scalar(max)
}
double both(int n, const double* x) {
  double r = 0;
  each(n, [&](int i) { r += x[i]; });
  each(n, [&](int i) { r = x[i] > r ? x[i] : r; });
  return r;
}
""")

    def test_members_and_captures_that_share_a_name(self):
        self.check_cxx("""
struct meter {
  double e, peak;
  void add(double x) { e += x; }
  void f(int n, const double* __restrict x) {
    double e;
    for (int i = 0; i < n; i++) {  // yes e:private this->e:scalar(+) peak:scalar(max)
      e = x[i] * x[i];
      add(e);
      if (e > peak) peak = e;
    }
  }
};
double g(int n, const double* x) {
  double s = 0;
  const auto add = [&](double term) { s += term; };
  {
    double s;
    for (int i = 0; i < n; i++) add(s = x[i]);  // yes s:private g::s:scalar(+) assumes=g::s,copy
  }
  return s;
}
""")

    def test_instantiations_keep_their_own_patterns(self):
        self.check_cxx("""
template <bool Sums> double f(int n, const double* x) {
  double t = 0;
  for (int i = 0; i < n; i++) {  // yes t:scalar(+),last x:read
    if constexpr (Sums) t += x[i];
    else t = x[i];
  }
  return t;
}
double both(const double* x) { return f<true>(9, x) + f<false>(9, x); }
""")


if __name__ == "__main__":
    support.main()
