// Cuts a term into pieces that 32-bit atomics can add to the rows of a table.
#pragma once

#include <tally/detail/core/bits.hpp>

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
  static constexpr int capacity = 1 << 11;  // pieces are in [-2^20, 2^20)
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
  float result = 0;  // NOLINT(misc-const-correctness): the asm writes it
  asm("mul.rn.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
}

// piece[k] belongs in row `row + k * RowStep`.
template <int Count, int RowStep>
struct pieces {
  static constexpr int count = Count;
  static constexpr int row_step = RowStep;
  std::uint32_t row;
  std::uint32_t piece[Count];  // in two's complement
};

// The significand, shifted to its place among 16 binades, has 68 bits: pieces of 16, 16, 16 and 20.
// It takes no floating-point operation, which most GPUs run slowly on doubles.
TALLY_DETAIL_DEVICE pieces<4, 1> cut_into_pieces(double x) {
  const int signed_high = __double2hiint(x);
  const auto low = static_cast<std::uint32_t>(__double2loint(x));
  const std::uint32_t unsigned_high = static_cast<std::uint32_t>(signed_high) & 0x7FFFFFFFU;
  const std::uint32_t field = max(unsigned_high >> 20, 1U);
  const std::uint32_t high = unsigned_high - ((field - 1) << 20);  // leaves the implicit bit
  const std::uint32_t shift = field % 16;
  const auto sign = static_cast<std::uint32_t>((signed_high >> 31) | 1);
  return {field / 16,
          {sign * ((low << shift) & 0xFFFFU), sign * ((low << shift) >> 16),
           sign * (__funnelshift_l(low, high, shift) & 0xFFFFU), sign * (high >> (16 - shift))}};
}

// Pieces for the same rows, in half the instructions, and three of those on the FP64 units. Scaled
// to its row, a term is under 16 and a multiple of 2^-64. Added to `coarse` and rounded down, it
// leaves 37 bits of two's complement in the significand. Its other 32 bits are not negative, and
// `fine` takes them likewise.
TALLY_DETAIL_DEVICE pieces<4, 1> cut_by_fma(double x) {
  static_assert(table_format<double>::origin == -1075 && table_format<double>::spacing == 16);
  constexpr double coarse = 0x1.8p20;
  constexpr double fine = 0x1.8p-12;
  constexpr int row_field = 0x7F000000;
  const int row_bits = __double2hiint(x) & row_field;
  const double scale =
      __hiloint2double(row_bits ^ (row_field | 0x00200000), 0);  // 2^(1011 - 16 row)
  const double upper = __fma_rd(x, scale, coarse);
  const auto high = bit_cast<std::uint64_t>(upper);
  const auto low = static_cast<std::uint32_t>(
      __double2loint(__fma_rn(x, scale, __dsub_rn(coarse + fine, upper))));
  return {static_cast<std::uint32_t>(row_bits) >> 24,
          {low & 0xFFFFU, low >> 16, static_cast<std::uint32_t>(high) & 0xFFFFU,
           static_cast<std::uint32_t>(high >> 16)}};
}

// Scaled to the unit of its 8 binades, a float is an integer of 31 bits and a sign.
TALLY_DETAIL_DEVICE pieces<2, 2> cut_into_pieces(float x) {
  constexpr std::uint32_t row_field = 0x7C000000U;
  const std::uint32_t row_bits = __float_as_uint(x) & row_field;
  const float scale = __uint_as_float(row_bits ^ (row_field | 0x03000000U));  // 2^(127 - 8 row)
  const int units = __float2int_rz(multiply_without_flush(x, scale) * 0x1p23F);
  return {row_bits >> 26,
          {static_cast<std::uint32_t>(units & 0xFFFF), static_cast<std::uint32_t>(units >> 16)}};
}

// Whether the GPU that this is compiled for runs doubles at half the rate of floats.
#ifdef __CUDA_ARCH__
inline constexpr bool has_fast_doubles =
    __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000;
#else
inline constexpr bool has_fast_doubles = false;
#endif

// For a kernel that leaves the FP64 units idle.
TALLY_DETAIL_DEVICE pieces<4, 1> cut_quickly(double x) {
  return has_fast_doubles ? cut_by_fma(x) : cut_into_pieces(x);
}

TALLY_DETAIL_DEVICE pieces<2, 2> cut_quickly(float x) { return cut_into_pieces(x); }

}  // namespace tally::detail
