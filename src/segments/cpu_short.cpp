// Each segment goes into a short sum. One that this does not settle is added again, in full.
//
// Floating-point terms are added a vector at a time: the shortest segments side by side, one to a
// lane, and the others along their length.
#include "segments/cpu_short.hpp"

#include <algorithm>
#include <tally/detail/exact/ranged_sum.hpp>
#include <tally/detail/exact/short_sum.hpp>

#include "core/default_float_mode.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "segments/cpu_short.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tally::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using doubles = hn::CappedTag<double, 8>;
using floats = hn::Rebind<float, doubles>;
using double_vector = hn::Vec<doubles>;

constexpr int lanes = static_cast<int>(hn::MaxLanes(doubles()));
// From here on, a segment repays merging lanes of its own.
constexpr int longest_beside_others = 8 * lanes;

HWY_INLINE double_vector neutral() { return hn::Set(doubles(), -0.0); }

HWY_INLINE double_vector load(const double* x) { return hn::LoadU(doubles(), x); }
HWY_INLINE double_vector load(const float* x) {
  return hn::PromoteTo(doubles(), hn::LoadU(floats(), x));
}

// A vector of `term(first)`, `term(first + 1)`, ... On Zen 3 a gather instruction takes five times
// as long. The names without `hn::` are ones that the scalar target lacks.
template <class Tag, class TermAt>
HWY_INLINE hn::Vec<Tag> assemble(Tag tag, int first, const TermAt& term) {
  constexpr int half = static_cast<int>(hn::MaxLanes(Tag())) / 2;
  if constexpr (half == 0) {
    return hn::Set(tag, term(first));
  } else if constexpr (half == 1) {
    return InterleaveLower(tag, hn::Set(tag, term(first)), hn::Set(tag, term(first + 1)));
  } else {
    const hn::Half<Tag> halves;
    return Combine(tag, assemble(halves, first + half, term), assemble(halves, first, term));
  }
}

// A short sum in each lane. Where that would spill a term whole, these leave a doubt that is NaN.
struct columns {
  double_vector high;
  double_vector low;
  double_vector rough_sum;
  double_vector bound;

  HWY_INLINE explicit columns(double_vector first)
      : high(first), low(hn::Zero(doubles())), rough_sum(low), bound(low) {}

  HWY_INLINE void add(double_vector x) {
    const double_vector spilled = add_with_error(low, add_with_error(high, x));
    rough_sum = hn::Add(rough_sum, spilled);
    bound = hn::Add(bound, hn::Abs(spilled));
  }

  // Calls `take(lane, sum, spilled)` for each.
  template <class Take>
  HWY_INLINE void each_lane(const Take& take) const {
    HWY_ALIGN double stored[4][lanes];
    hn::Store(high, doubles(), stored[0]);
    hn::Store(low, doubles(), stored[1]);
    hn::Store(rough_sum, doubles(), stored[2]);
    hn::Store(bound, doubles(), stored[3]);
    for (int k = 0; k < lanes; ++k)
      take(k, {stored[0][k], stored[1][k]}, {stored[2][k], stored[3][k]});
  }

 private:
  // two_sum, on vectors.
  HWY_INLINE static double_vector add_with_error(double_vector& total, double_vector x) {
    const double_vector before = total;
    total = hn::Add(before, x);
    const double_vector from_x = hn::Sub(total, before);
    return hn::Add(hn::Sub(before, hn::Sub(total, from_x)), hn::Sub(x, from_x));
  }
};

template <class Term>
class run_adder {
  using sum_type = sum_t<Term>;

 public:
  run_adder(const Term* terms, const short_run& run, segment_output<sum_type> out)
      : terms_(terms), bounds_(run.bounds), count_(run.count), out_(out) {}

  bool add_all() {
    int segment = 0;
    if constexpr (real<Term>) {
      for (; segment + lanes <= count_; segment += lanes) add_side_by_side(segment);
    }
    for (; segment < count_; ++segment) add_alone(segment);
    return fits_;
  }

 private:
  [[nodiscard]] span<const Term> terms_of(int segment) const {
    return {terms_ + bounds_[segment], bounds_[segment + 1] - bounds_[segment]};
  }

