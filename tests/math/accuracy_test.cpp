// Scalar results against MPFR, whose special values are those of C's Annex F.
#include <gtest/gtest.h>
#include <mpfr.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "math/cases.hpp"
#include "math/functions.hpp"
#include "math/long_number.hpp"
#include "support/oracle.hpp"

namespace tally::test {
namespace {

constexpr mpfr_prec_t oracle_bits = 100;

struct promise {
  const char* name;
  double most_ulps;
  int (*oracle)(mpfr_ptr result, mpfr_ptr x, mpfr_ptr y);

  friend std::ostream& operator<<(std::ostream& out, const promise& p) { return out << p.name; }
};

#define TALLY_TEST_OF_ONE(name, bound) \
  promise{#name, bound,                \
          [](mpfr_ptr r, mpfr_ptr x, mpfr_ptr) { return mpfr_##name(r, x, MPFR_RNDN); }},
#define TALLY_TEST_OF_TWO(name, bound) \
  promise{#name, bound,                \
          [](mpfr_ptr r, mpfr_ptr x, mpfr_ptr y) { return mpfr_##name(r, x, y, MPFR_RNDN); }},
constexpr promise promises[] = {TALLY_TEST_MATH_FUNCTIONS(TALLY_TEST_OF_ONE, TALLY_TEST_OF_TWO)};

struct verdict {
  double nearest;  // the double nearest to the true value
  double ulps;     // if that is finite
};

verdict judge(const promise& p, double x, double y, double result) {
  long_number truth(oracle_bits);
  p.oracle(truth.get(), long_number(53, x).get(), long_number(53, y).get());
  const double nearest = mpfr_get_d(truth.get(), MPFR_RNDN);
  const mpfr_exp_t exponent = mpfr_regular_p(truth.get()) != 0 ? mpfr_get_exp(truth.get()) : -1021;
  mpfr_sub_d(truth.get(), truth.get(), result, MPFR_RNDN);
  mpfr_mul_2si(truth.get(), truth.get(), 53 - std::max<mpfr_exp_t>(exponent, -1021), MPFR_RNDN);
  return {nearest, std::abs(mpfr_get_d(truth.get(), MPFR_RNDN))};
}

class math_accuracy : public testing::TestWithParam<promise> {};
INSTANTIATE_TEST_SUITE_P(of, math_accuracy, testing::ValuesIn(promises),
                         testing::PrintToStringParamName());

TEST_P(math_accuracy, is_within_its_bound_over_the_whole_range) {
  const promise& p = GetParam();
  const arguments a = arguments_for(p.name);
  const std::vector<double> results = scalar_results(p.name, a);
  for (std::size_t i = 0; i < a.x.size(); ++i) {
    const verdict v = judge(p, a.x[i], a.y[i], results.at(i));
    if (std::isfinite(v.nearest)) {
      ASSERT_LE(v.ulps, p.most_ulps) << "at " << a.x[i] << ", " << a.y[i];
      ASSERT_EQ(std::signbit(results[i]), std::signbit(v.nearest))
          << "at " << a.x[i] << ", " << a.y[i];
    } else {
      ASSERT_TRUE(same_bits(results[i], v.nearest)) << "at " << a.x[i] << ", " << a.y[i];
    }
  }
}

TEST_P(math_accuracy, has_the_special_values_of_c) {
  const promise& p = GetParam();
  const arguments a = special_arguments();
  const std::vector<double> results = scalar_results(p.name, a);
  for (std::size_t i = 0; i < a.x.size(); ++i) {
    const double nearest = judge(p, a.x[i], a.y[i], results.at(i)).nearest;
    if (!std::isnormal(nearest) || std::abs(nearest) == 1 || a.x[i] == 0 || std::isinf(a.x[i]) ||
        (p.name == std::string("atan2") && !std::isnormal(a.y[i]))) {
      ASSERT_TRUE(same_bits(results[i], nearest)) << "at " << a.x[i] << ", " << a.y[i];
    }
  }
}

TEST(math_pow, is_exact_where_a_double_holds_the_power) {
  for (int base = -40; base <= 40; ++base) {
    double power = 1;
    for (int n = 0; n < 53 && std::abs(power) < 0x1p53; ++n) {
      ASSERT_TRUE(same_bits(math::pow(base, n), power)) << base << '^' << n;
      power *= base;
    }
    ASSERT_EQ(math::pow(base * base, 0.5), std::abs(base));
  }
  for (int e = -1074; e <= 1023; ++e) ASSERT_EQ(math::pow(2, e), std::ldexp(1, e));
  for (const double x : arguments_for("log").x) ASSERT_TRUE(same_bits(math::pow(x, 1), x));
}

}  // namespace
}  // namespace tally::test
