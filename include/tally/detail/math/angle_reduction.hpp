// Takes whole quarter turns out of an angle of any size.
//
// No double is nearer than 2^-61 to a multiple of pi/2 other than 0, so what is left must be right
// to about 2^-120.
#pragma once

#include <tally/detail/math/coefficients.hpp>
#include <tally/detail/math/steps.hpp>

namespace tally::detail::elementary {

// x = quarters pi/2 + r, modulo 2 pi, with |r| <= 0.7855. The low part of r is below 2^-53, and
// below 2^-5 of the high part.
struct reduced_angle {
  word quarters;  // in the low two bits
  pair r;
};

inline constexpr double least_large_angle = 0x1p20;

// Cody and Waite's method, for 0 <= x < least_large_angle.
TALLY_DETAIL_INLINE reduced_angle reduce_small_angle(double x) {
  const double shifted = fused(x, two_over_pi, integer_shift);
  const double n = shifted - integer_shift;
  const pair r = plus_product(fused(n, -half_pi_high, x), n, -half_pi_rest_high);
  return {bits_of(shifted), {r.high, fused(n, -half_pi_rest_low, r.low)}};
}

// Payne and Hanek's method, in floating point and without a branch, for x >= 2.
TALLY_DETAIL_INLINE reduced_angle reduce_large_angle(double x) {
  // x = 2^(32 row - 51) y, where y is an integer whose last place u is from 1 to 2^31.
  constexpr int row_shift = format::fraction_bits + 5;
  constexpr word within_row = (word{1} << row_shift) - 1;
  const double y = from_bits((bits_of(x) & within_row) + bits_of(0x1p52));
  const word start = ((bits_of(x) >> row_shift) & 31) * 4;
  const double t0 = piece_of_two_over_pi(start);
  const double t1 = piece_of_two_over_pi(start + 1);
  const double t2 = piece_of_two_over_pi(start + 2);
  const double t3 = piece_of_two_over_pi(start + 3);

  // As t0 is in [4, 8), the high part of y t0 is whole turns. As t1 is in [2^-50, 2^-49], `first`
  // and `second.high` are multiples of 2^-50 u, so the sums that form `head` are exact.
  const double first = full_product(y, t0).low;
  const pair second = full_product(y, t1);
  const double shifted = kept(kept(first + second.high) + integer_shift);
  const double head = kept(second.high - kept(shifted - integer_shift)) + first;

  // In each sum, the first term is a multiple of the last place of the second.
  const pair upper = ordered_sum(head, second.low);
  const double fraction = kept(upper.high + times(y, t2));
  const double fraction_low = fused(y, t2, upper.high - fraction) + fused(y, t3, upper.low);

  const pair r = full_product(fraction, half_pi_high);
  const double r_low = fused(fraction_low, half_pi_high, fused(fraction, half_pi_low, r.low));
  return {bits_of(shifted), {r.high, r_low}};
}

// For x >= 0. An infinity or a NaN gives some finite angle.
TALLY_DETAIL_INLINE reduced_angle reduce_angle(double x) {
  const bool is_small = x < least_large_angle;
  if constexpr (takes_shortcuts) {
    return is_small ? reduce_small_angle(x) : reduce_large_angle(x);
  } else {
    // A vectorizer cannot load from the table under a condition.
    const reduced_angle small = reduce_small_angle(x);
    const reduced_angle large = reduce_large_angle(x);
    return {
        bits_of(blend(is_small, from_bits(small.quarters), from_bits(large.quarters))),
        {blend(is_small, small.r.high, large.r.high), blend(is_small, small.r.low, large.r.low)}};
  }
}

}  // namespace tally::detail::elementary
