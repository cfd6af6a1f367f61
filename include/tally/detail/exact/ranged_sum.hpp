// A long accumulator for a few terms. It clears and reads only the limbs that they reach.
#pragma once

#include <tally/detail/exact/rounding.hpp>

namespace tally::detail {

// It never carries, so it holds 2^30 terms. It has no constructor: call clear() first.
template <class Sum>
class ranged_sum {
 public:
  using layout = long_sum<Sum>;

  TALLY_DETAIL_INLINE void clear() {
    used_ = {0, 0};
    for (int k = layout::limb_count; k < layout::word_count; ++k) sum_.word[k] = 0;
    if constexpr (integer<Sum>) reach(0, layout::limb_count);  // their rounding reads every limb
  }

  TALLY_DETAIL_INLINE void raise(int counter) { sum_.raise(counter); }

  template <int Count>
  TALLY_DETAIL_INLINE void add_digits(const digits<Count>& cut) {
    reach(cut.first, cut.first + Count);
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < Count; ++k) sum_.word[cut.first + k] += cut.digit[k];
  }

  [[nodiscard]] TALLY_DETAIL_INLINE std::int64_t word(int k) const {
    return k >= layout::limb_count || (k >= used_.low && k < used_.high) ? sum_.word[k] : 0;
  }

  [[nodiscard]] TALLY_DETAIL_INLINE rounded<Sum> round() const { return round_sum(sum_, used_); }

 private:
  TALLY_DETAIL_INLINE void reach(int low, int high) {
    if (used_.low == used_.high) used_ = {low, low};
    TALLY_DETAIL_ROLLED
    while (used_.low > low) sum_.word[--used_.low] = 0;
    TALLY_DETAIL_ROLLED
    while (used_.high < high) sum_.word[used_.high++] = 0;
  }

  layout sum_;
  limb_range used_;
};

}  // namespace tally::detail
