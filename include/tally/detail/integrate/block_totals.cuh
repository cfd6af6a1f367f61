// One block's part of a pass's totals.
#pragma once

#include <tally/detail/core/block_shape.hpp>
#include <tally/detail/exact/pieces.cuh>
#include <tally/detail/integrate/sampling.hpp>

namespace tally::detail {

TALLY_DETAIL_DEVICE void add_to_word(std::uint64_t* word, std::uint64_t amount) {
  if (amount != 0) atomicAdd(reinterpret_cast<unsigned long long*>(word), amount);
}

TALLY_DETAIL_DEVICE void raise_word(std::uint64_t* word, std::uint64_t least) {
  if (least > *word) atomicMax(reinterpret_cast<unsigned long long*>(word), least);
}

// Each sum has a table like a digit_table's, whose speed does not depend on the range of the
// terms. A block takes too few pairs to overflow a word, so it is emptied only once.
template <int Values>
class block_totals {
  using format = table_format<double>;
  static constexpr int columns = table_columns_for(Values);
  static constexpr int rows = 2 * Values * format::rows;
  static_assert(most_turns_for(Values) * (block_threads / columns) <= format::capacity);

 public:
  struct storage {
    std::uint32_t word[rows * columns];
  };

  // The whole block constructs, and synchronizes before it adds.
  TALLY_DETAIL_DEVICE block_totals(storage& shared, std::uint64_t* totals)
      : shared_(&shared), totals_(totals) {
    for (unsigned k = threadIdx.x; k < rows * columns; k += block_threads) shared.word[k] = 0;
  }

  TALLY_DETAIL_DEVICE void add(const task& pass, std::uint64_t pair, const double (&first)[Values],
                               const double (&second)[Values]) {
    bool is_finite = true;
    TALLY_DETAIL_UNROLL
    for (int v = 0; v < Values; ++v) {
      const double sum = first[v] + second[v];
      const double difference = first[v] - second[v];
      add_pieces<0>(2 * v, sum);
      // It has no sign, as the compiler cannot know, and its lower pieces are zero.
      const std::uint32_t square = magnitude_word(short_square(difference, pass.square_scale[v]));
      add_pieces<2>(2 * v + 1, __hiloint2double(static_cast<int>(square), 0));
      largest_[v] = max(largest_[v], magnitude_word(difference));
      constexpr double greatest = 0x1.fffffffffffffp1023;
      is_finite = is_finite && fabs(sum) <= greatest && fabs(difference) <= greatest;
    }
    if (!is_finite) raise_word(totals_ + totals_layout::first_bad, ~pair);
  }

  // The whole block calls it, after a barrier.
  TALLY_DETAIL_DEVICE void publish() {
    TALLY_DETAIL_UNROLL
    for (int v = 0; v < Values; ++v) {
      std::uint32_t largest = largest_[v];
      for (int lanes = warp_lanes / 2; lanes > 0; lanes /= 2) {
        largest = max(largest, __shfl_xor_sync(all_lanes, largest, lanes));
      }
      if (threadIdx.x % warp_lanes == 0) raise_word(totals_ + totals_layout::largest(v), largest);
    }
    for (int row = static_cast<int>(threadIdx.x); row < rows; row += block_threads) {
      std::int64_t total = 0;
      for (int k = 0; k < columns; ++k) {
        total += static_cast<std::int32_t>(shared_->word[row * columns + (k + row) % columns]);
      }
      const int position = row % format::rows * format::spacing;
      std::uint64_t* const limb = totals_ + totals_layout{Values, 1}.limbs(row / format::rows) +
                                  totals_layout::first_table_limb + position / 32;
      add_to_word(limb, static_cast<std::uint32_t>(total << (position % 32)));
      add_to_word(limb + 1, static_cast<std::uint64_t>(total >> (32 - position % 32)));
    }
  }

 private:
  // What is not finite stays inside the table, and the host discards such totals.
  template <int First>
  TALLY_DETAIL_DEVICE void add_pieces(int sum, double x) const {
    const auto cut = cut_into_pieces(x);
    std::uint32_t* const first =
        shared_->word + (sum * format::rows + cut.row) * columns + threadIdx.x % columns;
    TALLY_DETAIL_UNROLL
    for (std::ptrdiff_t k = First; k < decltype(cut)::count; ++k)
      atomicAdd(&first[k * columns], cut.piece[k]);
  }

  storage* shared_;
  std::uint64_t* totals_;
  std::uint32_t largest_[Values] = {};
};

}  // namespace tally::detail
