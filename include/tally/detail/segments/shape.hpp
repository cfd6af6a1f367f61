// Where segments lie among their terms, and where their sums go. Both back ends read these.
#pragma once

#include <tally/detail/segments/arguments.hpp>

namespace tally::detail {

inline constexpr const char* segmented_sum_name = "tally::segmented_sum";

struct uniform_segments {
  index_t count;
  index_t length;
  index_t first;  // what the function calls segment 0
};

struct ragged_segments {
  index_array offsets;
  index_t terms;

  [[nodiscard]] TALLY_DETAIL_INLINE index_t count() const {
    return greater<index_t>(offsets.size - 1, 0);
  }

  [[nodiscard]] TALLY_DETAIL_INLINE range terms_of(index_t segment) const {
    return {offsets[segment], offsets[segment + 1]};
  }

  // The segment that an offset ends. That of the first is empty.
  [[nodiscard]] TALLY_DETAIL_INLINE range ending_at(index_t position) const {
    return {offsets[greater<index_t>(position - 1, 0)], offsets[position]};
  }

  [[nodiscard]] TALLY_DETAIL_INLINE bool ends_badly(range segment) const {
    return !offsets.is_below(segment.last, terms + 1) || segment.last < segment.first;
  }

  // For the first bad position.
  [[nodiscard]] TALLY_DETAIL_INLINE fault fault_at(index_t position) const {
    const int128 offset = offsets.true_value(position);
    if (offset < 0 || offset > terms) return {fault_kind::offset, position, offset, terms};
    return {fault_kind::falling_offset, position, offset, offsets[position - 1]};
  }
};

template <class Sum>
struct segment_output {
  Sum* sums;
  // Whether the old value is one more term, as in a scatter. An empty segment then keeps its bits.
  bool adds = false;
};

}  // namespace tally::detail
