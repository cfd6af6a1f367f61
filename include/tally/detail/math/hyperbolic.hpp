// sinh, cosh and tanh.
#pragma once

#include <tally/detail/math/exp.hpp>

namespace tally::detail::elementary {

// A quarter of each, which is finite wherever it matters.
struct quarter_hyperbolics {
  pair sinh;
  pair cosh;
};

// Of min(|x|, limit), for a limit up to 711. The addition formulas for k log 2 + r need no
// division, and lose nothing near 0.
TALLY_DETAIL_INLINE quarter_hyperbolics hyperbolics(double x, double limit) {
  const double size = magnitude(x);
  const exp_argument a = reduce_by_log_two(blend(size < limit, size, limit));
  const double rising = power_of_two(a.k - 3);
  const double falling = blend(size < 40, power_of_two(word{0} - a.k - 3), 0);
  const pair sinh_k = ordered_sum(rising, -falling);
  const pair cosh_k = ordered_sum(rising, falling);

  const double r = rounded(a.r);
  const double square = floored_square(r);
  const double sinh_rest = fused(square * r, sinh_tail(square), a.r.low);
  const double cosh_rest = square * cosh_tail(square);

  const pair sinh = plus_product(sinh_k.high, cosh_k.high, a.r.high);
  const pair cosh = plus_product(cosh_k.high, sinh_k.high, a.r.high);
  return {{sinh.high,
           fused(sinh_k.high, cosh_rest, fused(cosh_k.high, sinh_rest, sinh.low + sinh_k.low))},
          {cosh.high,
           fused(cosh_k.high, cosh_rest, fused(sinh_k.high, sinh_rest, cosh.low + cosh_k.low))}};
}

// sinh and cosh overflow before the one, and tanh rounds to 1 before the other.
inline constexpr double sinh_limit = 711;
inline constexpr double tanh_limit = 20;

// An odd function of x that is x near 0, given its value at |x|.
TALLY_DETAIL_INLINE double finish_odd(double x, double at_size) {
  return magnitude(x) >= negligible ? flip_sign(at_size, bits_of(x)) : canonical(x);
}

}  // namespace tally::detail::elementary

namespace tally::math {

TALLY_DETAIL_INLINE double sinh(double x) {
  using namespace detail::elementary;
  return finish_odd(x, times(rounded(hyperbolics(x, sinh_limit).sinh), 4));
}

TALLY_DETAIL_INLINE double cosh(double x) {
  using namespace detail::elementary;
  const double result = times(rounded(hyperbolics(x, sinh_limit).cosh), 4);
  return magnitude(x) >= 0 ? result : not_a_number();
}

TALLY_DETAIL_INLINE double tanh(double x) {
  using namespace detail::elementary;
  const quarter_hyperbolics both = hyperbolics(x, tanh_limit);
  return finish_odd(x, quotient(both.sinh, both.cosh));
}

}  // namespace tally::math
