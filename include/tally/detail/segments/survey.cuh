// Ragged segments on the GPU. One kernel checks the offsets and lists the pieces of long segments,
// and another sums those and the short segments. The host never learns the shape, and so never
// waits.
#pragma once

#include <tally/detail/segments/long_kernel.cuh>
#include <tally/detail/segments/short_kernel.cuh>

namespace tally::detail {

// The least position that any thread has noted. All zeros is none.
struct first_position {
  std::uint64_t complement;

  TALLY_DETAIL_DEVICE void note(index_t position) {
    const auto mine = ~static_cast<unsigned long long>(position);
    if (mine > complement) atomicMax(reinterpret_cast<unsigned long long*>(&complement), mine);
  }
  [[nodiscard]] TALLY_DETAIL_INLINE bool found() const { return complement != 0; }
  [[nodiscard]] TALLY_DETAIL_DEVICE index_t get() const {
    return static_cast<index_t>(~complement);
  }
};

struct listed_piece {
  index_t segment;
  index_t first;
  std::uint32_t size;
  std::uint32_t pieces;  // in its segment
  std::uint32_t place;
};

struct survey_counts {
  first_position bad_offset;
  std::uint32_t pieces;
  std::uint32_t places;
  std::uint32_t pieces_taken;
  std::uint32_t blocks_finished;
};

// It lies in a scratch_lease, and the second kernel leaves it all zeros again.
struct survey {
  survey_counts* counts;
  listed_piece* list;
  index_t capacity;  // of the list, which only bad offsets could overrun
  index_t piece_length;
  ragged_groups groups;
  unsigned long_blocks;  // the blocks that take pieces

  // The pieces of a segment are about equal, and under twice the piece length.
  TALLY_DETAIL_DEVICE void list_pieces(index_t segment, range terms) const {
    const auto pieces =
        static_cast<std::uint32_t>(greater<index_t>(terms.size() / piece_length, 1));
    const index_t each = terms.size() / pieces;
    const index_t start = atomicAdd(&counts->pieces, pieces);
    const std::uint32_t place = pieces > 1 ? atomicAdd(&counts->places, 1U) : 0;
    for (index_t k = start; k < lesser(start + pieces, capacity); ++k) {
      const index_t size = k + 1 < start + pieces ? each : terms.size();
      list[k] = {segment, terms.first, static_cast<std::uint32_t>(size), pieces, place};
      terms.first += size;
    }
  }

  // Past the list's end it has no terms.
  [[nodiscard]] TALLY_DETAIL_DEVICE listed_piece take_piece(index_t k) const {
    const listed_piece taken = k < capacity ? list[k] : listed_piece{};
    if (taken.size > 0) list[k] = {};
    return taken;
  }
};

TALLY_API void survey_segments(const gpu_call& call, const ragged_segments& segments,
                               const survey& found);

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
template <class Term, class Terms>
TALLY_DETAIL_DEVICE void sum_listed_pieces(const Terms& terms, const ragged_segments& segments,
                                           const survey& found, unsigned block,
                                           meeting_place<sum_t<Term>>* places,
                                           const segment_output<sum_t<Term>>& out, fault* record) {
  survey_counts& counts = *found.counts;
  if (counts.pieces == 0) return;
  // The last warp fetches the next piece while the first rounds this one.
  const bool fetches = threadIdx.x == block_threads - 1;
  __shared__ listed_piece next;
  if (fetches) next = found.take_piece(block);
  __syncthreads();
  while (next.size > 0) {
    const listed_piece piece = next;
    sum_piece<Term>(source_from(terms, piece.first),
                    {piece.segment, {0, 0, piece.size}, piece.pieces, places + piece.place}, out,
                    record);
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

// One kernel takes both long and short segments, since each launch costs several microseconds. It
// may start while the survey runs. Its blocks for long segments come first, or `rotation` from
// last.
template <class Term, class Terms>
__global__ void __launch_bounds__(block_threads, segment_blocks_resident)
    ragged_kernel(Terms terms, ragged_segments segments, survey found, unsigned rotation,
                  meeting_place<sum_t<Term>>* places, segment_output<sum_t<Term>> out,
                  fault* record) {
  const auto accepted = [&] {
    wait_for_previous_kernel();
    return !found.counts->bad_offset.found();
  };
  const unsigned turned = blockIdx.x + rotation;
  const unsigned block = turned < gridDim.x ? turned : turned - gridDim.x;
  if (block >= found.long_blocks) {
    sum_short_ragged(terms, segments, block - found.long_blocks, found.groups, accepted, out,
                     record);
  } else if (accepted()) {
    sum_listed_pieces<Term>(terms, segments, found, block, places, out, record);
  }
  if (!accepted()) refuse_offsets(segments, found, record);
}

}  // namespace tally::detail
