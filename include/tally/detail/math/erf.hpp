// erf and erfc.
#pragma once

#include <tally/detail/math/exp.hpp>

namespace tally::detail::elementary {

// erf(x) / x - 1, for |x| <= 1.
TALLY_DETAIL_INLINE double erf_excess(double x) {
  const double square = floored_square(x);
  return erf_tail(square, square * square);
}

// erfc x, for x from 1/2 to erfc_limit.
TALLY_DETAIL_INLINE double far_erfc(double x) {
  const pair square = full_product(x, x);
  const exp_argument a = reduce_by_log_two(-square.high, -square.low);
  const pair gaussian = long_exp(a.r);

  const double t = (x - 4) / (x + 4);
  const double tail = erfc_tail(t, t * t);
  const pair head = plus_product(gaussian.high, gaussian.high, tail);
  const pair numerator = {head.high, head.low + fused(gaussian.low, tail, gaussian.low)};
  return scaled(quotient(numerator, ordered_sum(x + x, 1)), a.k);
}

// erf rounds to 1 before the one, and erfc to 0 before the other.
inline constexpr double erf_limit = 6;
inline constexpr double erfc_limit = 27.3;

}  // namespace tally::detail::elementary

namespace tally::math {

TALLY_DETAIL_INLINE double erf(double x) {
  using namespace detail::elementary;
  const double size = magnitude(x);
  if (size < 1) return detail::fused(x, erf_excess(x), x);
  const double far = 1 - far_erfc(blend(size < erf_limit, size, erf_limit));
  return size >= 1 ? flip_sign(far, bits_of(x)) : not_a_number();
}

TALLY_DETAIL_INLINE double erfc(double x) {
  using namespace detail::elementary;
  const double size = magnitude(x);
  if (size < 0.5) {
    const pair head = ordered_sum(1, -x);
    return head.high + detail::fused(-x, erf_excess(x), head.low);
  }
  // Where the result is 2 or 0, any argument that makes no subnormal number serves.
  const bool matters = size < blend(x < 0, erf_limit, erfc_limit);
  const double far = blend(matters, far_erfc(blend(matters, size, 1)), 0);
  const double not_negative = x > 0 ? far : not_a_number();
  return x < 0 ? 2 - far : not_negative;
}

}  // namespace tally::math
