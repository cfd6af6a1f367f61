// What a lane's short sum has spilled, and the full rounding that may need it.
#pragma once

#include <tally/detail/exact/atomic_sum.hpp>
#include <tally/detail/exact/ranged_sum.hpp>
#include <tally/detail/exact/short_sum.hpp>
#include <tally/detail/exact/warp_table.cuh>

// With -rdc=true a function that is out of line is compiled alone, and takes more registers than a
// kernel with 1,024 threads has.
#ifdef __CUDACC_RDC__
#define TALLY_DETAIL_RARE TALLY_DETAIL_DEVICE
#else
#define TALLY_DETAIL_RARE __device__ __attribute__((noinline))
#endif

namespace tally::detail {

// Without a warp_table, a lane may add this many terms, and then one that is no product.
inline constexpr int most_terms_noted = 32;

// It lies in local memory, and is untouched until something spills. Its
// calls are out of line, so that they take no registers from the usual path.
template <class Sum, int Parts>
class spill_notes {
 public:
  template <class Term, int Count>
  struct batch {
    Term term[Count];
  };

  // It must write nothing, and a defaulted one would be deleted.
  // NOLINTNEXTLINE(modernize-use-equals-default,clang-analyzer-optin.cplusplus.UninitializedObject)
  TALLY_DETAIL_DEVICE spill_notes() {}

  // The first call to touch the notes says that they are not yet `in_use`. The table is null, or
  // cleared for a group that is the whole warp.
  template <class Term, int Count>
  TALLY_DETAIL_RARE short_sum<Sum> add(bool in_use, warp_table<Sum>* table, short_sum<Sum> held,
                                       batch<Term, Count> terms) {
    writer spill = open(in_use, table);
    // Shifting the terms down keeps them in registers, with one copy of the loop's body.
    TALLY_DETAIL_ROLLED
    for (int turn = 0; turn < Count; ++turn) {
      held.add(terms.term[0], spill);
      TALLY_DETAIL_UNROLL
      for (int k = 1; k < Count; ++k) terms.term[k - 1] = terms.term[k];
    }
    so_far_ = spill.so_far;
    return held;
  }

  TALLY_DETAIL_DEVICE void add(bool in_use, const accumulator<Sum>& term) {
    writer spill = open(in_use, nullptr);
    spill(term);
    so_far_ = spill.so_far;
  }

  // The whole warp calls it. Only a leader's short sum counts.
  TALLY_DETAIL_RARE rounded<Sum> finish(bool in_use, warp_table<Sum>* table, short_sum<Sum> held,
                                        lane_group group) {
    const writer spill = open(in_use, table);
    doubt spilled = spill.so_far.spilled;
    group.gather(spilled, [](doubt& mine, const doubt& other) { mine.merge(other); });
    const attempt<Sum> quick = held.settle(spilled);
    if (!group.any_in_warp(group.leads() && !quick.settled)) return quick.total;
    file_all(spill);
    // The table keeps no count of its terms, none of which is zero.
    if (table != nullptr && spilled.bound != 0) long_sum<Sum>::enter_sign(false, filed_);
    TALLY_DETAIL_ROLLED
    for (int k = 0; group.size > 1 && k < long_sum<Sum>::load; ++k) {
      std::int64_t others = group.leads() ? 0 : filed_.word(k);
      if (!group.any_in_warp(others != 0)) continue;
      group.gather(others, [](std::int64_t& mine, std::int64_t other) { mine += other; });
      if (group.leads()) enter_word(k, others, filed_);
    }
    if (!group.leads() || quick.settled) return quick.total;
    if constexpr (Parts > 0) held.enter_into(filed_);
    return filed_.round();
  }

 private:
  // A term spills once, but a product twice, as does each of five merges with another lane.
  static constexpr int capacity = Parts * most_terms_noted + 1 + 2 * 5;

  struct summary {
    doubt spilled;
    double specials = 0;  // the sum of the infinities and NaN
    int notes = 0;
    bool has_filed = false;
  };

  // For plain terms it makes no calls, whose registers its callers would have to give up.
  struct writer {
    spill_notes* book;
    warp_table<Sum>* table;
    summary so_far;

    TALLY_DETAIL_DEVICE void operator()(double x) {
      so_far.spilled(x);
      if (!is_finite(x)) {
        so_far.specials += x;
      } else if (table != nullptr) {
        table->add(x);
      } else {
        book->note_[so_far.notes++] = x;
      }
    }

    template <class Term>
    TALLY_DETAIL_DEVICE void operator()(const Term& x) {
      book->file(so_far.has_filed, x);
      so_far.has_filed = true;
      so_far.spilled(x);
    }
  };

  TALLY_DETAIL_DEVICE writer open(bool in_use, warp_table<Sum>* table) {
    return {this, table, in_use ? so_far_ : summary{}};
  }

  template <class Term>
  TALLY_DETAIL_RARE void file(bool has_filed, const Term& x) {
    if (!has_filed) filed_.clear();
    enter(x, filed_);
  }

  TALLY_DETAIL_DEVICE void file_all(const writer& spill) {
    if (!spill.so_far.has_filed) filed_.clear();
    if constexpr (real<Sum>) {
      if (spill.so_far.specials != 0) enter(spill.so_far.specials, filed_);
      TALLY_DETAIL_ROLLED
      for (int k = 0; k < spill.so_far.notes; ++k) enter(note_[k], filed_);
      if (spill.table != nullptr) spill.table->share_out(filed_);
    }
  }

  union {  // which leaves it uninitialized
    summary so_far_;
  };
  double note_[real<Sum> ? capacity : 1];
  ranged_sum<Sum> filed_;
};

// The doubles that a term gives its short sum. An accumulator passes it by.
template <class Term>
inline constexpr int parts_in = 1;
template <>
inline constexpr int parts_in<product<double>> = 2;
template <class Sum>
inline constexpr int parts_in<accumulator<Sum>> = 0;

template <class Sum, class Term>
using notes_for = spill_notes<Sum, parts_in<Term>>;

}  // namespace tally::detail
