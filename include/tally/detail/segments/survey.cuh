// Ragged segments on the GPU. One kernel checks the offsets and lists the pieces of long segments,
// and another sums those pieces. The host never learns the shape, and so never waits.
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
  [[nodiscard]] TALLY_DETAIL_DEVICE index_t get() const { return static_cast<index_t>(~complement); }
};

struct listed_piece {
  index_t segment;
  std::uint32_t number;  // in its segment
  std::uint32_t place;
};

struct survey_counts {
  first_position bad_offset;
  std::uint32_t pieces;
  std::uint32_t places;
  std::uint32_t pieces_taken;
  std::uint32_t blocks_finished;
};

// It lies in a scratch_lease, and the long kernel leaves it all zeros again.
struct survey {
  survey_counts* counts;
  listed_piece* list;
  index_t capacity;  // of the list, which only bad offsets could overrun
  index_t piece_length;

  [[nodiscard]] TALLY_DETAIL_DEVICE index_t pieces_of(range terms) const {
    return (terms.size() + piece_length - 1) / piece_length;
  }

  TALLY_DETAIL_DEVICE void list_pieces(index_t segment, range terms) const {
    const auto pieces = static_cast<std::uint32_t>(pieces_of(terms));
    const index_t first = atomicAdd(&counts->pieces, pieces);
    const std::uint32_t place = pieces > 1 ? atomicAdd(&counts->places, 1U) : 0;
    for (std::uint32_t k = 0; k < pieces && first + k < capacity; ++k) {
      list[first + k] = {segment, k, place};
    }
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
    return index_source<terms_from<Terms>>{{terms, first}};
  }
}

template <class Term, class Terms>
__global__ void __launch_bounds__(block_threads)
    long_ragged_kernel(Terms terms, ragged_segments segments, survey found,
                       meeting_place<sum_t<Term>>* places, segment_output<sum_t<Term>> out,
                       fault* record) {
  survey_counts& counts = *found.counts;
  const bool refused = counts.bad_offset.found();
  // Bad offsets may even have wrapped the count.
  const index_t listed = refused ? found.capacity : counts.pieces;
  if (listed == 0) return;
  __shared__ std::uint32_t next;
  for (index_t k = blockIdx.x; k < listed; k = next) {
    const listed_piece entry = found.list[k];
    __syncthreads();
    if (threadIdx.x == 0) {
      found.list[k] = {};
      next = gridDim.x + atomicAdd(&counts.pieces_taken, 1U);
    }
    if (!refused) {
      const range all = segments.terms_of(entry.segment);
      const index_t first = all.first + entry.number * found.piece_length;
      const auto size = static_cast<std::uint32_t>(lesser(found.piece_length, all.last - first));
      sum_piece<Term>(source_from(terms, first),
                      {entry.segment, {0, 0, size}, found.pieces_of(all), places + entry.place}, out,
                      record);
    }
    __syncthreads();
  }
  if (!is_last_block(counts.blocks_finished) || threadIdx.x != 0) return;
  if (refused) report(*record, segments.fault_at(counts.bad_offset.get()));
  counts = {};
}

}  // namespace tally::detail
