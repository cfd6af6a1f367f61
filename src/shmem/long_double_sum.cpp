#include "shmem/long_double_sum.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <optional>
#include <tally/core.hpp>

namespace tally::detail::shmem {
namespace {

using limits = std::numeric_limits<long double>;
using big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                          boost::multiprecision::et_off>;

// Adds to `total`, and returns the rounding error: NaN, after an overflow.
long double add_with_error(long double& total, long double term) {
  const long double before = total;
  total += term;
  const long double taken = total - before;
  return (before - (total - taken)) + (term - taken);
}

// Most sums fit in two long doubles, and adding those rounds once.
std::optional<long double> sum_in_pair(std::span<const long double> terms) {
  long double high = -0.0L;
  long double low = 0;
  for (const long double term : terms) {
    if (add_with_error(low, add_with_error(high, term)) != 0) return std::nullopt;
  }
  return low == 0 ? high : high + low;
}

int last_place(long double term) { return std::ilogb(term) - (limits::digits - 1); }

// NOLINTBEGIN(clang-analyzer-security.ArrayBound): it misreads the union in Boost's integers

// The terms are finite, and not all zero.
long double sum_in_integer(std::span<const long double> terms) {
  int scale = limits::max_exponent;
  for (const long double term : terms) {
    if (term != 0) scale = std::min(scale, last_place(term));
  }
  big total;
  for (const long double term : terms) {
    if (term == 0) continue;
    const int place = last_place(term);
    const auto digits = static_cast<uint128>(std::scalbn(std::fabs(term), -place));
    const big magnitude = big(digits) << (place - scale);
    total += term < 0 ? -magnitude : magnitude;
  }
  if (total == 0) return 0;
  const big magnitude = abs(total);
  // A sum among the subnormals has few enough digits already.
  const int dropped = std::max(static_cast<int>(msb(magnitude)) + 1 - limits::digits, 0);
  auto kept = static_cast<uint128>(magnitude >> dropped);
  if (dropped > 0 && bit_test(magnitude, static_cast<unsigned>(dropped - 1))) {
    const bool is_tie = static_cast<int>(lsb(magnitude)) == dropped - 1;
    if (!is_tie || kept % 2 == 1) ++kept;
  }
  const long double rounded = std::scalbn(static_cast<long double>(kept), scale + dropped);
  return total < 0 ? -rounded : rounded;
}

}  // namespace

long double exact_sum(std::span<const long double> terms) {
  if (const auto sum = sum_in_pair(terms)) return *sum;
  long double special = 0;
  for (const long double term : terms) special += std::isfinite(term) ? 0 : term;
  if (std::isnan(special)) return limits::quiet_NaN();
  return special != 0 ? special : sum_in_integer(terms);
}

// NOLINTEND(clang-analyzer-security.ArrayBound)

}  // namespace tally::detail::shmem
