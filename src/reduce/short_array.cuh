// The sum of a short array, in which the meeting of the blocks is a good part of the time.
#pragma once

#include "reduce/array_source.cuh"

namespace tally::detail {

// It fits one launch, which so finds the scratch memory all zeros.
inline constexpr index_t longest_short_array = 1 << 24;

template <real T>
struct short_array_source : array_source<T> {
  // Nothing in this meeting could tell when the shared count of turns may be cleared.
  template <class Collector>
  TALLY_DETAIL_DEVICE void feed(const sum_recipe<T>& recipe, slice indices, block_share share,
                                Collector& collector) const {
    array_source<T>::feed(recipe, indices, {share.block, share.blocks}, collector);
  }
};

template <real T>
inline constexpr int least_resident<sum_recipe<T>, short_array_source<T>> =
    least_resident<sum_recipe<T>, array_source<T>>;

// Each word counts, in its lowest bits, the blocks that have added to it. The last block reads each
// until it is complete, so no fence or ticket comes between, which saves an H200 0.6 us. That block
// waits only for those that start before it, as in a single-pass scan.
template <real T, class Collector, class Scratch>
TALLY_DETAIL_DEVICE bool meet_other_blocks(const short_array_source<T>& /*source*/,
                                           Collector& collector, Scratch& scratch) {
  // A table gives a limb little over four digits, so all the blocks' make under 2^48.
  constexpr std::int64_t unit = 1 << 13;
  static_assert(max_blocks <= unit);
  constexpr limb_range reach = Collector::table::reach;

  const int k = thread_in_block();
  const bool owns_word =
      k < long_sum<T>::limb_count ? k >= reach.low && k < reach.high : k < long_sum<T>::word_count;
  long_sum<T>& held = collector.held();
  auto& copies = scratch.states.copy;
  const unsigned others = gridDim.x - 1;
  if (blockIdx.x != others) {
    if (owns_word) {
      atomic_add(copies[blockIdx.x % Collector::scratch::copies].word[k], held.word[k] * unit + 1);
    }
    return false;
  }
  if (owns_word) {
    std::int64_t total = 0;
    while ((total & (unit - 1)) != others) {
      total = 0;
      TALLY_DETAIL_UNROLL
      for (const long_sum<T>& copy : copies) total += read_published(copy.word[k]);
    }
    TALLY_DETAIL_UNROLL
    for (long_sum<T>& copy : copies) copy.word[k] = 0;
    held.word[k] += (total - others) / unit;
  }
  __syncthreads();
  return true;
}

// Calls `use` with the source that suits a plain sum of the array.
template <class T, class Use>
auto with_source_for_sum(span<const T> x, const Use& use) {
  if constexpr (real<T>) {
    if (x.size() <= longest_short_array) return use(short_array_source<T>{{x.data()}});
  }
  return use(array_source<T>{x.data()});
}

}  // namespace tally::detail