  HWY_INLINE void add_side_by_side(int first) {
    int shortest = block_length;
    int longest = 0;
    for (int k = first; k < first + lanes; ++k) {
      shortest = std::min(shortest, bounds_[k + 1] - bounds_[k]);
      longest = std::max(longest, bounds_[k + 1] - bounds_[k]);
    }
    if (longest > longest_beside_others) {
      for (int k = first; k < first + lanes; ++k) add_alone(k);
      return;
    }

    const int* const starts = bounds_ + first;
    columns sums(out_.adds ? load(out_.sums + first) : neutral());
    int row = 0;
    for (; row < shortest; ++row) {
      sums.add(assemble(doubles(), 0, [&](int lane) { return terms_[starts[lane] + row]; }));
    }
    static constexpr Term past_end = -0.0;
    for (; row < longest; ++row) {
      sums.add(assemble(doubles(), 0, [&](int lane) {
        return *(starts[lane] + row < starts[lane + 1] ? terms_ + starts[lane] + row : &past_end);
      }));
    }

    if (shortest > 0 && store_if_exact(sums, out_.sums + first)) return;
    sums.each_lane([&](int lane, const short_sum<Term>& sum, doubt spilled) {
      finish(first + lane, sum, spilled);
    });
  }

  // What settle() does with sums that spilled nothing.
  HWY_INLINE static bool store_if_exact(const columns& sums, Term* results) {
    const auto is_high = hn::Eq(sums.low, hn::Zero(doubles()));
    if (!hn::AllTrue(doubles(), hn::Eq(sums.bound, hn::Zero(doubles())))) return false;
    if constexpr (std::is_same_v<Term, double>) {
      hn::StoreU(hn::IfThenElse(is_high, sums.high, hn::Add(sums.high, sums.low)), doubles(),
                 results);
    } else {
      if (!hn::AllTrue(doubles(), is_high)) return false;
      // Highway's DemoteTo does not overflow to infinity on every target.
      sums.each_lane(
          [=](int lane, short_sum<float> sum, doubt) { results[lane] = narrow(sum.high); });
    }
    return true;
  }

  void add_alone(int segment) {
    const span<const Term> terms = terms_of(segment);
    short_sum<sum_type> sum;
    doubt spilled;
    index_t done = 0;
    if constexpr (real<Term>) {
      if (terms.size() >= index_t{4} * lanes) {
        columns sums(neutral());
        for (; done + lanes <= terms.size(); done += lanes) sums.add(load(&terms[done]));
        sums.each_lane([&](int /*lane*/, const short_sum<Term>& of_lane, doubt lane_spilled) {
          sum.add(of_lane, spilled);
          spilled.merge(lane_spilled);
        });
      }
    }
    for (; done < terms.size(); ++done) sum.add(terms[done], spilled);
    if (out_.adds) sum.add(out_.sums[segment], spilled);
    finish(segment, sum, spilled);
  }

  HWY_INLINE void finish(int segment, const short_sum<sum_type>& sum, doubt spilled) {
    sum_type& result = out_.sums[segment];
    if (terms_of(segment).size() == 0) {
      if (!out_.adds) result = 0;
      return;
    }
    const attempt<sum_type> quick = sum.settle(spilled);
    fits_ &= store_if_it_fits(quick.settled ? quick.total : add_in_full(segment), result);
  }

  [[nodiscard]] HWY_NOINLINE rounded<sum_type> add_in_full(int segment) const {
    ranged_sum<sum_type> sum;
    sum.clear();
    for (const Term x : terms_of(segment)) enter(x, sum);
    if (out_.adds) enter(out_.sums[segment], sum);
    return sum.round();
  }

  const Term* terms_;
  const int* bounds_;
  int count_;
  segment_output<sum_type> out_;
  bool fits_ = true;
};

// Highway dispatches on plain names, not on templates, so the terms' type is in a variant.
[[maybe_unused]] bool add_any_run(const short_run& run, const any_short_terms& given) {
  return std::visit([&](const auto& x) { return run_adder(x.terms, run, x.out).add_all(); }, given);
}

}  // namespace
}  // namespace tally::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tally::detail {

HWY_EXPORT(add_any_run);

bool sum_short_run(const short_run& run, const any_short_terms& given) {
  const default_float_mode mode;  // a user's lambda may have changed it
  return HWY_DYNAMIC_DISPATCH(add_any_run)(run, given);
}

}  // namespace tally::detail
#endif
