// asin, acos, atan and atan2.
#pragma once

#include <tally/detail/math/coefficients.hpp>
#include <tally/detail/math/steps.hpp>

namespace tally::detail::elementary {

// quarters pi/2 + t + t tail. `quarters` is a multiple of 1/2 up to 2, so its product with
// half_pi_high, which ends in three zero bits, is exact.
TALLY_DETAIL_INLINE double turned_by(double quarters, double t, double tail) {
  const pair head = ordered_sum(times(quarters, half_pi_high), t);
  return head.high + fused(t, tail, fused(quarters, half_pi_low, head.low));
}

// t + t tail is asin |x| up to 1/2, and acos |x| = 2 asin sqrt((1 - |x|) / 2) above.
struct arcsine_series {
  bool is_of_cosine;
  double t;
  double tail;
};

TALLY_DETAIL_INLINE arcsine_series expand_arcsine(double x) {
  const double size = magnitude(x);
  const bool is_large = size > 0.5;
  const double square = blend(is_large, fused(size, -0.5, 0.5), floored_square(size));
  // Above 1 the result is discarded, and a negative root would set errno.
  const double t = blend(is_large, 2 * square_root(magnitude(square)), size);
  return {is_large, t, square * asin_tail(square, square * square)};
}

// The angle of the point (x, y), for x and y >= 0 that are not both 0, and whose sum is finite
// unless just one is infinite. The top bit of `x_sign` mirrors the point.
TALLY_DETAIL_INLINE double angle_of(double x, double y, word x_sign) {
  // From the nearer axis, or from the diagonal where y - x is exact. So |t| <= 1/2.
  const bool is_flat = y + y < x;
  const bool is_steep = x + x < y;
  const double rise = blend(is_flat, y, blend(is_steep, -x, y - x));
  const double run = blend(is_flat, x, blend(is_steep, y, y + x));
  const double before_upright = blend(is_flat, 1, blend(is_steep, 0, 0.5));
  const double t = flip_sign(rise / run, x_sign);
  const double square = floored_square(t);
  return turned_by(1 - flip_sign(before_upright, x_sign), t,
                   square * atan_tail(square, square * square));
}

}  // namespace tally::detail::elementary

namespace tally::math {

TALLY_DETAIL_INLINE double asin(double x) {
  using namespace detail::elementary;
  const arcsine_series s = expand_arcsine(x);
  const double angle =
      turned_by(blend(s.is_of_cosine, 1, 0), blend(s.is_of_cosine, -s.t, s.t), s.tail);
  return magnitude(x) <= 1 ? flip_sign(angle, bits_of(x)) : not_a_number();
}

TALLY_DETAIL_INLINE double acos(double x) {
  using namespace detail::elementary;
  const arcsine_series s = expand_arcsine(x);
  const double t = flip_sign(s.t, bits_of(x));
  const double quarters = blend(s.is_of_cosine, blend(x < 0, 2, 0), 1);
  const double angle = turned_by(quarters, blend(s.is_of_cosine, t, -t), s.tail);
  return magnitude(x) <= 1 ? angle : not_a_number();
}

TALLY_DETAIL_INLINE double atan(double x) {
  using namespace detail::elementary;
  return canonical(flip_sign(angle_of(1, magnitude(x), 0), bits_of(x)));
}

TALLY_DETAIL_INLINE double atan2(double y, double x) {
  using namespace detail::elementary;
  // Scaling rounds only a number so small beside the other that their ratio is 0.
  const double total = magnitude(x) + magnitude(y);
  const double scale = blend(total < 0x1p1022, 1, 0.25);
  const double width = times(magnitude(x), scale);
  const double height = times(magnitude(y), scale);
  // C puts the origin on the x axis, and two infinities on the diagonal.
  const bool is_diagonal = magnitude(x) == magnitude(y);
  const double angle = angle_of(blend(is_diagonal, 1, width),
                                blend(is_diagonal, blend(total == 0, 0, 1), height), bits_of(x));
  return canonical(flip_sign(angle, bits_of(y)));
}

}  // namespace tally::math
