// A block's partial sums in shared memory: a row for each few binades, a column for each lane.
//
// Shared memory has native atomics only for 32-bit integers. So a term is cut into short pieces,
// each added to its row with an atomic that nothing waits for. A lane keeps to its own bank, so
// the speed does not depend on the data, and warps share the table, so it leaves room for a full
// load of threads.
#pragma once

#include <tally/detail/core/kernel.cuh>
#include <tally/detail/exact/long_sum.hpp>

namespace tally::detail {

// Row r counts units of 2^(origin + spacing * r). A word takes `capacity` pieces before it could
// overflow, and a term puts at most one piece in any word.
template <real T>
struct table_format;

template <>
struct table_format<double> {
  static constexpr int origin = -1075;
  static constexpr int spacing = 16;
  static constexpr int rows = 128 + 3;
  static constexpr int capacity = 1 << 11;  // pieces are under 2^20
};

template <>
struct table_format<float> {
  static constexpr int origin = -150;
  static constexpr int spacing = 8;
  static constexpr int rows = 32 + 2;
  static constexpr int capacity = 1 << 15;  // pieces are under 2^16
};

// --use_fast_math makes `a * b` flush subnormals, and defines no macro to say so.
TALLY_DETAIL_DEVICE float multiply_without_flush(float a, float b) {
  float result = 0;
  asm("mul.rn.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
}

// One thread's handle on the table. Fewer than 32 columns save memory, and cost bank conflicts.
template <real T, int Columns>
class digit_table {
  using format = table_format<T>;
  static constexpr int quads_in_row = Columns / 4;
  static constexpr std::uint32_t row_bytes = Columns * sizeof(std::int32_t);

 public:
  union storage {
    int4 quad[format::rows * quads_in_row];
    std::int64_t row_total[format::rows];  // only inside add_to
  };

  // The additions that each thread may make between drains.
  static constexpr int capacity = format::capacity / (block_threads / Columns);

  // The whole block constructs, and synchronizes before it adds.
  TALLY_DETAIL_DEVICE explicit digit_table(storage& table)
      : table_(&table),
        column_(static_cast<std::uint32_t>(__cvta_generic_to_shared(&table)) +
                threadIdx.x % Columns * 4) {
    for (int k = thread_in_block(); k < format::rows * quads_in_row; k += block_threads) {
      table.quad[k] = int4{};
    }
  }

  // An infinity or a NaN stays inside the table, and leaves a total that means nothing.
  TALLY_DETAIL_DEVICE void add(T x) const { add_to_column(column_, x); }

  // For rare paths, which should not swell the loop around them.
  TALLY_DETAIL_DEVICE void add_out_of_line(T x) const { call_add_to_column(column_, x); }

  // Thread r moves row r into a 64-bit total. The whole block calls it.
  TALLY_DETAIL_DEVICE void drain() {
    __syncthreads();
    const int row = thread_in_block();
    if (row < format::rows) {
      TALLY_DETAIL_UNROLL
      for (int k = 0; k < quads_in_row; ++k) {
        // Each row starts at a different quad, and so in different banks.
        int4& quad = table_->quad[row * quads_in_row + ((k + row) & (quads_in_row - 1))];
        row_total_ += std::int64_t{quad.x} + quad.y + quad.z + quad.w;
        quad = int4{};
      }
    }
    __syncthreads();
  }

  // Thread k adds the rows that reach limb k. The whole block calls it, once, last.
  // Each limb gains at most four digits, and less than one more for each addition.
  template <class Sum>
  TALLY_DETAIL_DEVICE void add_to(long_sum<Sum>& sum) {
    drain();
    const int thread = thread_in_block();
    if (thread < format::rows) table_->row_total[thread] = row_total_;
    __syncthreads();
    if (thread >= long_sum<Sum>::limb_count) return;

    constexpr int rows_in_limb = digit_bits / format::spacing;
    constexpr int origin = format::origin - long_sum<Sum>::unit_exponent;
    constexpr int first_shift = origin & (format::spacing - 1);
    const int first_row = thread * rows_in_limb - (origin - first_shift) / format::spacing;
    std::int64_t limb = 0;
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < rows_in_limb; ++k) {
      const int shift = first_shift + k * format::spacing;
      limb += (total_of(first_row + k) << shift) & digit_mask;
      limb += total_of(first_row + k - rows_in_limb) >> (digit_bits - shift);
    }
    sum.word[thread] += limb;
  }

 private:
  [[nodiscard]] TALLY_DETAIL_DEVICE std::int64_t total_of(int row) const {
    return row >= 0 && row < format::rows ? table_->row_total[row] : 0;
  }

  template <int Row>
  TALLY_DETAIL_DEVICE static void add_piece(std::uint32_t address, std::uint32_t piece) {
    asm volatile("red.shared.add.u32 [%0+%1], %2;" ::"r"(address), "n"(Row * row_bytes), "r"(piece)
                 : "memory");
  }

  // The significand, shifted to its place among 16 binades, has 68 bits: pieces of 16, 16, 16 and
  // 20. It takes no floating-point operation, which most GPUs run slowly on doubles.
  TALLY_DETAIL_DEVICE static void add_to_column(std::uint32_t column, double x) {
    const int signed_high = __double2hiint(x);
    const auto low = static_cast<std::uint32_t>(__double2loint(x));
    const std::uint32_t unsigned_high = static_cast<std::uint32_t>(signed_high) & 0x7FFFFFFFU;
    const std::uint32_t field = max(unsigned_high >> 20, 1U);
    const std::uint32_t high = unsigned_high - ((field - 1) << 20);  // leaves the implicit bit
    const std::uint32_t shift = field % format::spacing;
    const auto sign = static_cast<std::uint32_t>((signed_high >> 31) | 1);
    const std::uint32_t address = column + (field - shift) * row_bytes / format::spacing;
    add_piece<0>(address, sign * ((low << shift) & 0xFFFFU));
    add_piece<1>(address, sign * ((low << shift) >> 16));
    add_piece<2>(address, sign * (__funnelshift_l(low, high, shift) & 0xFFFFU));
    add_piece<3>(address, sign * (high >> (16 - shift)));
  }

  // Scaled to the unit of its 8 binades, a float is an integer of 31 bits and a sign.
  TALLY_DETAIL_DEVICE static void add_to_column(std::uint32_t column, float x) {
    constexpr std::uint32_t row_field = 0x7C000000U;
    const std::uint32_t row_bits = __float_as_uint(x) & row_field;
    const float scale = __uint_as_float(row_bits ^ (row_field | 0x03000000U));  // 2^(127 - 8 row)
    const int units = __float2int_rz(multiply_without_flush(x, scale) * 0x1p23F);
    const std::uint32_t address = column + (row_bits >> 26) * row_bytes;
    add_piece<0>(address, static_cast<std::uint32_t>(units & 0xFFFF));
    add_piece<2>(address, static_cast<std::uint32_t>(units >> 16));
  }

  __device__ __attribute__((noinline)) static void call_add_to_column(std::uint32_t column, T x) {
    add_to_column(column, x);
  }

  storage* table_;
  std::uint32_t column_;
  std::int64_t row_total_ = 0;
};

}  // namespace tally::detail
