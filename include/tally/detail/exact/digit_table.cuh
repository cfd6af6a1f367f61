// A block's partial sums in shared memory: a row for each few binades, a column for each lane.
//
// Shared memory has native atomics only for 32-bit integers. So a term is cut into short pieces,
// each added to its row with an atomic that nothing waits for. A lane keeps to its own bank, so
// the speed does not depend on the data, and warps share the table, so it leaves room for a full
// load of threads.
#pragma once

#include <tally/detail/exact/pieces.cuh>
#include <tally/detail/exact/shared_sum.cuh>

namespace tally::detail {

// One thread's handle on the table. Fewer than 32 columns save memory, and cost bank conflicts.
template <class Sum, real T, int Columns>
class digit_table {
  using format = table_format<T>;
  static constexpr int quads_in_row = Columns / 4;
  static constexpr int quads = format::rows * quads_in_row;
  // Row 0's position in the sum. Rows outside the sum's range stay zero.
  static constexpr int origin = format::origin - long_sum<Sum>::unit_exponent;

 public:
  struct storage {
    union {
      int4 quad[quads];
      std::uint32_t word[format::rows * Columns];
      std::int64_t row_total[format::rows];  // only inside finish()
    };
    long_sum<Sum> sum;
  };

  // The calls of add() that each thread may make between drains.
  static constexpr int capacity = format::capacity / (block_threads / Columns);

  // The limbs that the rows reach.
  static constexpr limb_range reach{
      origin / digit_bits, (origin + (format::rows - 1) * format::spacing) / digit_bits + 2};

  // The whole block constructs, and synchronizes before it adds.
  TALLY_DETAIL_DEVICE explicit digit_table(storage& shared) : shared_(&shared) {
    TALLY_DETAIL_UNROLL
    for (unsigned k = 0; k < quads; k += block_threads) {
      if (k + threadIdx.x < quads) shared.quad[k + threadIdx.x] = int4{};
    }
    clear_together(shared.sum);
  }

  [[nodiscard]] TALLY_DETAIL_DEVICE long_sum<Sum>& sum() const { return shared_->sum; }

  // An infinity or a NaN stays inside the table, and leaves a total that means nothing.
  TALLY_DETAIL_DEVICE void add(T x) const {
    const auto cut = cut_quickly(x);
    std::uint32_t* const first = word_in(*shared_, cut.row);
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < cut.count; ++k) atomicAdd(first + k * cut.row_step * Columns, cut.piece[k]);
  }

  // Adds a finite term with no need of drains, and so of barriers: it moves a word that is half
  // full to the long sum itself. It is out of line, to keep a rare path from swelling a loop.
  TALLY_DETAIL_DEVICE void add_checked(T x) const { add_checked_to(*shared_, x); }

  // Thread r moves row r into a 64-bit total. The whole block calls it.
  TALLY_DETAIL_DEVICE void drain() {
    __syncthreads();
    const int row = thread_in_block();
    if (row < format::rows) {
      TALLY_DETAIL_UNROLL
      for (int k = 0; k < quads_in_row; ++k) {
        // Each row starts at a different quad, and so in different banks.
        int4& quad = shared_->quad[row * quads_in_row + ((k + row) & (quads_in_row - 1))];
        row_total_ += std::int64_t{quad.x} + quad.y + quad.z + quad.w;
        quad = int4{};
      }
    }
    __syncthreads();
  }

  // Thread k adds the rows that reach limb k of the sum. The whole block calls it, once, last.
  // Each limb gains at most four digits, and a small part of one for each addition.
  TALLY_DETAIL_DEVICE void finish() {
    drain();
    const int thread = thread_in_block();
    if (thread < format::rows) shared_->row_total[thread] = row_total_;
    __syncthreads();
    if (thread >= long_sum<Sum>::limb_count) return;

    constexpr int rows_in_limb = digit_bits / format::spacing;
    constexpr int first_shift = origin & (format::spacing - 1);
    const int first_row = thread * rows_in_limb - (origin - first_shift) / format::spacing;
    std::int64_t limb = 0;
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < rows_in_limb; ++k) {
      const int shift = first_shift + k * format::spacing;
      limb += (total_of(first_row + k) << shift) & digit_mask;
      limb += total_of(first_row + k - rows_in_limb) >> (digit_bits - shift);
    }
    shared_->sum.word[thread] += limb;
  }

 private:
  TALLY_DETAIL_DEVICE static std::uint32_t* word_in(storage& shared, std::uint32_t row) {
    return shared.word + threadIdx.x % Columns + row * Columns;
  }

  [[nodiscard]] TALLY_DETAIL_DEVICE std::int64_t total_of(int row) const {
    return row >= 0 && row < format::rows ? shared_->row_total[row] : 0;
  }

  // Between a word's passing 2^30 and its being emptied, each thread adds one more piece at most.
  __device__ __attribute__((noinline)) static void add_checked_to(storage& shared, T x) {
    __builtin_assume(__isShared(&shared));
    constexpr std::uint32_t half_full = 1U << 30;
    const auto cut = cut_into_pieces(x);
    std::uint32_t* const first = word_in(shared, cut.row);
    std::uint32_t offset_words = 0;
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < cut.count; ++k) {
      offset_words |= atomicAdd(first + k * cut.row_step * Columns, cut.piece[k]) + half_full;
    }
    if (offset_words < 2 * half_full) return;
    TALLY_DETAIL_ROLLED
    for (int k = 0; k < cut.count * cut.row_step; k += cut.row_step) {
      const decoded word =
          decode(static_cast<std::int32_t>(atomicExch(first + std::ptrdiff_t{k} * Columns, 0U)));
      if (word.is_zero()) continue;
      const int position = origin + (static_cast<int>(cut.row) + k) * format::spacing;
      atomic_add(shared.sum, cut_into_digits(word.magnitude, position, word.negative));
    }
  }

  storage* shared_;
  std::int64_t row_total_ = 0;
};

}  // namespace tally::detail
