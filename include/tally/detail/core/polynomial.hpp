// Polynomials and square roots, with the same bits on host and device under any contraction.
#pragma once

#include <tally/detail/core/bits.hpp>

namespace tally::detail {

TALLY_DETAIL_INLINE double square_root(double x) {
#ifdef __CUDA_ARCH__
  return __dsqrt_rn(x);
#else
  return __builtin_sqrt(x);
#endif
}

// c0 + c1 x + c2 x^2 + ...
template <class... Rest>
TALLY_DETAIL_INLINE double polynomial([[maybe_unused]] double x, double c0, Rest... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return c0;
  } else {
    return fused(polynomial(x, rest...), x, c0);
  }
}

}  // namespace tally::detail
