// Compiled as under tally::no_fp_flags, with a compiler that fuses whatever it can.
#include <gtest/gtest.h>

#include <vector>

#include "math/cases.hpp"
#include "math/functions.hpp"

#ifdef __x86_64__
#define TALLY_TEST_WITH_FMA __attribute__((target("fma")))
#define TALLY_TEST_HAS_FMA __builtin_cpu_supports("fma")
#else
#define TALLY_TEST_WITH_FMA
#define TALLY_TEST_HAS_FMA true
#endif

namespace tally::test {
namespace {

TALLY_TEST_WITH_FMA __attribute__((noinline)) double product_less_one(double a, double b) {
  return a * b - 1;
}

template <class F>
TALLY_TEST_WITH_FMA double contracted(double x, double y) {
  return F{}(x, y);
}

TEST(math_bits, survive_contraction) {
  if (!TALLY_TEST_HAS_FMA) GTEST_SKIP() << "this CPU has no FMA";
  const volatile double small = 0x1p-30;
  if (product_less_one(1 + small, 1 - small) == 0) GTEST_SKIP() << "this build does not contract";
  for_each_function([]<class F>(const char* name, F /*f*/) {
    const arguments a = arguments_for(name);
    std::vector<double> results(a.x.size());
    for (std::size_t i = 0; i < a.x.size(); ++i) results[i] = contracted<F>(a.x[i], a.y[i]);
    EXPECT_TRUE(has_scalar_bits(results, name, a));
  });
}

}  // namespace
}  // namespace tally::test
