// Sums ragged segments after their survey. The host never learns their shape, and so never waits.
#pragma once

#include <tally/detail/segments/long_kernel.cuh>
#include <tally/detail/segments/survey.cuh>

namespace tally::detail {

template <class Terms>
struct terms_from {
  Terms terms;
  index_t first;

  TALLY_DETAIL_DEVICE auto operator()(index_t i) const { return terms(0, first + i); }
};

// Terms that come straight from memory bring a source of their own.
template <class Terms>
TALLY_DETAIL_DEVICE auto source_from(const Terms& terms, index_t first) {
  if constexpr (requires { terms.source_from(first); }) {
    return terms.source_from(first);
  } else {
    return index_source<terms_from<Terms>, piece_batch>{{terms, first}};
  }
}

// `found.long_blocks` blocks call it, unless the offsets are bad.
template <class Sum, class Terms>
TALLY_DETAIL_DEVICE void sum_listed_pieces(const Terms& terms, const survey& found, unsigned block,
                                           meeting_place<Sum>* places,
                                           const segment_output<Sum>& out, fault* record) {
  survey_counts& counts = *found.counts;
  if (counts.pieces == 0) return;
  // The last warp fetches the next piece while the first rounds this one.
  const bool fetches = threadIdx.x == block_threads - 1;
  __shared__ listed_piece next;
  if (fetches) next = found.take_piece(block);
  __syncthreads();
  while (next.size > 0) {
    const listed_piece piece = next;
    sum_piece<term_in<Terms>>(
        source_from(terms, piece.first),
        {piece.segment, {0, 0, piece.size}, piece.pieces, places + piece.place}, out, record);
    if (fetches) next = found.take_piece(found.long_blocks + atomicAdd(&counts.pieces_taken, 1U));
    __syncthreads();
  }
  if (threadIdx.x != 0) return;
  __threadfence();
  if (atomicAdd(&counts.blocks_finished, 1U) + 1 == found.long_blocks) counts = {};
}

// Every block calls it, if the offsets are bad. Those may even have wrapped the list's count.
TALLY_DETAIL_DEVICE void refuse_offsets(const ragged_segments& segments, const survey& found,
                                        fault* record) {
  survey_counts& counts = *found.counts;
  if (!is_last_block(counts.blocks_finished)) return;
  for (index_t k = threadIdx.x; k < found.capacity; k += block_threads) found.list[k] = {};
  if (threadIdx.x != 0) return;
  report(*record, segments.fault_at(counts.bad_offset.get()));
  counts = {};
}

// Has the L1 cache fetch an element, if there is one.
TALLY_DETAIL_DEVICE void prefetch(const index_array& indices, index_t i) {
  if (i >= indices.size) return;
  const char* const address = static_cast<const char*>(indices.data) + (indices.wide ? 8 : 4) * i;
  asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
}

// One kernel takes both long and short segments, since each launch costs several microseconds. Its
// blocks for long segments come first, or `rotation` from last.
template <class Sum, class Terms>
__global__ void __launch_bounds__(block_threads, segment_blocks_resident)
    ragged_kernel(Terms terms, ragged_segments segments, survey found, unsigned rotation,
                  meeting_place<Sum>* places, segment_output<Sum> out, fault* record) {
  const unsigned turned = blockIdx.x + rotation;
  const unsigned block = turned < gridDim.x ? turned : turned - gridDim.x;
  const bool takes_pieces = block < found.long_blocks;
  const unsigned short_block = block - found.long_blocks;
  if (!takes_pieces) prefetch(segments.offsets, segment_in_block(short_block, found.groups.shift));
  wait_for_previous_kernel();
  if (found.counts->bad_offset.found()) {
    refuse_offsets(segments, found, record);
  } else if (takes_pieces) {
    sum_listed_pieces(terms, found, block, places, out, record);
  } else {
    sum_short_ragged(terms, segments, short_block, found.groups, out, record);
  }
}

}  // namespace tally::detail
