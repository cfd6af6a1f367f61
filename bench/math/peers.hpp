// The system's functions and SLEEF's, applied to arrays. A function of one argument ignores y.
#pragma once

#include <cstddef>
#include <string>

// The functions that are timed, each with the suffix of SLEEF's most accurate version.
// clang-format off
#define TALLY_BENCH_MATH_FUNCTIONS(of_one, of_two)                               \
  of_one(exp, u10) of_one(expm1, u10) of_one(log, u10) of_one(log1p, u10)        \
  of_two(pow, u10) of_one(sin, u10) of_one(cos, u10) of_one(tan, u10)            \
  of_one(asin, u10) of_one(acos, u10) of_one(atan, u10) of_two(atan2, u10)       \
  of_one(sinh, u10) of_one(cosh, u10) of_one(tanh, u10) of_one(erf, u10)         \
  of_one(erfc, u15)
// clang-format on

namespace tally::bench {

// `n` is a multiple of 8.
using array_function = void (*)(const double* x, const double* y, double* results, std::size_t n);

array_function system_function(const std::string& name);

// With the widest vectors that the peers are compiled for. Null in a build without SLEEF.
array_function sleef_function(const std::string& name);

}  // namespace tally::bench
