// Adds blocks of terms exactly, on every instruction set that Highway compiles for.
//
// A block is read twice. The first pass finds which bits its terms can occupy. If a few doubles
// span them, the second pass splits each term over those doubles, in registers. Otherwise it adds
// each term to a table, at the place for its exponent.
#include "exact/block_kernels.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exact/block_kernels.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
// foreach_target.h must come first.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tally::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using doubles = hn::CappedTag<double, 8>;
using words = hn::RebindToUnsigned<doubles>;
using double_vector = hn::Vec<doubles>;
using format = ieee<double>;

constexpr int lanes = static_cast<int>(hn::MaxLanes(doubles()));
// Independent sums that hide the latency of an addition. Three levels of four fit AVX2's registers.
constexpr int chains = 4;
constexpr int step = std::max(lanes * chains, exponent_table::copies);
constexpr int longest_block = 1024;

// Splitting keeps a level's running sum within one binade. A lane's terms, and a spare bit for
// their rounding, come out of the 51 bits under its bias.
constexpr int headroom = std::bit_width(unsigned{longest_block / (lanes * chains)});
constexpr int level_bits = 51 - headroom;
// Past this the table is faster, as measured on Zen 3 and Sapphire Rapids.
constexpr int most_levels = 5;

HWY_INLINE double_vector load(const double* x) { return hn::LoadU(doubles(), x); }

HWY_INLINE double_vector load(const float* x) {
  return hn::PromoteTo(doubles(), hn::LoadU(hn::Rebind<float, doubles>(), x));
}

// Asks for the next block's share of one step. Prefetching past an array's end is harmless.
template <real T>
HWY_INLINE void prefetch_step(const T* x) {
  constexpr std::size_t cache_line = 64;
  const auto next = reinterpret_cast<std::uintptr_t>(x) + (longest_block * sizeof(T));
  for (std::size_t offset = 0; offset < step * sizeof(T); offset += cache_line) {
    hwy::Prefetch(reinterpret_cast<const char*>(next + offset));  // NOLINT(performance-no-int-to-ptr)
  }
}

// Bounds on the exponent fields of a block's nonzero terms.
struct field_range {
  int least;
  int greatest;
  bool all_zero;
};

// Takes a term's magnitude, less one for the minimum, so that zero wraps and does not count.
// The upper 32 bits hold the exponent, and every instruction set can compare those.
template <real T>
HWY_INLINE field_range scan(const T* x, int count) {
  using bits = typename ieee<T>::bits;
  const hn::CappedTag<T, step / 2> terms;
  const hn::RebindToUnsigned<decltype(terms)> whole;
  using half = std::conditional_t<HWY_TARGET == HWY_SCALAR, bits, std::uint32_t>;
  const hn::Repartition<half, decltype(terms)> halves;
  constexpr int width = static_cast<int>(hn::MaxLanes(terms));

  const auto magnitude_mask = hn::Set(whole, ~ieee<T>::sign_bit);
  const auto one = hn::Set(whole, 1);
  auto least = hn::Set(halves, ~half{0});
  auto greatest = hn::Zero(halves);
  for (int k = 0; k < count; k += 2 * width) {
    const auto a = hn::And(hn::BitCast(whole, hn::LoadU(terms, x + k)), magnitude_mask);
    const auto b = hn::And(hn::BitCast(whole, hn::LoadU(terms, x + k + width)), magnitude_mask);
    greatest = hn::Max(greatest, hn::Max(hn::BitCast(halves, a), hn::BitCast(halves, b)));
    least = hn::Min(least, hn::Min(hn::BitCast(halves, hn::Sub(a, one)),
                                   hn::BitCast(halves, hn::Sub(b, one))));
  }
  const bits top = hn::GetLane(hn::MaxOfLanes(whole, hn::BitCast(whole, greatest)));
  const bits bottom = hn::GetLane(hn::MinOfLanes(whole, hn::BitCast(whole, least)));
  return {static_cast<int>(bottom >> ieee<T>::fraction_bits),
          static_cast<int>(top >> ieee<T>::fraction_bits), top == 0};
}

