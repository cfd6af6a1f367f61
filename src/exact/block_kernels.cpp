// Chooses how to add each block of terms exactly, on every instruction set that Highway has.
//
// A block is added as suited the one before: each term is split over a few doubles in registers,
// or, for wide data, added to a table at the place for its exponent. The same pass finds the
// block's range of exponents. If that shows that the split lost bits, the block is added again.
// A block that is wide only for a few outliers is split without them, and they go to the table.
#include "exact/block_kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exact/block_kernels.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "exact/split-inl.hpp"
#include "exact/table-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tally::detail::HWY_NAMESPACE {
namespace {

// A split without outliers has a window of about 75 binades of doubles, and keeps up with memory.
constexpr int sieve_levels = 3;

// Consecutive values of a smooth function mostly share a sign and a binade, and then their bits add
// as integers. Returns false, having added nothing, if these do not; mostly after one step.
template <real T, real Sum>
HWY_NOINLINE bool add_if_one_binade(long_sum<Sum>& sum, const T* x, int count) {
  const word_vector first = hn::BitCast(words(), hn::Set(doubles(), static_cast<double>(x[0])));
  word_vector differences = hn::Zero(words());
  word_vector total = hn::Zero(words());
  const auto add_step = [&](const T* terms) HWY_ATTR {
    HWY_UNROLL(16)
    for (int k = 0; k < step; k += lanes) {
      const word_vector term = hn::BitCast(words(), load(terms + k));
      differences = hn::Or(differences, hn::Xor(term, first));
      total = hn::Add(total, term);
    }
  };
  const auto differ = [&]() HWY_ATTR {
    return !hn::AllTrue(words(), hn::Eq(hn::ShiftRight<52>(differences), hn::Zero(words())));
  };
  add_step(x);
  decoded partial = decode(static_cast<double>(x[0]));
  if (differ() || partial.special || partial.magnitude == 0) return false;
  for (int k = step; k < count; k += step) {
    prefetch_step(x + k);
    add_step(x + k);
  }
  if (differ()) return false;
  // Each term's bits exceed its significand by as much as the first's do.
  const std::uint64_t excess = hn::GetLane(first) - partial.magnitude;
  partial.magnitude = wrapping_sum(total) - (excess * static_cast<unsigned>(count));
  sum.add_partial(partial);
  sum.note_term(false);
  return true;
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

// The median of the first three terms that are not zero, which is an outlier only if two are.
template <real T>
double typical_magnitude(const T* x, int count) {
  T first[3] = {};
  int found = 0;
  for (int k = 0; k < count && found < 3; ++k) {
    if (x[k] != 0) first[found++] = std::abs(x[k]);
  }
  const auto [low, high] = std::minmax(first[0], first[1]);
  return static_cast<double>(std::clamp(first[2], low, high));
}

// Splits the terms near a typical one, and adds the rest to the table. Returns false, having added
// nothing, if over half of the steps have such outliers. With none, `next` becomes this split.
template <real T, real Sum>
HWY_NOINLINE bool add_if_few_outliers(vector_sum_state<Sum>& state, block_plan& next, const T* x,
                                      int count, int precision) {
  const double typical = typical_magnitude(x, count);
  if (!std::isnormal(typical)) return false;
  constexpr int width = (sieve_levels * level_bits) - room;
  const int unit = std::ilogb(typical) + 1 - ((width + precision) / 2);
  const block_plan plan = plan_for({unit, unit + width});
  if (plan.levels != sieve_levels) return false;
  // No term exceeds a product of two Sums, which keeps the levels within the long sum.
  if (plan.unit > 2 * ieee<Sum>::bias) __builtin_unreachable();
  const sieve window(std::ldexp(1.0, plan.unit + precision - 1),
                     std::ldexp(1.0, plan.unit + (plan.levels * level_bits)));

  std::int64_t totals[sieve_levels];
  std::uint64_t marks = split<sieve_levels>(x, count, plan.unit, totals, window);
  if (2 * std::popcount(marks) > count / step) return false;
  state.sum.note_term(false);
  add_levels(state.sum, plan, totals);

  if (marks == 0) next = plan;
  bool special = false;
  for (; marks != 0; marks &= marks - 1) {
    const T* const terms = x + count - (step * (std::countr_zero(marks) + 1));
    HWY_ALIGN double outliers[step];
    for (int k = 0; k < step; k += lanes) {
      hn::Store(window.outliers(load(terms + k)), doubles(), outliers + k);
    }
    if (add_to_table(state, outliers, step)) special = true;
  }
  if (special) note_specials(state.sum, x, count);
  return true;
}

// `count` is a multiple of `step`, and no term has more than `precision` significant bits.
template <real T, real Sum>
void add_block(vector_sum_state<Sum>& state, block_plan& plan, const T* x, int count,
               int precision = ieee<T>::precision) {
  if (add_if_one_binade(state.sum, x, count)) return;
  while (plan.table_blocks == 0) {
    std::int64_t totals[most_levels];
    const field_range fields = split_as(plan, x, count, totals);
    if (fields.all_zero) return note_zeros(state.sum, x, count);
    if (fields.greatest == ieee<T>::special_field) return note_specials(state.sum, x, count);
    state.sum.note_term(false);

    const bit_span terms{std::max(fields.least, 1) - ieee<T>::bias + 1 - precision,
                         fields.greatest - ieee<T>::bias + 1};
    const block_plan tried = std::exchange(plan, plan_for(terms));
    if (holds(tried, terms)) return add_levels(state.sum, tried, totals);
  }
  const bool table_is_new = plan.table_blocks == table_blocks_between_tries;
  if (table_is_new && add_if_few_outliers(state, plan, x, count, precision)) return;
  --plan.table_blocks;
  if (add_to_table(state, x, count)) note_specials(state.sum, x, count);
}

// A product of floats is exact as a double.
void add_product_block(vector_sum_state<float>& state, const float* a, const float* b, int count) {
  HWY_ALIGN double products[longest_block];
  for (int k = 0; k < count; k += step) {
    prefetch_step(a + k);
    prefetch_step(b + k);
    for (int j = k; j < k + step; j += lanes) {
      hn::Store(hn::Mul(load(a + j), load(b + j)), doubles(), products + j);
    }
  }
  add_block(state, state.for_terms, products, count, 2 * ieee<float>::precision);
}

// A product of doubles is its rounded value plus its error, which a fused multiply-add gives,
// unless either is out of range.
void add_product_block(vector_sum_state<double>& state, const double* a, const double* b,
                       int count) {
#if HWY_NATIVE_FMA
  HWY_ALIGN double values[longest_block];
  HWY_ALIGN double errors[longest_block];
  const auto least =
      hn::Set(doubles(), bit_cast<double>(std::uint64_t{least_field_with_exact_error} << 52));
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
        enter(product(a[j], b[j]), state.sum);
      }
    }
  }
  add_block(state, state.for_terms, values, count);
  add_block(state, state.for_errors, errors, count);
