// Rounds a sum of doubles to either type, once.
#pragma once

#include <tally/detail/exact/rounding.hpp>

namespace tally::detail::c_interface {

template <real Result>
Result round_as(const long_sum<double>& sum) {
  if (is_finite(sum)) {
    const leading_bits x = leading_bits_of(sum, {0, long_sum<double>::limb_count});
    if (x.magnitude != 0) return round_to_nearest<Result>(x);
  }
  // Zeros, infinities and the quiet NaN convert exactly, in any mode.
  return static_cast<Result>(value_of(sum));
}

}  // namespace tally::detail::c_interface