// a - b on the multiply-add pipes, which on AMD's cores run beside the adders.
HWY_INLINE double_vector subtract_by_fma(double_vector a, double_vector b) {
#if HWY_NATIVE_FMA
  return hn::NegMulAdd(b, hn::Set(doubles(), 1), a);
#else
  return hn::Sub(a, b);
#endif
}

// Level k starts at 1.5 * 2^52 units of 2^(unit + k * level_bits), so adding a term to it rounds
// the term to that unit. What the rounding left is exact, and goes down a level. Nothing is left at
// level 0, because every term is a multiple of 2^unit.
template <int Levels, real T, real Sum>
HWY_NOINLINE void add_by_splitting(long_sum<Sum>& sum, const T* x, int count, int unit) {
  const auto bias = [&](int level) {
    const auto field = static_cast<std::uint64_t>(unit + (level * level_bits) + 52 + format::bias);
    return hn::Set(words(), (field << 52) | (format::implicit_bit >> 1));
  };
  double_vector running[Levels][chains];
  for (int level = 0; level < Levels; ++level) {
    for (double_vector& chain : running[level]) chain = hn::BitCast(doubles(), bias(level));
  }
  for (int k = 0; k < count; k += lanes * chains) {
    prefetch_step(x + k);
    HWY_UNROLL(4)
    for (int chain = 0; chain < chains; ++chain) {
      double_vector rest = load(x + k + (chain * lanes));
      HWY_UNROLL(4)
      for (int level = Levels - 1; level > 0; --level) {
        const double_vector before = running[level][chain];
        running[level][chain] = hn::Add(before, rest);
        rest = subtract_by_fma(rest, subtract_by_fma(running[level][chain], before));
      }
      running[0][chain] = hn::Add(running[0][chain], rest);
    }
  }
  HWY_UNROLL(5)
  for (int level = 0; level < Levels; ++level) {
    // Within a binade, the difference of two doubles' bits counts the units between them.
    auto units = hn::Zero(words());
    HWY_UNROLL(4)
    for (const double_vector& chain : running[level]) {
      units = hn::Add(units, hn::Sub(hn::BitCast(words(), chain), bias(level)));
    }
    sum.add_partial(static_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(words(), units))),
                    unit + (level * level_bits));
  }
}

template <real Sum>
HWY_NOINLINE void add_by_table(long_sum<Sum>& sum, exponent_table& table, const double* x,
                               int count) {
  reserve_table(sum, table, count);
  constexpr std::uint64_t bin_field = std::uint64_t{exponent_table::bins - 1} << 56;
  const auto bin_mask = hn::Set(words(), bin_field);
  const auto largest_scale = hn::Set(words(), bin_field | (std::uint64_t{14} << 52));
  const auto cut = hn::Set(doubles(), 1.5 * (std::int64_t{1} << (52 + table_scale::cut_exponent)));
  const hn::CappedTag<double, 2> pair;

  for (int k = 0; k < count; k += step) {
    prefetch_step(x + k);
    HWY_ALIGN double parts[step][2];
    HWY_UNROLL(4)
    for (int j = 0; j < step; j += lanes) {
      const double_vector term = load(x + k + j);
      // 2^(1023 - 16 bin), which is a normal number for every bin.
      const auto scale = hn::Xor(hn::And(hn::BitCast(words(), term), bin_mask), largest_scale);
      const double_vector scaled = hn::Mul(term, hn::BitCast(doubles(), scale));
      const double_vector high = hn::Sub(hn::Add(scaled, cut), cut);
      hn::StoreInterleaved2(high, hn::Sub(scaled, high), doubles(), parts[j]);
    }
    HWY_UNROLL(32)
    for (int j = 0; j < step; ++j) {
      const std::uint64_t bin = (bit_cast<std::uint64_t>(x[k + j]) & bin_field) >> 56;
      double* entry = table.part[bin][j % exponent_table::copies];
      for (std::size_t half = 0; half < 2; half += hn::Lanes(pair)) {
        hn::Store(hn::Add(hn::Load(pair, entry + half), hn::Load(pair, parts[j] + half)), pair,
                  entry + half);
      }
    }
  }
}

