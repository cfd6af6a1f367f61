// Sums over a warp or a block of a user's kernel, whose shape tally does not choose.
#pragma once

#include <tally/detail/exact/lane_sum.cuh>
#include <tally/detail/exact/shared_sum.cuh>

namespace tally::detail {

template <class Term>
struct total_of : sum_of<Term> {};
template <class T>
struct total_of<accumulator<T>> : sum_of<T> {};
template <class Term>
using total_t = typename total_of<Term>::type;

TALLY_DETAIL_DEVICE int rank_in_block() {
  return static_cast<int>(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
}

TALLY_DETAIL_DEVICE int block_size() {
  return static_cast<int>(blockDim.x * blockDim.y * blockDim.z);
}

TALLY_DETAIL_DEVICE lane_group this_warp() {
  const int lane = rank_in_block() % warp_lanes;
  const int size = min(block_size() - (rank_in_block() - lane), warp_lanes);
  return {all_lanes >> (warp_lanes - size), lane, size};
}

template <class Sum, class Term>
TALLY_DETAIL_DEVICE Sum sum_over_warp(const Term& term) {
  notes_for<Sum, Term> notes;
  lane_sum sum(notes);
  sum.add_one(term);
  const lane_group warp = this_warp();
  const rounded<Sum> total = sum.finish(warp);
  return __shfl_sync(warp.mask, warp.leads() ? value_of(total) : Sum{}, 0);
}

// Each thread keeps a short sum, and spills to one long sum in shared memory.
template <class Sum>
class cooperative_sum {
  static_assert(std::is_same_v<Sum, sum_t<Sum>>,
                "a tally::block_accumulator holds float, double, std::int64_t or std::uint64_t");
  using layout = long_sum<Sum>;

 public:
  struct storage {
    layout spilled;
    words_of<short_sum<Sum>> of_warp[warp_lanes];
    Sum result;
  };

  TALLY_DETAIL_DEVICE explicit cooperative_sum(storage& shared)
      : shared_(&shared), spill_{&shared.spilled} {
    TALLY_DETAIL_ROLLED
    for (int k = rank_in_block(); k < layout::word_count; k += block_size()) {
      shared.spilled.word[k] = 0;
    }
    __syncthreads();
  }

  template <class Term>
  TALLY_DETAIL_DEVICE void add(const Term& term) {
    held_.add(term, spill_);
    has_term_ = true;
  }

  TALLY_DETAIL_DEVICE void add(const accumulator<Sum>& term) {
    const atomic_sum<Sum> sink(shared_->spilled);
    enter(term, sink);
  }

  TALLY_DETAIL_DEVICE Sum value() {
    gather();
    if (rank_in_block() < warp_lanes) round_in_first_warp();
    __syncthreads();
    return shared_->result;
  }

  TALLY_DETAIL_DEVICE void merge_into(accumulator<Sum>& total) {
    gather();
    if (rank_in_block() == 0) {
      const atomic_sum<Sum> sink = open_to_atomics(total);
      if (has_term_) held_.enter_into(sink);
    }
    __syncthreads();
    const atomic_sum<Sum> sink(inside_accumulator::sum(total));
    TALLY_DETAIL_ROLLED
    for (int k = rank_in_block(); k < layout::word_count; k += block_size()) {
      enter_word(k, shared_->spilled.word[k], sink);
    }
    __syncthreads();
  }

 private:
  // It is out of line, to keep a rare path from swelling a loop.
  struct to_shared {
    layout* sum;

    template <class Term>
    TALLY_DETAIL_DEVICE void operator()(const Term& x) const {
      add_to(*sum, x);
    }

    template <class Term>
    __device__ __attribute__((noinline)) static void add_to(layout& sum, Term x) {
      const atomic_sum<Sum> sink(sum);
      enter(x, sink);
    }
  };

  // Moves every thread's short sum into that of the first. The first warp may still be spilling.
  TALLY_DETAIL_DEVICE void gather() {
    const auto take = [&](short_sum<Sum>& mine, const short_sum<Sum>& other) {
      mine.add(other, spill_);
    };
    const int rank = rank_in_block();
    lane_group warp = this_warp();
    warp.gather(held_, take);
    if (warp.leads()) shared_->of_warp[rank / warp_lanes].store(held_);
    has_term_ = __syncthreads_or(has_term_ ? 1 : 0) != 0;
    if (rank < warp_lanes) {
      warp.size = (block_size() + warp_lanes - 1) / warp_lanes;
      if (rank < warp.size) shared_->of_warp[rank].load(held_);
      warp.gather(held_, take);
    }
    if (rank != 0) held_ = {};
  }

  TALLY_DETAIL_DEVICE void round_in_first_warp() {
    const lane_group warp = this_warp();
    layout& spilled = shared_->spilled;
    __syncwarp(warp.mask);
    // Sums of integers need not count their terms, so their few limbs are always read.
    if (real<Sum> && spilled.word[layout::terms] == 0) {
      if (warp.leads()) shared_->result = has_term_ ? value_of(held_.settle({}).total) : Sum{};
      return;
    }
    __syncwarp(warp.mask);
    if (warp.leads() && has_term_) {
      const atomic_sum<Sum> sink(spilled);
      held_.enter_into(sink);
      held_ = {};
    }
    __syncwarp(warp.mask);
    const limb_range used = used_limbs(spilled, warp);
    if (warp.leads()) shared_->result = value_of(round_sum(spilled, used));
  }

  storage* shared_;
  to_shared spill_;
  short_sum<Sum> held_;
  bool has_term_ = false;
};

}  // namespace tally::detail
