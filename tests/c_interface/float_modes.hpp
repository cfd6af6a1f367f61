// Runs code in a floating-point mode that would spoil error-free arithmetic.
#pragma once

#include <gtest/gtest.h>

#include <cfenv>
#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace tally::test {

// The seed picks the rounding. The body must leave it as it was.
template <class Body>
void in_odd_float_mode(std::uint64_t seed, const Body& body) {
  constexpr int roundings[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  ASSERT_EQ(std::fesetround(roundings[seed % 3]), 0);
#ifdef __x86_64__
  constexpr unsigned flush_to_zero_and_denormals_are_zero = 0x8040;
  _mm_setcsr(_mm_getcsr() | flush_to_zero_and_denormals_are_zero);
#endif
  body();
  EXPECT_EQ(std::fegetround(), roundings[seed % 3]);
  ASSERT_EQ(std::fesetenv(FE_DFL_ENV), 0);
}

}  // namespace tally::test