template <real Sum>
void add_by_table(long_sum<Sum>& sum, exponent_table& table, const float* x, int count) {
  HWY_ALIGN double widened[longest_block];
  for (int k = 0; k < count; k += lanes) hn::Store(load(x + k), doubles(), widened + k);
  add_by_table(sum, table, widened, count);
}

template <real T, real Sum>
void note_zeros(long_sum<Sum>& sum, const T* x, int count) {
  auto signs = ieee<T>::sign_bit;
  for (int k = 0; k < count; ++k) signs &= bit_cast<typename ieee<T>::bits>(x[k]);
  sum.note_term(signs != 0);
}

// With an infinity or a NaN in the sum, its finite terms no longer matter.
template <real T, real Sum>
void note_specials(long_sum<Sum>& sum, const T* x, int count) {
  for (int k = 0; k < count; ++k) {
    const decoded term = decode(x[k]);
    if (term.special) sum.note_special(term);
  }
}

template <int Levels = 1, real T, real Sum>
HWY_INLINE void add_with_levels(int levels, long_sum<Sum>& sum, const T* x, int count, int unit) {
  if (levels == Levels) {
    add_by_splitting<Levels>(sum, x, count, unit);
  } else if constexpr (Levels < most_levels) {
    add_with_levels<Levels + 1>(levels, sum, x, count, unit);
  }
}

// `count` is a multiple of `step`, and no term has more than `precision` significant bits.
template <real T, real Sum>
void add_block(long_sum<Sum>& sum, exponent_table& table, const T* x, int count,
               int precision = ieee<T>::precision) {
  const field_range fields = scan(x, count);
  if (fields.all_zero) return note_zeros(sum, x, count);
  if (fields.greatest == ieee<T>::special_field) return note_specials(sum, x, count);
  sum.note_term(false);

  // Every term is a multiple of 2^unit, and under 2^limit.
  const int unit = std::max(fields.least, 1) - ieee<T>::bias + 1 - precision;
  const int limit = fields.greatest - ieee<T>::bias + 1;
  const int levels = (limit - unit + level_bits - 1) / level_bits;
  const bool top_bias_is_finite = unit + ((levels - 1) * level_bits) + 52 <= format::bias;
  if (levels <= most_levels && top_bias_is_finite) {
    add_with_levels(levels, sum, x, count, unit);
  } else {
    add_by_table(sum, table, x, count);
  }
}

// A product of floats is exact as a double.
void add_product_block(long_sum<float>& sum, exponent_table& table, const float* a, const float* b,
                       int count) {
  HWY_ALIGN double products[longest_block];
  for (int k = 0; k < count; k += step) {
    prefetch_step(a + k);
    prefetch_step(b + k);
    for (int j = k; j < k + step; j += lanes) {
      hn::Store(hn::Mul(load(a + j), load(b + j)), doubles(), products + j);
    }
  }
  add_block(sum, table, products, count, 2 * ieee<float>::precision);
}

