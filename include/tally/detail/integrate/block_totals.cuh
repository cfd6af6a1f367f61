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

  // Of the pair at this offset in the launch.
  TALLY_DETAIL_DEVICE void add(const task& pass, std::uint32_t offset,
                               const double (&first)[Values], const double (&second)[Values]) {
    bool is_finite = true;
    TALLY_DETAIL_UNROLL
    for (int v = 0; v < Values; ++v) {
      const double sum = first[v] + second[v];
      const double difference = first[v] - second[v];
      add_pieces<false>(2 * v, sum);
      add_pieces<true>(2 * v + 1, short_square(difference, pass.square_scale[v]));
      largest_[v] = max(largest_[v], magnitude_word(difference));
      const double infinity = __hiloint2double(infinite_word, 0);
      is_finite = is_finite && fabs(sum) < infinity && fabs(difference) < infinity;
    }
    if (!is_finite) first_bad_ = min(first_bad_, offset);
  }

  // The whole block calls it, after a barrier.
  TALLY_DETAIL_DEVICE void publish(std::uint64_t first_pair) {
    if (first_bad_ != none) {
      raise_word(totals_ + totals_layout::first_bad, ~(first_pair + first_bad_));
    }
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
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  // Philox keeps the integer units busy. A `Short` term has nothing in its two lowest pieces.
  // What is not finite stays inside the table, and the host discards such totals.
  template <bool Short>
  TALLY_DETAIL_DEVICE void add_pieces(int sum, double x) const {
    const auto cut = cut_by_fma(x);
    std::uint32_t* const word = shared_->word +
                                (sum * format::rows + static_cast<int>(cut.row)) * columns +
                                threadIdx.x % columns;
    TALLY_DETAIL_UNROLL
    for (std::ptrdiff_t k = Short ? 2 : 0; k < decltype(cut)::count; ++k)
      atomicAdd(word + k * columns, cut.piece[k]);
  }

  storage* shared_;
  std::uint64_t* totals_;
  std::uint32_t largest_[Values] = {};
  std::uint32_t first_bad_ = none;
};

}  // namespace tally::detail
