#include "support/oracle.hpp"

#include <mpfr.h>

#include <bit>
#include <cmath>
#include <sstream>

namespace tally::test {
namespace {

// Wide enough that sums of products, and the square of a sum, are exact.
class big {
 public:
  explicit big(double x = 0) {
    constexpr mpfr_prec_t precision = 4600;
    mpfr_init2(value_, precision);
    mpfr_set_d(value_, x, MPFR_RNDN);
  }
  ~big() { mpfr_clear(value_); }
  big(const big&) = delete;
  big& operator=(const big&) = delete;

  operator mpfr_ptr() { return value_; }

  template <class T>
  T rounded() {
    if constexpr (std::is_same_v<T, float>) {
      return mpfr_get_flt(value_, MPFR_RNDN);
    } else {
      return mpfr_get_d(value_, MPFR_RNDN);
    }
  }

 private:
  mpfr_t value_;
};

template <class T>
void add_products(big& total, const std::vector<T>& x, const std::vector<T>& y) {
  mpfr_t product;
  mpfr_init2(product, 106);
  for (std::size_t i = 0; i < x.size(); ++i) {
    mpfr_set_d(product, x[i], MPFR_RNDN);
    mpfr_mul_d(product, product, y[i], MPFR_RNDN);
    mpfr_add(total, total, product, MPFR_RNDN);
  }
  mpfr_clear(product);
}

template <class Bits, class T>
testing::AssertionResult compare(T actual, T expected, Bits quiet_nan) {
  const Bits wanted = std::isnan(expected) ? quiet_nan : std::bit_cast<Bits>(expected);
  if (std::bit_cast<Bits>(actual) == wanted) return testing::AssertionSuccess();
  std::ostringstream text;
  text << std::hexfloat << "got " << actual << ", expected " << expected;
  return testing::AssertionFailure() << text.str();
}

}  // namespace

template <class T>
T true_dot(const std::vector<T>& x, const std::vector<T>& y) {
  big total(x.empty() ? 0.0 : -0.0);  // IEEE addition then gives tally's rule for zeros
  add_products(total, x, y);
  return total.rounded<T>();
}

template <class T>
T true_sum(const std::vector<T>& x) {
  return true_dot(x, std::vector<T>(x.size(), 1));
}

// Dividing at this precision cannot land on a tie that the true quotient misses.
template <class T>
statistics<T> true_statistics(const std::vector<T>& x) {
  const auto n = static_cast<unsigned long>(x.size());
  big total;
  big spread;
  add_products(total, x, std::vector<T>(n, 1));
  add_products(spread, x, x);
  big work;
  mpfr_div_ui(work, total, n, MPFR_RNDN);
  statistics<T> result{static_cast<index_t>(n), work.rounded<T>(), 0, 0};
  mpfr_mul_ui(spread, spread, n, MPFR_RNDN);
  mpfr_sqr(work, total, MPFR_RNDN);
  mpfr_sub(spread, spread, work, MPFR_RNDN);
  mpfr_div_ui(spread, spread, n * (n - 1), MPFR_RNDN);
  result.variance = spread.rounded<T>();
  mpfr_div_ui(spread, spread, n, MPFR_RNDN);
  mpfr_sqrt(spread, spread, MPFR_RNDN);
  result.standard_error = spread.rounded<T>();
  return result;
}

template float true_sum(const std::vector<float>&);
template double true_sum(const std::vector<double>&);
template float true_dot(const std::vector<float>&, const std::vector<float>&);
template double true_dot(const std::vector<double>&, const std::vector<double>&);
template statistics<float> true_statistics(const std::vector<float>&);
template statistics<double> true_statistics(const std::vector<double>&);

testing::AssertionResult same_bits(float actual, float expected) {
  return compare<std::uint32_t>(actual, expected, 0x7FC00000U);
}

testing::AssertionResult same_bits(double actual, double expected) {
  return compare<std::uint64_t>(actual, expected, 0x7FF8000000000000U);
}

}  // namespace tally::test
