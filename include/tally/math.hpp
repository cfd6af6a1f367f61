// Elementary functions with the same bits in scalar, vector and GPU code, on every machine.
//
// - Each error bound holds for every argument: subnormal ones, and angles such as 1e300.
// - Zeros, infinities and arguments outside a domain give what C's Annex F says. Every NaN that is
//   returned is the positive quiet NaN with no payload.
// - Nothing throws. Do not look to errno or the floating-point flags for errors.
// - They are inline, so a lambda that calls them still vectorizes.
// - Each also takes floats and integers. If all arguments are floats, the result is the double one
//   rounded to float. Otherwise they are converted to double.
//
// The bits and bounds need rounding to nearest, and no fast-math in host code. See docs/math.md.
#pragma once

#include <tally/detail/core/bits.hpp>

namespace tally::math {

/// Within 1 ulp.
TALLY_DETAIL_INLINE double exp(double x);
TALLY_DETAIL_INLINE double log(double x);
TALLY_DETAIL_INLINE double pow(double x, double y);
TALLY_DETAIL_INLINE double sin(double x);
TALLY_DETAIL_INLINE double cos(double x);

/// exp(x) - 1 and log(1 + x), within 2 ulp even near 0.
TALLY_DETAIL_INLINE double expm1(double x);
TALLY_DETAIL_INLINE double log1p(double x);

/// Within 2 ulp. atan2 is the angle of the point (x, y), in [-pi, pi].
TALLY_DETAIL_INLINE double tan(double x);
TALLY_DETAIL_INLINE double asin(double x);
TALLY_DETAIL_INLINE double acos(double x);
TALLY_DETAIL_INLINE double atan(double x);
TALLY_DETAIL_INLINE double atan2(double y, double x);
TALLY_DETAIL_INLINE double sinh(double x);
TALLY_DETAIL_INLINE double cosh(double x);
TALLY_DETAIL_INLINE double tanh(double x);

/// The error function and 1 - erf(x), within 2 ulp even far into the tail.
TALLY_DETAIL_INLINE double erf(double x);
TALLY_DETAIL_INLINE double erfc(double x);

/// Correctly rounded, for floats too. fma is a * b + c.
TALLY_DETAIL_INLINE double sqrt(double x);
TALLY_DETAIL_INLINE double fma(double a, double b, double c);

/// An integer keeps its type, so the least value of a signed type stays as it is.
TALLY_DETAIL_INLINE double abs(double x);

}  // namespace tally::math

#include <tally/detail/math/basic.hpp>
#include <tally/detail/math/erf.hpp>
#include <tally/detail/math/exp.hpp>
#include <tally/detail/math/hyperbolic.hpp>
#include <tally/detail/math/inverse_trigonometric.hpp>
#include <tally/detail/math/log.hpp>
#include <tally/detail/math/other_types.hpp>
#include <tally/detail/math/pow.hpp>
#include <tally/detail/math/trigonometric.hpp>
