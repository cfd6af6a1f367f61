// sqrt, abs and fma: IEEE's own operations, with one NaN.
#pragma once

#include <tally/detail/core/polynomial.hpp>
#include <tally/detail/math/steps.hpp>

namespace tally::math {

TALLY_DETAIL_INLINE double sqrt(double x) {
  return detail::elementary::canonical(detail::square_root(x));
}

TALLY_DETAIL_INLINE double abs(double x) {
  return detail::elementary::canonical(detail::elementary::magnitude(x));
}

TALLY_DETAIL_INLINE double fma(double a, double b, double c) {
  return detail::elementary::canonical(detail::fused(a, b, c));
}

}  // namespace tally::math
