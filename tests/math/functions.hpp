// The functions under test, behind one signature.
#pragma once

#include <tally/math.hpp>

// Each with its bound in ulps.
// clang-format off
#define TALLY_TEST_MATH_FUNCTIONS(of_one, of_two)                                \
  of_one(exp, 1) of_one(expm1, 2) of_one(log, 1) of_one(log1p, 2) of_two(pow, 1) \
  of_one(sin, 1) of_one(cos, 1) of_one(tan, 2)                                   \
  of_one(asin, 2) of_one(acos, 2) of_one(atan, 2) of_two(atan2, 2)               \
  of_one(sinh, 2) of_one(cosh, 2) of_one(tanh, 2)                                \
  of_one(erf, 2) of_one(erfc, 2) of_one(sqrt, 0.5)
// clang-format on

namespace tally::test {

#define TALLY_TEST_OF_ONE(name, bound)                                                            \
  struct name##_function {                                                                        \
    TALLY_DETAIL_INLINE double operator()(double x, double /*y*/) const { return math::name(x); } \
  };
#define TALLY_TEST_OF_TWO(name, bound)                                                           \
  struct name##_function {                                                                       \
    TALLY_DETAIL_INLINE double operator()(double x, double y) const { return math::name(x, y); } \
  };
TALLY_TEST_MATH_FUNCTIONS(TALLY_TEST_OF_ONE, TALLY_TEST_OF_TWO)
#undef TALLY_TEST_OF_ONE
#undef TALLY_TEST_OF_TWO

// Calls `visit(name, function)` for each.
template <class Visit>
void for_each_function(const Visit& visit) {
#define TALLY_TEST_VISIT(name, bound) visit(#name, name##_function{});
  TALLY_TEST_MATH_FUNCTIONS(TALLY_TEST_VISIT, TALLY_TEST_VISIT)
#undef TALLY_TEST_VISIT
}

}  // namespace tally::test
