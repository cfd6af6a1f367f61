// Moves of any value between the lanes of a warp.
#pragma once

#include <tally/detail/core/kernel.cuh>

namespace tally::detail {

// A trivially copyable value as words. It has no constructor, so it can be __shared__.
template <class T>
struct words_of {
  static constexpr int count = (sizeof(T) + 3) / 4;
  std::uint32_t word[count];

  TALLY_DETAIL_DEVICE void store(const T& value) { memcpy(word, &value, sizeof(T)); }
  TALLY_DETAIL_DEVICE void load(T& value) const { memcpy(&value, word, sizeof(T)); }
};

// Every lane gets the join of the warp's values.
template <class T, class Join>
TALLY_DETAIL_DEVICE T join_over_warp(T value, const Join& join) {
  TALLY_DETAIL_UNROLL
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
    words_of<T> moving{};
    moving.store(value);
    for (std::uint32_t& word : moving.word) word = __shfl_xor_sync(all_lanes, word, distance);
    T other = value;
    moving.load(other);
    value = join(value, other);
  }
  return value;
}

// Neighbouring lanes that work together. A warp may hold several groups of one size, and then all
// of them make each call.
struct lane_group {
  unsigned mask;  // the lanes that the warp has
  int rank;
  int size;

  [[nodiscard]] TALLY_DETAIL_DEVICE bool leads() const { return rank == 0; }
  [[nodiscard]] TALLY_DETAIL_DEVICE bool any_in_warp(bool vote) const {
    return __any_sync(mask, vote ? 1 : 0) != 0;
  }

  // Calls `take(value, other)` up a tree, until the leader's value stands for the group's.
  template <class T, class Take>
  TALLY_DETAIL_DEVICE void gather(T& value, const Take& take) const {
    TALLY_DETAIL_ROLLED
    for (int distance = (1 << (32 - __clz(size - 1))) / 2; distance > 0; distance /= 2) {
      words_of<T> moving{};
      moving.store(value);
      for (std::uint32_t& word : moving.word) {
        word = __shfl_down_sync(mask, word, static_cast<unsigned>(distance));
      }
      T other = value;
      moving.load(other);
      if (rank < distance && rank + distance < size) take(value, other);
    }
  }
};

// In one of tally's own kernels. `size` is a power of two.
TALLY_DETAIL_DEVICE lane_group group_of(int size) {
  return {all_lanes, thread_in_block() & (size - 1), size};
}

TALLY_DETAIL_DEVICE lane_group whole_warp() { return group_of(warp_lanes); }

}  // namespace tally::detail
