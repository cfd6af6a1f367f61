// The exact sum of a group of lanes, with no shared memory, and in one pass over the terms.
//
// Each lane adds to a short sum, and only notes what that spills. The notes are read again only if
// they could change the rounding, as after nearly everything has cancelled.
#pragma once

#include <tally/detail/core/lanes.cuh>
#include <tally/detail/exact/atomic_sum.hpp>
#include <tally/detail/exact/ranged_sum.hpp>
#include <tally/detail/exact/short_sum.hpp>

namespace tally::detail {

template <class Sum>
class lane_sum {
 public:
  // It lies in local memory, untouched until something spills. It is apart from the lane_sum, so
  // that that stays in registers.
  struct storage {
    static constexpr int capacity = 32;
    double note[capacity];
    ranged_sum<Sum> rest;
  };

  TALLY_DETAIL_DEVICE explicit lane_sum(storage& local) : spill_{&local} {}

  template <class Term>
  TALLY_DETAIL_DEVICE void add(const Term& term) {
    held_.add(term, spill_);
  }

  TALLY_DETAIL_DEVICE void add(const accumulator<Sum>& term) { spill_(term); }

  // The whole warp calls it, once. The result stands in the leader of a group that had a term.
  TALLY_DETAIL_DEVICE rounded<Sum> finish(const lane_group& group) {
    group.gather(held_,
                 [&](short_sum<Sum>& mine, const short_sum<Sum>& other) { mine.add(other, spill_); });
    if (!group.any_in_warp(spill_.spilled.bound != 0)) return held_.settle({}).total;
    group.gather(spill_.spilled.bound, [](double& mine, double other) { mine += other; });
    const attempt<Sum> quick = held_.settle(spill_.spilled);
    if (!group.any_in_warp(group.leads() && !quick.settled)) return quick.total;
    spill_.file_notes();
    return round_in_full(spill_.local->rest, held_, group);
  }

 private:
  struct notebook {
    storage* local;
    doubt spilled{};
    int notes = 0;
    bool rest_in_use = false;

    TALLY_DETAIL_DEVICE void operator()(double x) {
      if (notes == storage::capacity) file_notes();
      local->note[notes++] = x;
      spilled(x);
    }

    template <class Term>
    TALLY_DETAIL_DEVICE void operator()(const Term& x) {
      file_notes();
      file_term(local->rest, x);
      spilled(x);
    }

    TALLY_DETAIL_DEVICE void file_notes() {
      file(*local, notes, rest_in_use);
      notes = 0;
      rest_in_use = true;
    }
  };

  __device__ __attribute__((noinline)) static void file(storage& local, int notes, bool in_use) {
    if (!in_use) local.rest.clear();
    if constexpr (real<Sum>) {
      for (int k = 0; k < notes; ++k) enter(local.note[k], local.rest);
    }
  }

  template <class Term>
  __device__ __attribute__((noinline)) static void file_term(ranged_sum<Sum>& rest, Term x) {
    enter(x, rest);
  }

  __device__ __attribute__((noinline)) static rounded<Sum> round_in_full(ranged_sum<Sum>& rest,
                                                                         short_sum<Sum> held,
                                                                         lane_group group) {
    for (int k = 0; group.size > 1 && k < long_sum<Sum>::load; ++k) {
      std::int64_t others = group.leads() ? 0 : rest.word(k);
      if (!group.any_in_warp(others != 0)) continue;
      group.gather(others, [](std::int64_t& mine, std::int64_t other) { mine += other; });
      if (group.leads()) enter_word(k, others, rest);
    }
    if (!group.leads()) return {};
    held.enter_into(rest);
    return rest.round();
  }

  short_sum<Sum> held_;
  notebook spill_;
};

}  // namespace tally::detail
