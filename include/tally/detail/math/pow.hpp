// pow, as exp(y log x) with about 65 bits between the two.
#pragma once

#include <tally/detail/math/exp.hpp>
#include <tally/detail/math/log.hpp>

namespace tally::detail::elementary {

// x^y, given `power`, which is exp(y log |x|) by IEEE's rules for infinity and NaN.
TALLY_DETAIL_INLINE double finish_pow(double x, double y, double power) {
  // From 2^52 on every double is an integer, and from 2^53 on an even one.
  const double size = magnitude(y);
  const double shift = blend(size < 0x1p52, 0x1p52, 0);
  const double shifted = kept(size + shift);
  const word odd = bits_of(blend(size < 0x1p53, shifted, 0)) << 63;
  const double for_integer = flip_sign(power, bits_of(x) & odd);
  const double for_negative = blend(x == -infinite(), power, not_a_number());
  const double result =
      blend(shifted - shift == size, for_integer, blend(x < 0, for_negative, power));

  // The exponent was 0 times infinity, or 0 times NaN, in the cases where C wants 1.
  const double base = blend(size == infinite(), magnitude(x), x);
  return blend(y == 0, 1, blend(base == 1, 1, canonical(result)));
}

}  // namespace tally::detail::elementary

namespace tally::math {

TALLY_DETAIL_INLINE double pow(double x, double y) {
  using namespace detail::elementary;
  const pair logarithm = long_log(reduce_for_log(magnitude(x)));
  const pair exponent = full_product(y, logarithm.high);
  const bool in_range = is_in_exp_range(exponent.high);
  const double exponent_low = detail::fused(y, logarithm.low, exponent.low);
  const exp_argument a =
      reduce_by_log_two(tamed(exponent.high, in_range), tamed(exponent_low, in_range));
  const double significand = rounded(long_exp(a.r));

  if (takes_shortcuts && x > 0 && x < infinite() && in_range) {
    return finish_exp(exponent.high, significand, a.k);
  }
  const double full_exponent = y * finish_log(magnitude(x), logarithm.high);
  return finish_pow(x, y, finish_exp(full_exponent, significand, a.k));
}

}  // namespace tally::math
