// Clearing, changing and rounding a long accumulator that a block shares.
#pragma once

#include <tally/detail/core/lanes.cuh>
#include <tally/detail/exact/rounding.hpp>

namespace tally::detail {

template <class Sum>
TALLY_DETAIL_DEVICE void clear_together(long_sum<Sum>& sum) {
  static_assert(long_sum<Sum>::word_count <= block_threads);
  if (thread_in_block() < long_sum<Sum>::word_count) sum.word[threadIdx.x] = 0;
}

TALLY_DETAIL_DEVICE void atomic_add(std::int64_t& word, std::int64_t x) {
  atomicAdd(reinterpret_cast<unsigned long long*>(&word), static_cast<unsigned long long>(x));
}

template <class Sum, int Count>
TALLY_DETAIL_DEVICE void atomic_add(long_sum<Sum>& sum, const digits<Count>& cut) {
  TALLY_DETAIL_UNROLL
  for (int k = 0; k < Count; ++k) atomic_add(sum.word[cut.first + k], cut.digit[k]);
}

// The lanes find them together, to spare one thread a walk over 134 limbs.
template <class Sum>
TALLY_DETAIL_DEVICE limb_range used_limbs(const long_sum<Sum>& sum, const lane_group& warp) {
  constexpr int limb_count = long_sum<Sum>::limb_count;
  limb_range used{limb_count, 0};
  TALLY_DETAIL_ROLLED
  for (int first = 0; first < limb_count; first += warp.size) {
    const int limb = first + warp.rank;
    const auto lanes = static_cast<int>(
        __ballot_sync(warp.mask, limb < limb_count && sum.word[limb] != 0 ? 1 : 0));
    if (lanes != 0) used = {min(used.low, first + __ffs(lanes) - 1), first + 32 - __clz(lanes)};
  }
  return used;
}

// Only a sum of integers needs a record.
template <class Sum>
TALLY_DETAIL_DEVICE void store_or_report(const rounded<Sum>& total, Sum& result, fault* record) {
  if (!store_if_it_fits(total, result)) report(*record, {fault_kind::overflow});
}

}  // namespace tally::detail
