// Changing a long accumulator that many threads share.
#pragma once

#include <tally/detail/core/kernel.cuh>
#include <tally/detail/exact/long_sum.hpp>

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

}  // namespace tally::detail
