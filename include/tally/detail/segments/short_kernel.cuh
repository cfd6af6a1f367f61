// Short segments on the GPU: a group of lanes for each, from one lane up to a warp.
#pragma once

#include <tally/detail/exact/lane_sum.cuh>
#include <tally/detail/exact/shared_sum.cuh>
#include <tally/detail/segments/shape.hpp>

namespace tally::detail {

// Terms that a lane asks for before it adds any, and blocks to fit on a multiprocessor. On an H200,
// halving the first or raising the second, which spills registers, loses 10% or more.
inline constexpr int lane_batch = 8;
inline constexpr int segment_blocks_resident = 4;

// A segment has at most this many terms for one warp. Each spills two parts at most.
inline constexpr int most_for_warp = 12288;
static_assert(2 * (most_for_warp + 8 * warp_lanes) <= warp_table<double>::capacity);

// Null unless the segment is long enough to repay clearing it. It is then quicker than notes.
template <class Sum>
TALLY_DETAIL_DEVICE warp_table<Sum>* table_for(const lane_group& group, int length) {
  if constexpr (real<Sum>) {
    __shared__ warp_table<Sum> of_warp[block_warps];
    if (group.size == warp_lanes && length > most_terms_noted / 2 * warp_lanes) {
      warp_table<Sum>& mine = of_warp[threadIdx.x / warp_lanes];
      mine.clear();
      return &mine;
    }
  }
  return nullptr;
}

// The whole warp calls it, and the result stands in each group's leader. `old` is null, or one more
// term for the leader.
template <class Sum, class Terms>
TALLY_DETAIL_DEVICE rounded<Sum> sum_in_group(const Terms& terms, index_t segment, index_t first,
                                              int length, const lane_group& group, const Sum* old) {
  using term = std::remove_cvref_t<decltype(terms(segment, first))>;
  notes_for<Sum, term> notes;
  lane_sum sum(notes, table_for<Sum>(group, length));
  const Sum old_term = old != nullptr ? *old : Sum{};
  const auto size = static_cast<unsigned>(group.size);
  // Unsigned, since it steps past the end, which may be that of index_t.
  std::uint64_t next = static_cast<std::uint64_t>(first) + static_cast<unsigned>(group.rank);
  for (int left = length - group.rank; left > 0; left -= lane_batch * group.size) {
    term batch[lane_batch];
    if (left > (lane_batch - 1) * group.size) {
      TALLY_DETAIL_UNROLL
      for (term& x : batch) {
        x = terms(segment, static_cast<index_t>(next));
        next += size;
      }
    } else {
      TALLY_DETAIL_UNROLL
      for (int k = 0; k < lane_batch; ++k) {
        const bool exists = k + 1 < lane_batch && k * group.size < left;
        batch[k] = exists ? terms(segment, static_cast<index_t>(next)) : neutral_term<term>();
        next += size;
      }
    }
    sum.add(batch);
  }
  if (old != nullptr) sum.add_one(old_term);
  const rounded<Sum> total = sum.finish(group);
  return length > 0 ? total : rounded<Sum>{};
}

// The segment of the group that holds this thread, or the one `ahead` of it. The compiler cannot
// keep the result of one call for the next.
TALLY_DETAIL_DEVICE index_t segment_in_block(unsigned block, int group_shift, int ahead = 0) {
  int thread = 0;  // NOLINT(misc-const-correctness): the asm writes it
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
  return (index_t{block} * block_threads + (thread + ahead)) >> group_shift;
}

template <class Sum, class Terms>
__global__ void __launch_bounds__(block_threads, segment_blocks_resident)
    short_uniform_kernel(Terms terms, range segments, index_t first_index, int length,
                         int group_shift, Sum* out, fault* record) {
  const index_t segment = segments.first + segment_in_block(blockIdx.x, group_shift);
  const bool exists = segment < segments.last;
  const lane_group group = group_of(1 << group_shift);
  const auto total =
      sum_in_group<Sum>(terms, segment, first_index, exists ? length : 0, group, nullptr);
  if (exists && group.leads()) store_or_report(total, out[segment], record);
}

struct ragged_groups {
  int shift;    // groups of 2^shift lanes suit the mean length
  int longest;  // longer segments are left to whole blocks
};

// Each group takes a segment. The whole warp then takes, in turn, those that are far longer than
// the mean.
template <class Sum, class Terms>
TALLY_DETAIL_DEVICE void sum_short_ragged(const Terms& terms, const ragged_segments& segments,
                                          unsigned block, ragged_groups groups,
                                          const segment_output<Sum>& out, fault* record) {
  // Its terms, or -1 if it is not this function's to sum.
  const auto length_of = [&](index_t segment, index_t& first) {
    if (segment >= segments.count()) return -1;
    const range all = segments.terms_of(segment);
    first = all.first;
    return all.size() <= groups.longest ? static_cast<int>(all.size()) : -1;
  };
  const auto take = [&](const auto& segment, int longest, const lane_group& group) {
    index_t first = 0;
    int length = length_of(segment(), first);
    if (length > longest) length = -1;
    const bool writes = group.leads() && length >= (out.adds ? 1 : 0);
    const rounded<Sum> total = sum_in_group<Sum>(
        terms, 0, first, length, group, writes && out.adds ? out.sums + segment() : nullptr);
    if (writes) store_or_report(total, out.sums[segment()], record);
  };
  // The loops need every register, so each use of the segment's number works it out again.
  const auto own = [&] { return segment_in_block(block, groups.shift); };
  unsigned waiting = 1;
  if (1 << groups.shift < warp_lanes) {
    const int longest = most_terms_noted << groups.shift;
    take(own, longest, group_of(1 << groups.shift));
    index_t first = 0;
    const bool waits = length_of(own(), first) > longest;
    waiting = __ballot_sync(all_lanes, waits && group_of(1 << groups.shift).leads() ? 1 : 0);
  }
  for (; waiting != 0; waiting &= waiting - 1) {
    const auto next = [&] {
      const int ahead = __ffs(static_cast<int>(waiting)) - 1 - whole_warp().rank;
      return segment_in_block(block, groups.shift, ahead);
    };
    take(next, groups.longest, whole_warp());
  }
}

}  // namespace tally::detail
