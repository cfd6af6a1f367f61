// Each segment goes into a short sum. One that this does not settle is added again, in full.
//
// Floating-point terms are added a vector at a time: the shortest segments side by side, one to a
// lane, and the others along their length.
#include "segments/cpu_short.hpp"

#include <algorithm>
#include <tally/detail/exact/ranged_sum.hpp>
#include <tally/detail/exact/short_sum.hpp>

#include "core/default_float_mode.hpp"
#include "reduce/element_types.hpp"

namespace tally::detail {
namespace {

// Short sums in a form that vectorizes. Where short_sum spills a term whole, these leave a doubt
// that is not finite.
template <class Sum, int Lanes>
struct columns {
  alignas(64) double high[Lanes];
  alignas(64) double low[Lanes] = {};
  alignas(64) double bound[Lanes] = {};

  columns() { std::fill_n(high, Lanes, -0.0); }

  void add_row(const Sum* __restrict row) {
    for (int lane = 0; lane < Lanes; ++lane) {
      const with_error upper = two_sum(high[lane], row[lane]);
      const with_error lower = two_sum(low[lane], upper.error);
      high[lane] = upper.value;
      low[lane] = lower.value;
      bound[lane] += __builtin_fabs(lower.error);
    }
  }

  [[nodiscard]] short_sum<Sum> sum(int lane) const { return {high[lane], low[lane]}; }
};

template <class Term>
class run_adder {
  using sum_type = sum_t<Term>;

 public:
  run_adder(const Term* terms, const short_run& run, segment_output<sum_type> out)
      : terms_(terms), run_(&run), out_(out) {}

  bool add_all() {
    if constexpr (real<Term>) {
      for (int first = 0; first < run_->count; first += side_by_side) {
        add_side_by_side(first, std::min(side_by_side, run_->count - first));
      }
    } else {
      for (int segment = 0; segment < run_->count; ++segment) add_alone(segment);
    }
    return fits_;
  }

 private:
  // Enough lanes to hide an addition's latency, and on Zen 3, the length from which a segment
  // repays merging lanes of its own.
  static constexpr int side_by_side = 32;
  static constexpr int along = 8;
  static constexpr int longest_beside_others = 48;

  [[nodiscard]] span<const Term> terms_of(int segment) const {
    return {terms_ + run_->bounds[segment], run_->bounds[segment + 1] - run_->bounds[segment]};
  }

  void add_side_by_side(int first, int count) {
    int rows = 0;
    for (int lane = 0; lane < count; ++lane) {
      const auto length = static_cast<int>(terms_of(first + lane).size());
      if (length <= longest_beside_others) rows = std::max(rows, length);
    }
    alignas(64) Term table[longest_beside_others][side_by_side];
    std::fill_n(table[0], rows * side_by_side, Term{-0.0});
    for (int lane = 0; lane < count; ++lane) {
      const span<const Term> terms = terms_of(first + lane);
      if (terms.size() > rows) continue;
      for (int row = 0; row < terms.size(); ++row) table[row][lane] = terms[row];
    }
    columns<Term, side_by_side> sums;
    if (out_.adds) std::copy_n(out_.sums + first, count, sums.high);
    for (int row = 0; row < rows; ++row) sums.add_row(table[row]);
    for (int lane = 0; lane < count; ++lane) {
      if (terms_of(first + lane).size() > rows) {
        add_alone(first + lane);
      } else {
        finish(first + lane, sums.sum(lane), {sums.bound[lane]});
      }
    }
  }

  void add_alone(int segment) {
    const span<const Term> terms = terms_of(segment);
    short_sum<sum_type> sum;
    doubt spilled;
    index_t done = 0;
    if constexpr (real<Term>) {
      columns<Term, along> sums;
      for (; done + along <= terms.size(); done += along) sums.add_row(&terms[done]);
      for (int lane = 0; lane < along; ++lane) {
        sum.add(sums.sum(lane), spilled);
        spilled(sums.bound[lane]);
      }
    }
    for (; done < terms.size(); ++done) sum.add(terms[done], spilled);
    if (out_.adds) sum.add(out_.sums[segment], spilled);
    finish(segment, sum, spilled);
  }

  void finish(int segment, const short_sum<sum_type>& sum, doubt spilled) {
    sum_type& result = out_.sums[segment];
    if (terms_of(segment).size() == 0) {
      if (!out_.adds) result = 0;
      return;
    }
    const attempt<sum_type> quick = sum.settle(spilled);
    fits_ &= store_if_it_fits(quick.settled ? quick.total : add_in_full(segment), result);
  }

  [[nodiscard]] __attribute__((noinline)) rounded<sum_type> add_in_full(int segment) const {
    ranged_sum<sum_type> sum;
    sum.clear();
    for (const Term x : terms_of(segment)) enter(x, sum);
    if (out_.adds) enter(out_.sums[segment], sum);
    return sum.round();
  }

  const Term* terms_;
  const short_run* run_;
  segment_output<sum_type> out_;
  bool fits_ = true;
};

// Runs a function as a loop of one turn, which has it compiled for each instruction set.
struct calling_sink {
  template <class Caller>
  void take(const Caller& f, int slot, index_t i) {
    fits = f(slot, i);
  }
  void end_block(int /*length*/) {}

  bool fits = true;
};

}  // namespace

template <class Term>
bool sum_short_run(const Term* terms, const short_run& run, segment_output<sum_t<Term>> out) {
  const default_float_mode mode;  // a user's lambda may have changed it
  const auto add = [&](index_t /*turn*/) { return run_adder<Term>(terms, run, out).add_all(); };
  calling_sink sink;
  visit_range(current_vector_level(), add, {0, 1}, sink);
  return sink.fits;
}

#define TALLY_INSTANTIATE(T) \
  template bool sum_short_run(const T*, const short_run&, segment_output<sum_t<T>>);
TALLY_FOR_EACH_SUM(TALLY_INSTANTIATE)
TALLY_FOR_EACH_PRODUCT(TALLY_INSTANTIATE)

}  // namespace tally::detail
