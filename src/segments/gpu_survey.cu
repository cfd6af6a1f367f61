#include "segments/sweep.cuh"

namespace tally::detail {
namespace {

// Its indices are the positions of the offsets.
struct survey_pass : plain_pass {
  ragged_segments segments;
  survey found;

  [[nodiscard]] TALLY_DETAIL_DEVICE static bool begin() {
    allow_next_kernel();
    return true;
  }

  [[nodiscard]] TALLY_DETAIL_DEVICE range load(index_t position) const {
    return segments.ending_at(position);
  }

  TALLY_DETAIL_DEVICE void apply(index_t position, range terms) const {
    if (segments.ends_badly(terms)) {
      found.counts->bad_offset.note(position);
    } else if (terms.first >= 0 && terms.size() > found.groups.longest) {
      found.list_pieces(position - 1, terms);
    }
  }
};

}  // namespace

void survey_segments(const gpu_call& call, const ragged_segments& segments, const survey& found) {
  sweep(call, segments.offsets.size, survey_pass{{}, segments, found});
}

}  // namespace tally::detail