#else
  for (int k = 0; k < count; ++k) enter(product(a[k], b[k]), state.sum);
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
void add_terms(vector_sum_state<T>& state, const T* x, index_t count) {
  in_blocks(
      count,
      [&](index_t first, int length) { add_block(state, state.for_terms, x + first, length); },
      [&](index_t k) { enter(x[k], state.sum); });
}

template <real T>
void add_products(vector_sum_state<T>& state, const T* a, const T* b, index_t count) {
  in_blocks(
      count,
      [&](index_t first, int length) { add_product_block(state, a + first, b + first, length); },
      [&](index_t k) { enter(product(a[k], b[k]), state.sum); });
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
void block_kernels<T>::add(vector_sum_state<T>& state, const T* terms, index_t count) {
  if constexpr (std::is_same_v<T, float>) {
    HWY_DYNAMIC_DISPATCH(add_floats)(state, terms, count);
  } else {
    HWY_DYNAMIC_DISPATCH(add_doubles)(state, terms, count);
  }
}

template <real T>
void block_kernels<T>::add_products(vector_sum_state<T>& state, const T* a, const T* b,
                                    index_t count) {
  if constexpr (std::is_same_v<T, float>) {
    HWY_DYNAMIC_DISPATCH(add_float_products)(state, a, b, count);
  } else {
    HWY_DYNAMIC_DISPATCH(add_double_products)(state, a, b, count);
  }
}

template struct block_kernels<float>;
template struct block_kernels<double>;

}  // namespace tally::detail
#endif
