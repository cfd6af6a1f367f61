// Mean, variance and standard error from exact sums, in integer arithmetic, each rounded once.
#include <boost/multiprecision/cpp_int.hpp>
#include <tally/reduce/scalar.hpp>

namespace tally::detail {
namespace {

using big_integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                  boost::multiprecision::et_off>;

// value * 2^exponent
struct scaled {
  big_integer value;
  int exponent;
};

// NOLINTBEGIN(clang-analyzer-security.ArrayBound): it misreads the union in Boost's integers

// Leaves out the zero limbs at either end, which for most data is nearly all of them.
template <class Sum>
scaled exact_value(const long_sum<Sum>& sum) {
  int lowest = 0;
  while (lowest + 1 < long_sum<Sum>::limb_count && sum.word[lowest] == 0) ++lowest;
  big_integer value = 0;
  for (int k = long_sum<Sum>::limb_count; k-- > lowest;) {
    value = value * (digit_mask + 1) + sum.word[k];
  }
  return {value, long_sum<Sum>::unit_exponent + (digit_bits * lowest)};
}

scaled subtract(const scaled& a, const scaled& b) {
  const int exponent = lesser(a.exponent, b.exponent);
  return {(a.value << (a.exponent - exponent)) - (b.value << (b.exponent - exponent)), exponent};
}

enum class root : std::uint8_t { none, square };

// numerator / denominator, or its square root, rounded once. The denominator is positive.
template <real T>
T round_quotient(const scaled& numerator, const big_integer& denominator, root kind = root::none) {
  if (numerator.value == 0) return 0;
  // Scale the quotient to about 120 bits, which leaves its root more than a double keeps, and to an
  // even exponent.
  const big_integer magnitude = abs(numerator.value);
  int shift = 120 - static_cast<int>(msb(magnitude)) + static_cast<int>(msb(denominator));
  shift += (numerator.exponent - shift) & 1;
  big_integer quotient;
  big_integer remainder;
  divide_qr(magnitude << greater(shift, 0), denominator << greater(-shift, 0), quotient, remainder);
  leading_bits result{0, numerator.exponent - shift, numerator.value < 0, remainder != 0};
  if (kind == root::square) {
    quotient = sqrt(quotient, remainder);
    result.exponent /= 2;
    result.inexact = result.inexact || remainder != 0;
  }
  result.magnitude = static_cast<uint128>(quotient);
  return round_to_nearest<T>(result);
}

}  // namespace

template <class Sum>
statistics_of<Sum> finish_moments(const long_sum<Sum>& sum, const long_sum<Sum>& squares,
                                  index_t count) {
  using figure = decltype(statistics_of<Sum>::mean);
  const auto nan = bit_cast<figure>(+ieee<figure>::quiet_nan);
  statistics_of<Sum> result{count, nan, nan, nan};
  if (count == 0) return result;

  const scaled total = exact_value(sum);
  const big_integer n = count;
  // The sum's own rules give the mean of infinities, NaN and signed zeros.
  result.mean = !is_finite(sum) || total.value == 0 ? static_cast<figure>(round_sum(sum).value)
                                                    : round_quotient<figure>(total, n);
  if (count == 1 || !is_finite(sum)) return result;

  // n times the sum of squared deviations
  const scaled total_of_squares = exact_value(squares);
  const scaled spread = subtract({n * total_of_squares.value, total_of_squares.exponent},
                                 {total.value * total.value, 2 * total.exponent});
  result.variance = round_quotient<figure>(spread, n * (n - 1));
  result.standard_error = round_quotient<figure>(spread, n * n * (n - 1), root::square);
  return result;
}

// NOLINTEND(clang-analyzer-security.ArrayBound)

template statistics<float> finish_moments(const long_sum<float>&, const long_sum<float>&, index_t);
template statistics<double> finish_moments(const long_sum<double>&, const long_sum<double>&,
                                           index_t);
template statistics<double> finish_moments(const long_sum<std::int64_t>&,
                                           const long_sum<std::int64_t>&, index_t);
template statistics<double> finish_moments(const long_sum<std::uint64_t>&,
                                           const long_sum<std::uint64_t>&, index_t);

}  // namespace tally::detail
