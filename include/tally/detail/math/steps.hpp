// The small steps that every elementary function is made of.
//
// Three rules hold in this directory:
// - A product that feeds a sum is `fused` or `times`, which leaves a compiler nothing to fuse.
// - A branch holds only arithmetic, so that a vectorizer can take both sides and blend them.
// - Integers that stand beside doubles have 64 bits, and are never converted: AVX2 cannot.
#pragma once

#include <tally/detail/core/bits.hpp>

namespace tally::detail::elementary {

using word = std::uint64_t;
using format = ieee<double>;

// A GPU skips a path that no thread of a warp takes, so shortcuts pay there. A vector loop would
// compute both the shortcut and the full path. A shortcut never changes a bit.
#ifdef __CUDA_ARCH__
inline constexpr bool takes_shortcuts = true;
TALLY_DETAIL_INLINE double magnitude(double x) { return ::fabs(x); }
TALLY_DETAIL_INLINE float fused_floats(float a, float b, float c) { return __fmaf_rn(a, b, c); }
#else
inline constexpr bool takes_shortcuts = false;
TALLY_DETAIL_INLINE double magnitude(double x) { return __builtin_fabs(x); }
TALLY_DETAIL_INLINE float fused_floats(float a, float b, float c) {
  return __builtin_fmaf(a, b, c);
}
#endif

// A rounded value that later steps rely on. Fast-math would simplify (a + b) - a to b, and get
// whole results wrong, so there the value is hidden from the compiler, though that stops
// vectorizing.
#if (defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)) && !defined(__CUDA_ARCH__)
TALLY_DETAIL_INLINE double kept(double x) {
  const volatile double hidden = x;
  return hidden;
}
#ifdef __clang__
// Clang would also split an fma in two, for a CPU that lacks the instruction.
TALLY_DETAIL_INLINE double fused(double a, double b, double c) {
#pragma clang fp reassociate(off)
  return __builtin_fma(a, b, c);
}
#endif
#else
TALLY_DETAIL_INLINE double kept(double x) { return x; }
#endif

TALLY_DETAIL_INLINE word bits_of(double x) { return bit_cast<word>(x); }
TALLY_DETAIL_INLINE double from_bits(word bits) { return bit_cast<double>(bits); }

TALLY_DETAIL_INLINE double infinite() { return from_bits(format::infinity); }
TALLY_DETAIL_INLINE double not_a_number() { return from_bits(format::quiet_nan); }

// Processors differ in the sign and payload of the NaNs that they make and pass on.
template <real T>
TALLY_DETAIL_INLINE T canonical(T x) {
  constexpr auto quiet_nan = ieee<T>::quiet_nan;
  return x == x ? x : bit_cast<T>(quiet_nan);  // NOLINT(misc-redundant-expression)
}

// Negates `x` if the top bit of `sign` is set.
TALLY_DETAIL_INLINE double flip_sign(double x, word sign) {
  return from_bits(bits_of(x) ^ (sign & format::sign_bit));
}

// `condition ? a : b`, for where a compiler must not turn that into a branch and move code into it.
TALLY_DETAIL_INLINE double blend(bool condition, double a, double b) {
  if (takes_shortcuts) return condition ? a : b;
  const word mask = word{0} - static_cast<word>(condition);
  return from_bits((bits_of(a) & mask) | (bits_of(b) & ~mask));
}

// For an argument whose result will be discarded unless `needed`. A vector loop computes on it all
// the same, and a wild one would make subnormal numbers, each of which costs Intel's CPUs dearly.
TALLY_DETAIL_INLINE double tamed(double x, bool needed) {
  return takes_shortcuts ? x : blend(needed, x, 0);
}

// The rounded product, which no compiler can fuse with a later sum. An exact -0 becomes +0.
TALLY_DETAIL_INLINE double times(double a, double b) { return kept(fused(a, b, 0)); }

// x^2 for a polynomial's argument. The floor is too low to matter, and keeps x^2 and x^4 normal.
TALLY_DETAIL_INLINE double floored_square(double x) { return fused(x, x, 0x1p-200); }

// Below this, x is the nearest double to x + x^2.
inline constexpr double negligible = 0x1p-54;

// Adding this rounds a number below 2^51 to an integer, which the low bits of the sum then hold.
inline constexpr double integer_shift = 0x1.8p52;

// A number with more bits than a double: high + low.
struct pair {
  double high;
  double low;
};

TALLY_DETAIL_INLINE double rounded(pair x) { return x.high + x.low; }

// Exact if |a| >= |b|, or if `a` is a multiple of the last place of `b`.
TALLY_DETAIL_INLINE pair ordered_sum(double a, double b) {
  const double sum = kept(kept(a) + kept(b));
  return {sum, kept(kept(a - sum) + b)};
}

TALLY_DETAIL_INLINE pair full_product(double a, double b) {
  const double product = times(a, b);
  return {product, fused(a, b, -product)};
}

// a + b c, for |b c| below about |a|, or a = 0.
TALLY_DETAIL_INLINE pair plus_product(double a, double b, double c) {
  const double sum = fused(b, c, a);
  return {sum, fused(b, c, a - sum)};
}

// n / d, within little more than half an ulp. The low parts are smaller than the high ones.
TALLY_DETAIL_INLINE double quotient(pair n, pair d) {
  const double inverse = 1 / rounded(d);
  const double estimate = times(rounded(n), inverse);
  const double remainder = fused(-estimate, d.low, fused(-estimate, d.high, n.high) + n.low);
  return fused(remainder, inverse, estimate);
}

}  // namespace tally::detail::elementary
