// The survey of ragged segments: a kernel that checks the offsets, and lists the pieces of long
// segments for the next kernel to sum.
#pragma once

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

}  // namespace tally::detail
