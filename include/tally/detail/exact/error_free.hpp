// Floating-point steps that lose nothing: each gives its rounding error too, or has none.
//
// No compiler flag changes the GPU's versions. The CPU's need IEEE arithmetic in the default mode,
// so only the compiled library calls them.
#pragma once

#include <tally/detail/exact/long_sum.hpp>

namespace tally::detail {

#ifdef __CUDA_ARCH__

TALLY_DETAIL_INLINE double rounded_sum(double a, double b) { return __dadd_rn(a, b); }
TALLY_DETAIL_INLINE double rounded_product(double a, double b) { return __dmul_rn(a, b); }

// --use_fast_math makes a cast flush subnormals.
TALLY_DETAIL_INLINE double widen(float x) {
  double result = 0;  // NOLINT(misc-const-correctness): the asm writes it
  asm("cvt.f64.f32 %0, %1;" : "=d"(result) : "f"(x));
  return result;
}

TALLY_DETAIL_INLINE float narrow(double x) {
  float result = 0;  // NOLINT(misc-const-correctness): the asm writes it
  asm("cvt.rn.f32.f64 %0, %1;" : "=f"(result) : "d"(x));
  return result;
}

#else

TALLY_DETAIL_INLINE double rounded_sum(double a, double b) { return a + b; }
TALLY_DETAIL_INLINE double rounded_product(double a, double b) { return a * b; }
TALLY_DETAIL_INLINE double widen(float x) { return x; }
TALLY_DETAIL_INLINE float narrow(double x) { return static_cast<float>(x); }

#endif

TALLY_DETAIL_INLINE double widen(double x) { return x; }

TALLY_DETAIL_INLINE int exponent_field(double x) {
  return static_cast<int>(bit_cast<std::uint64_t>(x) >> 52) & ieee<double>::special_field;
}

TALLY_DETAIL_INLINE bool is_finite(double x) {
  return exponent_field(x) != ieee<double>::special_field;
}

struct with_error {
  double value;
  double error;
};

// Knuth's TwoSum. If a term is not finite, or any step overflows, the error is not finite.
TALLY_DETAIL_INLINE with_error two_sum(double a, double b) {
  const double sum = rounded_sum(a, b);
  const double from_b = rounded_sum(sum, -a);
  const double from_a = rounded_sum(sum, -from_b);
  return {sum, rounded_sum(rounded_sum(a, -from_a), rounded_sum(b, -from_b))};
}

// The sum if that is exact, and otherwise its neighbour whose last bit is set. Rounding that again
// to fewer bits meets no false tie, and so gives what rounding once would.
TALLY_DETAIL_INLINE double odd_sum(double a, double b) {
  const with_error sum = two_sum(a, b);
  if (sum.error == 0) return sum.value;
  const bool rounded_away = (sum.error < 0) != (sum.value < 0);
  return bit_cast<double>((bit_cast<std::uint64_t>(sum.value) - (rounded_away ? 1 : 0)) | 1);
}

TALLY_DETAIL_INLINE double exact_product(float a, float b) {
  return rounded_product(widen(a), widen(b));
}

// Whether `a * b` is `value + error`, as it is unless it overflows or nearly underflows. Where
// there is no error to give, that is -0, the one term that changes no sum.
TALLY_DETAIL_INLINE bool split_product(double a, double b, double& value, double& error) {
  value = rounded_product(a, b);
  error = fused(a, b, -value);
  if (exponent_field(value) >= least_field_with_exact_error && is_finite(value)) return true;
  error = -0.0;
  // With a zero, an infinity or a NaN for a factor, the rounded product is the true one.
  return a == 0 || b == 0 || !is_finite(a) || !is_finite(b);
}

}  // namespace tally::detail
