// Adds a block by splitting each term over a few doubles in registers, and plans that split.
#if defined(TALLY_EXACT_SPLIT_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef TALLY_EXACT_SPLIT_INL
#undef TALLY_EXACT_SPLIT_INL
#else
#define TALLY_EXACT_SPLIT_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "exact/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tally::detail::HWY_NAMESPACE {

// Independent sums, which hide the latency of an addition.
constexpr int chains = 2;
// Splitting keeps a level's running sum within one binade. A lane's terms, and a spare bit for
// their rounding, come out of the 51 bits under its bias.
constexpr int headroom = std::bit_width(unsigned{longest_block / (lanes * chains)});
constexpr int level_bits = 51 - headroom;
// Each level adds three operations for a vector of terms. Past five, they cost what the table does.
constexpr int most_levels = 5;
// The table finds no range, so a split is tried now and then, at a cost of about 1%.
constexpr int table_blocks_between_tries = 32;
// Binades that a plan leaves free, since the next block may differ.
constexpr int room = 8;

// Bounds on the exponent fields of a block's nonzero terms.
struct field_range {
  int least;
  int greatest;
  bool all_zero;
};

// Takes a term's magnitude, less one for the minimum, so that zero wraps and does not count.
// The upper 32 bits hold the exponent, and every instruction set can compare those.
template <real T>
class field_scanner {
  using bits = typename ieee<T>::bits;
  using terms = hn::CappedTag<T, step>;
  using whole = hn::RebindToUnsigned<terms>;
  using half = half_word<T>;
  using halves = hn::Repartition<half, terms>;

 public:
  HWY_INLINE field_scanner() : least_(hn::Set(halves(), ~half{0})), greatest_(hn::Zero(halves())) {}

  HWY_INLINE void see_step(const T* x) {
    HWY_UNROLL(16)
    for (std::size_t k = 0; k < step; k += hn::MaxLanes(terms())) {
      const auto magnitude = hn::And(hn::BitCast(whole(), hn::LoadU(terms(), x + k)),
                                     hn::Set(whole(), ~ieee<T>::sign_bit));
      greatest_ = hn::Max(greatest_, hn::BitCast(halves(), magnitude));
      least_ = hn::Min(least_, hn::BitCast(halves(), hn::Sub(magnitude, hn::Set(whole(), 1))));
    }
  }

  static HWY_INLINE double_vector kept(double_vector x) { return x; }

  [[nodiscard]] HWY_INLINE field_range findings() const {
    const bits top = hn::GetLane(hn::MaxOfLanes(whole(), hn::BitCast(whole(), greatest_)));
    const bits bottom = hn::GetLane(hn::MinOfLanes(whole(), hn::BitCast(whole(), least_)));
    return {static_cast<int>(bottom >> ieee<T>::fraction_bits),
            static_cast<int>(top >> ieee<T>::fraction_bits), top == 0};
  }

 private:
  hn::Vec<halves> least_;
  hn::Vec<halves> greatest_;
};

// Keeps the terms with magnitudes in [low, high), and marks each step that has another but zero.
class sieve {
 public:
  HWY_INLINE sieve(double low, double high)
      : low_(hn::Set(doubles(), low)), high_(hn::Set(doubles(), high)) {}

  template <real T>
  HWY_INLINE void see_step(const T* x) {
    double_vector any = hn::Zero(doubles());
    HWY_UNROLL(16)
    for (int k = 0; k < step; k += lanes) any = hn::Or(any, outliers(load(x + k)));
    const bool clean = hn::AllTrue(doubles(), hn::Eq(any, hn::Zero(doubles())));
    marks_ = (marks_ << 1) + (clean ? 0 : 1);
  }

  [[nodiscard]] HWY_INLINE double_vector kept(double_vector x) const {
    return hn::IfThenElseZero(is_inside(x), x);
  }

  [[nodiscard]] HWY_INLINE double_vector outliers(double_vector x) const {
    return hn::IfThenZeroElse(is_inside(x), x);
  }

  // A bit for each step, and the lowest for the last.
  [[nodiscard]] HWY_INLINE std::uint64_t findings() const { return marks_; }

