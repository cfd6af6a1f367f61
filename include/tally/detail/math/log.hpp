// log and log1p, and the longer logarithm that pow needs.
#pragma once

#include <tally/detail/math/coefficients.hpp>
#include <tally/detail/math/steps.hpp>

namespace tally::detail::elementary {

// log x = k log 2 + 2 atanh(u/2), with |u| < 0.3432.
struct log_argument {
  double k;
  pair u;
};

// For a positive normal number, which stands for 2^-`excess` times itself.
TALLY_DETAIL_INLINE log_argument reduce_normal_for_log(double x, double excess = 0) {
  // x = 2^k m, with m from just under sqrt(1/2) to twice that.
  constexpr word least_m = 0x3FE6A09E00000000U;
  constexpr word one = word{format::bias} << format::fraction_bits;
  const word offset = bits_of(x) + (one - least_m);
  const double m = from_bits((offset & format::fraction_mask) + least_m);
  const double shifted_field = from_bits((offset >> format::fraction_bits) | bits_of(0x1p52));
  const double k = shifted_field - (0x1p52 + format::bias + excess);

  // u = f / (1 + f/2), whose divisor has the inverse 1 - u/2.
  const double f = m - 1;
  const double u = f / fused(m, 0.5, 0.5);
  const double remainder = fused(u, fused(m, -0.5, 0.5), f - u);
  return {k, {u, times(remainder, fused(u, -0.5, 1))}};
}

TALLY_DETAIL_INLINE log_argument reduce_for_log(double x) {
  const bool is_subnormal = x < 0x1p-1022;
  return reduce_normal_for_log(is_subnormal ? x * 0x1p54 : x, is_subnormal ? 54 : 0);
}

// k log 2 + u.high, exactly but for the low piece of log 2.
TALLY_DETAIL_INLINE pair log_head(const log_argument& a) {
  const double sum = fused(a.k, short_log_two_high, a.u.high);
  const double error = fused(a.k, short_log_two_high, -sum) + a.u.high;
  return {sum, fused(a.k, short_log_two_low, error)};
}

TALLY_DETAIL_INLINE pair short_log(const log_argument& a) {
  const double u = a.u.high;
  const double square = u * u;
  const pair head = log_head(a);
  return {head.high, fused(square * u, log_tail(square, square * square), head.low + a.u.low)};
}

// Within 2^-65 of itself. pow magnifies that by up to 745.
TALLY_DETAIL_INLINE pair long_log(const log_argument& a) {
  const double u = a.u.high;
  const pair square = full_product(u, u);
  const pair cube = full_product(square.high, u);
  const double cube_low = fused(square.low, u, cube.low);

  const double tail = long_log_tail(square.high, square.high * square.high);
  const pair factor = plus_product(twelfth_high, square.high, tail);
  const double factor_low = factor.low + fused(square.low, tail, twelfth_low);

  const pair head = log_head(a);
  const pair sum = plus_product(head.high, cube.high, factor.high);
  const double slope = polynomial(square.high, 1.0, 0.25, 0.0625);
  const double low = fused(cube_low, factor.high, fused(a.u.low, slope, head.low));
  return {sum.high, sum.low + fused(cube.high, factor_low, low)};
}

// log x, given that it is `ordinary` if x is positive and finite.
TALLY_DETAIL_INLINE double finish_log(double x, double ordinary) {
  const double not_positive = x == 0 ? -infinite() : not_a_number();
  const double positive = x < infinite() ? ordinary : x;
  return x > 0 ? positive : not_positive;
}

}  // namespace tally::detail::elementary

namespace tally::math {

TALLY_DETAIL_INLINE double log(double x) {
  using namespace detail::elementary;
  return finish_log(x, rounded(short_log(reduce_for_log(x))));
}

TALLY_DETAIL_INLINE double log1p(double x) {
  using namespace detail::elementary;
  // From 2^53 on the low part is wrong, and too small to matter.
  const pair sum = ordered_sum(1, x);
  const pair logarithm = short_log(reduce_normal_for_log(sum.high));
  const double result = logarithm.high + (logarithm.low + sum.low / sum.high);
  return finish_log(sum.high, magnitude(x) < negligible ? x : result);
}

}  // namespace tally::math
