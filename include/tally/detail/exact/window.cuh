// One thread's sum of doubles of similar size, held exactly in two registers.
#pragma once

#include <tally/detail/core/kernel.cuh>

namespace tally::detail {

// `high_` starts at 1.5 * 2^(u+52), so adding a term keeps its part in units of 2^u, and the rest,
// at most 2^(u-1), goes to `low_`. For 2^9 terms, terms under 2^(u+41) keep `high_` in its binade,
// and terms from 2^(u+7) up keep `low_` within 53 bits: a window of 34 binades.
class window {
 public:
  static constexpr int capacity = 1 << 9;

  [[nodiscard]] TALLY_DETAIL_DEVICE bool holds(double x) const { return key(x) - floor_ < span_; }

  TALLY_DETAIL_DEVICE void add_held(double x) {
    const double sum = __dadd_rn(high_, x);
    low_ = __dadd_rn(low_, __dsub_rn(x, __dsub_rn(sum, high_)));
    high_ = sum;
  }

  // Whether to move the window to `x`. It only rises, so wide data soon stops moving it.
  [[nodiscard]] TALLY_DETAIL_DEVICE bool should_move_to(double x) const {
    const std::uint32_t field = key(x) >> field_shift;
    return key(x) >= floor_ + span_ && field > binades_below &&
           field - binades_below + floor_to_bias < ieee<double>::special_field;
  }

  // The window must be empty.
  TALLY_DETAIL_DEVICE void move_to(double x) {
    floor_ = ((key(x) >> field_shift) - binades_below) << field_shift;
    span_ = binades << field_shift;
    high_ = bias();
    low_ = 0;
  }

  [[nodiscard]] TALLY_DETAIL_DEVICE bool empty() const { return span_ == 0; }

  // Empties the window into two additions to `table`.
  template <class Table>
  TALLY_DETAIL_DEVICE void spill(const Table& table) {
    table.add_checked(__dsub_rn(high_, bias()));
    table.add_checked(low_);
    floor_ = 0;
    span_ = 0;
  }

 private:
  static constexpr std::uint32_t binades = 34;
  static constexpr std::uint32_t binades_below = 27;  // the term that placed it; 6 more lie above
  static constexpr std::uint32_t floor_to_bias = 52 - 7;
  static constexpr int field_shift = 21;

  // Orders by magnitude: the upper word without its sign.
  TALLY_DETAIL_DEVICE static std::uint32_t key(double x) {
    return static_cast<std::uint32_t>(__double2hiint(x)) << 1;
  }

  [[nodiscard]] TALLY_DETAIL_DEVICE double bias() const {
    return __hiloint2double(static_cast<int>((floor_ >> 1) + (floor_to_bias << 20) + (1U << 19)),
                            0);
  }

  std::uint32_t floor_ = 0;
  std::uint32_t span_ = 0;
  double high_ = 0;
  double low_ = 0;
};

}  // namespace tally::detail
