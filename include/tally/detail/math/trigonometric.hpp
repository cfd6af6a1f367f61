// sin, cos and tan.
#pragma once

#include <tally/detail/math/angle_reduction.hpp>

namespace tally::detail::elementary {

struct sine_and_cosine {
  pair sine;
  pair cosine;
};

// Of a reduced angle. A compiler shares this between sin and cos of one argument.
TALLY_DETAIL_INLINE sine_and_cosine near_zero(pair r) {
  const double square = floored_square(r.high);
  const pair parabola = plus_product(1, -0.5 * r.high, r.high);
  const double cosine_low = fused(-r.high, r.low, parabola.low);
  return {{r.high, fused(square * r.high, sin_tail(square), r.low * parabola.high)},
          {parabola.high, fused(square * square, cos_tail(square), cosine_low)}};
}

TALLY_DETAIL_INLINE double by_parity(word n, double if_even, double if_odd) {
  const word odd = word{0} - (n & 1);
  return from_bits((bits_of(if_odd) & odd) | (bits_of(if_even) & ~odd));
}

// sin(quarters pi/2 + r)
TALLY_DETAIL_INLINE double turned_sine(word quarters, pair r) {
  const sine_and_cosine both = near_zero(r);
  return flip_sign(by_parity(quarters, rounded(both.sine), rounded(both.cosine)), quarters << 62);
}

TALLY_DETAIL_INLINE double if_finite(double x, double result) {
  return blend(magnitude(x) < infinite(), result, not_a_number());
}

}  // namespace tally::detail::elementary

namespace tally::math {

TALLY_DETAIL_INLINE double sin(double x) {
  using namespace detail::elementary;
  const reduced_angle a = reduce_angle(magnitude(x));
  return if_finite(x, flip_sign(turned_sine(a.quarters, a.r), bits_of(x)));
}

TALLY_DETAIL_INLINE double cos(double x) {
  using namespace detail::elementary;
  const reduced_angle a = reduce_angle(magnitude(x));
  return if_finite(x, turned_sine(a.quarters + 1, a.r));
}

TALLY_DETAIL_INLINE double tan(double x) {
  using namespace detail::elementary;
  const reduced_angle a = reduce_angle(magnitude(x));
  const word n = a.quarters;
  const auto [sine, cosine] = near_zero(a.r);
  const double ratio =
      quotient({by_parity(n, sine.high, cosine.high), by_parity(n, sine.low, cosine.low)},
               {by_parity(n, cosine.high, sine.high), by_parity(n, cosine.low, sine.low)});
  return if_finite(x, flip_sign(ratio, bits_of(x) ^ (n << 63)));
}

}  // namespace tally::math
