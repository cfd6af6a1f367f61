// Compiled with -ffast-math, which may change the last bits of a result but no others.
#include <gtest/gtest.h>

#include <bit>
#include <cstdint>
#include <vector>

#include "math/cases.hpp"
#include "math/functions.hpp"

namespace tally::test {
namespace {

// By its bits, since the compiler assumes that every number is finite.
bool is_normal(double x) {
  const std::uint64_t field = (std::bit_cast<std::uint64_t>(x) >> 52) & 0x7FF;
  return field != 0 && field != 0x7FF;
}

TEST(math_fast_math, keeps_normal_results_within_a_few_ulps) {
  for_each_function([](const char* name, auto f) {
    const arguments a = arguments_for(name);
    const std::vector<double> strict = scalar_results(name, a);
    for (std::size_t i = special_arguments().x.size(); i < a.x.size(); ++i) {
      if (!is_normal(a.x[i]) || !is_normal(strict[i])) continue;
      const auto bits = std::bit_cast<std::uint64_t>(f(a.x[i], a.y[i]));
      ASSERT_LE(bits - std::bit_cast<std::uint64_t>(strict[i]) + 3, 6U)
          << name << " of " << a.x[i] << ", " << a.y[i];
    }
  });
}

}  // namespace
}  // namespace tally::test
