// Compiles the rules, and a loop over one of them for each vector unit.
#pragma once

#include <cmath>
#include <tally/detail/core/vector_loop.hpp>
#include <tally/math.hpp>

#include "formula/kernels.hpp"

#ifndef TALLY_FP_CONTRACT_OFF
#error "a formula's bits need the flags of tally::tally"
#endif

namespace tally::cli {

template <operation Op>
double rule(double a, double b = 0, double c = 0) = delete;

#define TALLY_FORMULA_DEFINE(name, operands, ...)                                           \
  template <>                                                                               \
  TALLY_DETAIL_LOOP_LAYER double rule<operation::name>(double a, [[maybe_unused]] double b, \
                                                       [[maybe_unused]] double c) {         \
    return __VA_ARGS__;                                                                     \
  }
TALLY_FORMULA_RULES(TALLY_FORMULA_DEFINE)
#undef TALLY_FORMULA_DEFINE

// Body::at(a, b, c, k, i) gives value i of the row. Unrolling suits a body of a few instructions:
// on an AMD EPYC with AVX2, it takes a sum of two rows from 0.21 to 0.12 ns a point.
template <class Body, bool Unrolled>
struct kernel_loop {
  using row = const double* __restrict;

  TALLY_DETAIL_LOOP_LAYER static void run(row a, row b, row c, row k, double* __restrict out,
                                          int count) {
    const int whole = count & -kernel_lanes;  // tells the compiler that nothing is left over
    if constexpr (Unrolled) {
#pragma GCC unroll 4
      for (int i = 0; i < whole; ++i) out[i] = Body::at(a, b, c, k, i);
    } else {
      for (int i = 0; i < whole; ++i) out[i] = Body::at(a, b, c, k, i);
    }
  }

  TALLY_DETAIL_VECTORIZE static void baseline(row a, row b, row c, row k, double* __restrict out,
                                              int count) {
    run(a, b, c, k, out, count);
  }

#ifdef __x86_64__
  TALLY_DETAIL_AVX2 TALLY_DETAIL_VECTORIZE static void avx2(row a, row b, row c, row k,
                                                            double* __restrict out, int count) {
    run(a, b, c, k, out, count);
  }

  TALLY_DETAIL_AVX512 TALLY_DETAIL_VECTORIZE static void avx512(row a, row b, row c, row k,
                                                                double* __restrict out, int count) {
    run(a, b, c, k, out, count);
  }

  static constexpr kernel_set kernels{baseline, avx2, avx512};
#else
  static constexpr kernel_set kernels{baseline, baseline, baseline};
#endif
};

}  // namespace tally::cli