 private:
  static_assert(longest_block / step <= 64);

  [[nodiscard]] HWY_INLINE hn::Mask<doubles> is_inside(double_vector x) const {
    return hn::And(hn::Ge(hn::Abs(x), low_), hn::Lt(hn::Abs(x), high_));
  }

  double_vector low_;
  double_vector high_;
  std::uint64_t marks_ = 0;
};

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
// level 0 if every term is a multiple of 2^unit. `totals` gets each level's count of its units.
// A copy of `fresh` sees the terms, and says which to add.
template <int Levels, real T, class Inspector>
static HWY_NOINLINE auto split(const T* x, int count, int unit, std::int64_t* totals,
                               const Inspector& fresh) {
  const auto bias = [&](int level) HWY_ATTR {
    const int field = unit + (level * level_bits) + 52 + format::bias;
    return hn::Set(words(),
                   (static_cast<std::uint64_t>(field) << 52) | (format::implicit_bit >> 1));
  };
  double_vector running[Levels][chains];
  for (int level = 0; level < Levels; ++level) {
    for (double_vector& chain : running[level]) chain = hn::BitCast(doubles(), bias(level));
  }
  Inspector inspector = fresh;
  for (const T* const end = x + count; x != end; x += step) {
    prefetch_step(x);
    inspector.see_step(x);
    HWY_UNROLL(16)
    for (int k = 0; k < step / lanes; ++k) {
      double_vector rest = inspector.kept(load(x + (k * lanes)));
      HWY_UNROLL(4)
      for (int level = Levels - 1; level > 0; --level) {
        double_vector& sum = running[level][k % chains];
        const double_vector before = sum;
        sum = hn::Add(before, rest);
        rest = subtract_by_fma(rest, subtract_by_fma(sum, before));
      }
      running[0][k % chains] = hn::Add(running[0][k % chains], rest);
    }
  }
  HWY_UNROLL(5)
  for (int level = 0; level < Levels; ++level) {
    // Within a binade, the difference of two doubles' bits counts the units between them.
    auto units = hn::Zero(words());
    for (const double_vector& chain : running[level]) {
      units = hn::Add(units, hn::Sub(hn::BitCast(words(), chain), bias(level)));
    }
    totals[level] = static_cast<std::int64_t>(wrapping_sum(units));
  }
  return inspector.findings();
}

template <int Levels = 1, real T>
HWY_INLINE field_range split_as(block_plan plan, const T* x, int count, std::int64_t* totals) {
  if constexpr (Levels < most_levels) {
    if (plan.levels > Levels) return split_as<Levels + 1>(plan, x, count, totals);
  }
  return split<Levels>(x, count, plan.unit, totals, field_scanner<T>());
}

// Every term is a multiple of 2^unit, and under 2^limit.
struct bit_span {
  int unit;
  int limit;
};

inline bool holds(block_plan plan, bit_span terms) {
  return plan.unit <= terms.unit && terms.limit <= plan.unit + (plan.levels * level_bits);
}

// Centres the terms in the fewest levels that leave the next block some room to differ.
static block_plan plan_for(bit_span terms) {
  const int width = terms.limit - terms.unit;
  const int levels = (width + room + level_bits - 1) / level_bits;
  // Every bias must be finite, and no remainder subnormal, which would be slow.
  const int highest_unit = format::bias - 52 - ((levels - 1) * level_bits);
  const int centred = terms.unit - (((levels * level_bits) - width) / 2);
  const block_plan plan{levels, std::clamp(centred, 1 - format::bias, std::max(highest_unit, 0))};
  if (levels <= most_levels && holds(plan, terms)) return plan;
  return {.table_blocks = table_blocks_between_tries};
}

template <real Sum>
static void add_levels(long_sum<Sum>& sum, block_plan plan, const std::int64_t* totals) {
  for (int level = 0; level < plan.levels; ++level) {
    decoded partial = decode(totals[level]);
    partial.exponent = plan.unit + (level * level_bits);
    sum.add_partial(partial);
  }
}

}  // namespace tally::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
