// The exact sum of a group of lanes, in one pass over the terms.
//
// Each lane adds to a short sum, and only notes what that spills. The notes are read again only if
// they could change the rounding, as after nearly everything has cancelled.
#pragma once

#include <tally/detail/exact/spill_notes.cuh>

namespace tally::detail {

template <class Sum, int Parts>
class lane_sum {
 public:
  // The notes are apart, so that this stays in registers.
  TALLY_DETAIL_DEVICE explicit lane_sum(spill_notes<Sum, Parts>& notes,
                                        warp_table<Sum>* table = nullptr)
      : notes_(&notes), table_(table) {}

  template <class Term, int Count>
  TALLY_DETAIL_DEVICE void add(const Term (&terms)[Count]) {
    short_sum<Sum> next = held_;
    bool exact = true;
    TALLY_DETAIL_UNROLL
    for (const Term& x : terms) exact &= next.try_add(x);
    if (exact) {
      held_ = next;
      return;
    }
    typename spill_notes<Sum, Parts>::template batch<Term, Count> copy;
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < Count; ++k) copy.term[k] = terms[k];
    held_ = notes_->add(has_notes_, table_, held_, copy);
    has_notes_ = true;
  }

  template <class Term>
  TALLY_DETAIL_DEVICE void add_one(const Term& term) {
    if constexpr (parts_in<Term> == 0) {
      notes_->add(has_notes_, term);
      has_notes_ = true;
    } else {
      const Term terms[] = {term};
      add(terms);
    }
  }

  // The whole warp calls it, once. The result stands in the leader of a group that had a term.
  TALLY_DETAIL_DEVICE rounded<Sum> finish(const lane_group& group) {
    group.gather(held_,
                 [&](short_sum<Sum>& /*held*/, const short_sum<Sum>& other) { add_one(other); });
    if (group.any_in_warp(has_notes_)) return notes_->finish(has_notes_, table_, held_, group);
    return held_.settle({}).total;
  }

 private:
  spill_notes<Sum, Parts>* notes_;
  warp_table<Sum>* table_;
  short_sum<Sum> held_;
  bool has_notes_ = false;
};

}  // namespace tally::detail
