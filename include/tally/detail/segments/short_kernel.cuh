// Short segments on the GPU: a group of lanes for each, from one lane up to a warp.
#pragma once

#include <tally/detail/exact/lane_sum.cuh>
#include <tally/detail/exact/shared_sum.cuh>
#include <tally/detail/segments/shape.hpp>

namespace tally::detail {

// Terms that a lane asks for before it adds any.
inline constexpr int lane_batch = 8;

// The whole warp calls it. A group with no segment has no terms, and is not `wanted`.
template <class Sum, class Terms>
TALLY_DETAIL_DEVICE void sum_short_segment(const Terms& terms, index_t segment, index_t first,
                                           int length, bool wanted, const lane_group& group,
                                           const segment_output<Sum>& out, fault* record) {
  typename lane_sum<Sum>::storage local;
  lane_sum<Sum> sum(local);
  const bool takes_old = out.adds && group.leads() && length > 0;
  const Sum old = takes_old ? out.sums[segment] : Sum{};
  using term = decltype(terms(segment, first));
  int k = group.rank;
  for (; k + (lane_batch - 1) * group.size < length; k += lane_batch * group.size) {
    term batch[lane_batch];
    TALLY_DETAIL_UNROLL
    for (int j = 0; j < lane_batch; ++j) batch[j] = terms(segment, first + (k + j * group.size));
    TALLY_DETAIL_UNROLL
    for (const term& x : batch) sum.add(x);
  }
  if (k < length) {
    term batch[lane_batch - 1] = {};
    TALLY_DETAIL_UNROLL
    for (int j = 0; j < lane_batch - 1; ++j) {
      if (k + j * group.size < length) batch[j] = terms(segment, first + (k + j * group.size));
    }
    TALLY_DETAIL_UNROLL
    for (int j = 0; j < lane_batch - 1; ++j) {
      if (k + j * group.size >= length) break;
      sum.add(batch[j]);
    }
  }
  if (takes_old) sum.add(old);
  const rounded<Sum> total = sum.finish(group);
  if (!wanted || !group.leads()) return;
  if (length > 0) {
    store_or_report(total, out.sums[segment], record);
  } else if (!out.adds) {
    out.sums[segment] = Sum{};
  }
}

// The segment of this thread's group.
TALLY_DETAIL_DEVICE index_t segment_in_grid(int group_shift) {
  return (index_t{blockIdx.x} * block_threads + threadIdx.x) >> group_shift;
}

template <class Sum, class Terms>
__global__ void __launch_bounds__(block_threads)
    short_uniform_kernel(Terms terms, range segments, int length, int group_shift, Sum* out,
                         fault* record) {
  const index_t segment = segments.first + segment_in_grid(group_shift);
  const bool wanted = segment < segments.last;
  sum_short_segment<Sum>(terms, segment, 0, wanted ? length : 0, wanted, group_of(1 << group_shift),
                         {out, false}, record);
}

// Longer ragged segments are left to the long kernel.
inline constexpr int longest_short_segment = 4096;

// The groups suit the mean length. The whole warp then takes, in turn, those that are far longer.
// It does nothing if `*refused` is set.
template <class Sum, class Terms>
__global__ void __launch_bounds__(block_threads)
    short_ragged_kernel(Terms terms, ragged_segments segments, int group_shift,
                        const std::uint64_t* refused, segment_output<Sum> out, fault* record) {
  index_t segment = segment_in_grid(group_shift);
  const bool exists = segment < segments.count();
  const range mine = exists ? segments.terms_of(segment) : range{};
  if (refused != nullptr && *refused != 0) return;
  lane_group group = group_of(1 << group_shift);
  const bool is_short = exists && mine.size() <= longest_short_segment;
  const bool waits = is_short && group.size < warp_lanes && mine.size() > 4 * lane_batch * group.size;
  unsigned waiting = __ballot_sync(all_lanes, waits && group.leads() ? 1 : 0);
  bool wanted = is_short && !waits;
  range current = wanted ? mine : range{};
  while (true) {
    sum_short_segment(terms, segment, current.first, static_cast<int>(current.size()), wanted,
                      group, out, record);
    if (waiting == 0) return;
    segment = __shfl_sync(all_lanes, segment_in_grid(group_shift), __ffs(static_cast<int>(waiting)) - 1);
    waiting &= waiting - 1;
    current = segments.terms_of(segment);
    group = whole_warp();
    wanted = true;
  }
}

}  // namespace tally::detail
