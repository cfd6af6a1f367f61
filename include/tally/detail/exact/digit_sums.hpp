// Sums of integers without carries, which vectorize and stay in registers.
#pragma once

#include <tally/exact.hpp>

namespace tally::detail {

// The exact product.
template <integer T>
TALLY_DETAIL_INLINE auto widen(product<T> x) {
  using widest = std::conditional_t<std::is_signed_v<T>, int128, uint128>;
  using wide = std::conditional_t<sizeof(T) == 8, widest, sum_t<T>>;
  return static_cast<wide>(x.a) * static_cast<wide>(x.b);
}

// sum[k] adds the terms' k-th digits of 32 bits. It holds 2^31 terms.
template <class Term>
struct digit_sums {
  static constexpr int count = (sizeof(Term) + 3) / 4;
  std::int64_t sum[count] = {};

  TALLY_DETAIL_INLINE void add(Term term) {
    const auto value = widen(term);
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < count; ++k) {
      const auto rest = static_cast<std::int64_t>(value >> (k * digit_bits));
      sum[k] += k + 1 < count ? rest & digit_mask : rest;
    }
  }
};

}  // namespace tally::detail