// A product of doubles is its rounded value plus its error, which a fused multiply-add gives,
// unless either is out of range.
void add_product_block(long_sum<double>& sum, [[maybe_unused]] exponent_table& table,
                       const double* a, const double* b, int count) {
#if HWY_NATIVE_FMA
  HWY_ALIGN double values[longest_block];
  HWY_ALIGN double errors[longest_block];
  const auto least = hn::Set(
      doubles(), bit_cast<double>(std::uint64_t{least_field_with_exact_error} << 52));
  const auto zero = hn::Zero(doubles());
  const auto nothing = hn::Set(doubles(), -0.0);  // the one term that changes no sum
  for (int k = 0; k < count; k += lanes) {
    if (k % step == 0) {
      prefetch_step(a + k);
      prefetch_step(b + k);
    }
    const double_vector x = load(a + k);
    const double_vector y = load(b + k);
    const double_vector value = hn::Mul(x, y);
    const auto in_range = hn::And(hn::Ge(hn::Abs(value), least), hn::IsFinite(value));
    // With a zero for a factor the rounded product is the true one, be it a zero or NaN.
    const auto handled = hn::Or(in_range, hn::Or(hn::Eq(x, zero), hn::Eq(y, zero)));
    hn::Store(hn::IfThenElse(handled, value, nothing), doubles(), values + k);
    hn::Store(hn::IfThenElse(in_range, hn::MulSub(x, y, value), nothing), doubles(), errors + k);
    if (HWY_UNLIKELY(!hn::AllTrue(doubles(), handled))) {
      for (int j = k; j < k + lanes; ++j) {
        values[j] = errors[j] = -0.0;
        sum.add_product(a[j], b[j]);
      }
    }
  }
  add_block(sum, table, values, count);
  add_block(sum, table, errors, count);
#else
  for (int k = 0; k < count; ++k) sum.add_product(a[k], b[k]);
#endif
}

// Calls `block(first, length)` for whole steps, and `single(k)` for what is left.
template <class Block, class Single>
HWY_INLINE void in_blocks(index_t count, const Block& block, const Single& single) {
  const index_t whole = count - (count % step);
  for (index_t k = 0; k < whole; k += longest_block) {
    block(k, static_cast<int>(std::min<index_t>(longest_block, whole - k)));
  }
  for (index_t k = whole; k < count; ++k) single(k);
}

template <real T>
void add_terms(long_sum<T>& sum, exponent_table& table, const T* x, index_t count) {
  in_blocks(
      count, [&](index_t first, int length) { add_block(sum, table, x + first, length); },
      [&](index_t k) { sum.add(x[k]); });
}

template <real T>
void add_products(long_sum<T>& sum, exponent_table& table, const T* a, const T* b, index_t count) {
  in_blocks(
      count,
      [&](index_t first, int length) {
        add_product_block(sum, table, a + first, b + first, length);
      },
      [&](index_t k) { sum.add_product(a[k], b[k]); });
}

// Highway dispatches on plain names, not on templates.
[[maybe_unused]] constexpr auto& add_floats = add_terms<float>;
[[maybe_unused]] constexpr auto& add_doubles = add_terms<double>;
[[maybe_unused]] constexpr auto& add_float_products = add_products<float>;
[[maybe_unused]] constexpr auto& add_double_products = add_products<double>;

}  // namespace
}  // namespace tally::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tally::detail {

HWY_EXPORT(add_floats);
HWY_EXPORT(add_doubles);
HWY_EXPORT(add_float_products);
HWY_EXPORT(add_double_products);

template <real T>
void block_kernels<T>::add(long_sum<T>& sum, exponent_table& table, const T* terms, index_t count) {
  if constexpr (std::is_same_v<T, float>) {
    HWY_DYNAMIC_DISPATCH(add_floats)(sum, table, terms, count);
  } else {
    HWY_DYNAMIC_DISPATCH(add_doubles)(sum, table, terms, count);
  }
}

template <real T>
void block_kernels<T>::add_products(long_sum<T>& sum, exponent_table& table, const T* a, const T* b,
                                    index_t count) {
  if constexpr (std::is_same_v<T, float>) {
    HWY_DYNAMIC_DISPATCH(add_float_products)(sum, table, a, b, count);
  } else {
    HWY_DYNAMIC_DISPATCH(add_double_products)(sum, table, a, b, count);
  }
}

template struct block_kernels<float>;
template struct block_kernels<double>;

}  // namespace tally::detail
#endif
