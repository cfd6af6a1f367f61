// Adds a block of any range to a table, each term at the place for its exponent.
#if defined(TALLY_EXACT_TABLE_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef TALLY_EXACT_TABLE_INL
#undef TALLY_EXACT_TABLE_INL
#else
#define TALLY_EXACT_TABLE_INL
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <cstring>
#include <utility>

#include "exact/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tally::detail::HWY_NAMESPACE {

// The greater or lesser of exponent fields in place, whose lower 32 bits are zero. AVX2 compares
// those halves in one instruction, and whole words in two.
using field_halves = hn::Repartition<half_word<double>, words>;

HWY_INLINE word_vector greater_field(word_vector a, word_vector b) {
  return hn::BitCast(words(),
                     hn::Max(hn::BitCast(field_halves(), a), hn::BitCast(field_halves(), b)));
}

HWY_INLINE word_vector lesser_field(word_vector a, word_vector b) {
  return hn::BitCast(words(),
                     hn::Min(hn::BitCast(field_halves(), a), hn::BitCast(field_halves(), b)));
}

// Adds each significand, shifted to its place among its bin's binades, to a 64-bit word, and passes
// the rare carry to the long sum. It uses integers alone, since arithmetic on subnormals is slow.
// Returns whether there was an infinity or a NaN.
template <real Sum>
static HWY_NOINLINE bool add_to_table(vector_sum_state<Sum>& state, const double* x, int count) {
  constexpr int batch = 8;
  exponent_table& table = state.table;
  if (!std::exchange(table.in_use, true))
    std::memset(table.significands, 0, sizeof table.significands);
  const word_vector field_one = hn::Set(words(), format::implicit_bit);
  const word_vector place_mask = hn::Set(words(), (1U << (exponent_table::shift - 52)) - 1);
  word_vector greatest = hn::Zero(words());
  for (const double* const end = x + count; x != end; x += step) {
    prefetch_step(x);
    HWY_ALIGN std::uint64_t significands[step];
    HWY_UNROLL(16)
    for (int k = 0; k < step; k += lanes) {
      const word_vector term = hn::BitCast(words(), load(x + k));
      const word_vector field = hn::And(term, hn::Set(words(), format::infinity));
      greatest = greater_field(greatest, field);
      // A subnormal has no implicit bit, and the unit of field one.
      const word_vector significand = hn::Or(hn::And(term, hn::Set(words(), format::fraction_mask)),
                                             lesser_field(field, field_one));
      const word_vector place =
          hn::And(hn::ShiftRight<52>(greater_field(field, field_one)), place_mask);
      hn::Store(hn::Shl(significand, place), words(), significands + k);
    }
    // Keeps the compiler from moving lanes out of registers one by one, which is slower.
    asm volatile("" : : "r"(significands) : "memory");
    HWY_UNROLL(4)
    for (int first = 0; first < step; first += batch) {
      // Where speculative store bypass is off, as in many virtual machines, a load waits for the
      // address of every earlier store. So a batch's addresses all come before its stores.
      std::uint64_t bins[batch];
      HWY_UNROLL(8)
      for (int k = 0; k < batch; ++k) {
        bins[k] = bit_cast<std::uint64_t>(x[first + k]) >> exponent_table::shift;
        asm volatile("" : "+r"(bins[k]));
      }
      HWY_UNROLL(8)
      for (int k = 0; k < batch; ++k) {
        std::uint64_t& word = table.significands[k % exponent_table::copies][bins[k]];
        if (HWY_UNLIKELY(__builtin_add_overflow(word, significands[first + k], &word))) {
          add_from_bin(state.sum, bins[k], 1, 64);
        }
      }
    }
  }
  return hn::GetLane(hn::MaxOfLanes(words(), greatest)) == format::infinity;
}

template <real Sum>
static bool add_to_table(vector_sum_state<Sum>& state, const float* x, int count) {
  HWY_ALIGN double widened[longest_block];
  for (int k = 0; k < count; k += lanes) hn::Store(load(x + k), doubles(), widened + k);
  return add_to_table(state, widened, count);
}

}  // namespace tally::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
