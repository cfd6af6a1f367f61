// Segments on the GPU, from the host's side: it picks the kernels and their shapes.
#pragma once

#include <bit>
#include <tally/detail/segments/survey.cuh>

namespace tally::detail {

// The bytes of one scratch allocation, as arrays are laid out in it.
class scratch_layout {
 public:
  template <class T>
  struct part {
    std::size_t offset;
    T* in(void* memory) const { return reinterpret_cast<T*>(static_cast<char*>(memory) + offset); }
  };

  template <class T>
  part<T> add(index_t count) {
    constexpr std::size_t alignment = 128;  // a cache line
    const std::size_t offset = (bytes_ + alignment - 1) / alignment * alignment;
    bytes_ = offset + static_cast<std::size_t>(count) * sizeof(T);
    return {offset};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_ = 0;
};

constexpr index_t divide_up(index_t a, index_t b) { return a / b + (a % b != 0 ? 1 : 0); }

inline index_t threads_to_fill(const gpu_call& call) {
  return index_t{1024} * call.multiprocessors();
}

// Merging lanes costs more than adding a term, so a lane should have a batch of them or more. A
// group still grows past that while it would leave the GPU idle.
inline int group_shift_for(const gpu_call& call, index_t segments, index_t length) {
  int shift = 0;
  while ((1 << shift) < warp_lanes &&
         (length >> (shift + 1) >= (shift < 2 ? 1 : 2) * lane_batch ||
          (length >> shift > 1 && segments << shift < threads_to_fill(call)))) {
    ++shift;
  }
  return shift;
}

inline int blocks_for_groups(index_t segments, int group_shift) {
  return static_cast<int>(divide_up(segments << group_shift, block_threads));
}

// Enough pieces to even out the blocks' finishing, and no more, since each pays for a long sum.
inline index_t piece_length_for(const gpu_call& call, index_t terms, index_t least, index_t most) {
  const index_t pieces = index_t{16} * call.multiprocessors();
  return static_cast<index_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::clamp(terms / pieces, least, most))));
}

template <class Sum, class Terms>
void sum_short_uniform(const gpu_call& call, uniform_segments segments, const Terms& terms,
                       Sum* out) {
  std::optional<scratch_lease> lease;
  if (integer<Sum>) lease.emplace(call, 0, 0);
  const int shift = group_shift_for(call, segments.count, segments.length);
  const index_t in_launch = slice::max_size / greater<index_t>(segments.length, 1);
  for (index_t first = 0; first < segments.count; first += in_launch) {
    const range part{first, lesser(first + in_launch, segments.count)};
    launcher<short_uniform_kernel<Sum, Terms>>::launch(
        call, blocks_for_groups(part.size(), shift), terms, part, static_cast<int>(segments.length),
        shift, out, lease ? lease->fault_record() : nullptr);
  }
  if (lease) lease->finish_queued();
}

template <class Term, class Terms>
void sum_long_uniform(const gpu_call& call, uniform_segments segments, const Terms& terms,
                      sum_t<Term>* out) {
  using place = meeting_place<sum_t<Term>>;
  const index_t piece_length = piece_length_for(call, segments.count * segments.length,
                                                block_threads, slice::max_size / max_blocks);
  const index_t in_segment = divide_up(segments.length, piece_length);
  const index_t in_launch =
      in_segment > 1 ? max_blocks : slice::max_size / segments.length;
  const index_t places = in_segment > 1 ? lesser(segments.count, in_launch / in_segment + 2) : 0;
  scratch_lease lease(call, static_cast<std::size_t>(places) * sizeof(place), 0);
  const uniform_pieces<sum_t<Term>> pieces{segments.length, piece_length, in_segment,
                                           static_cast<place*>(lease.device()), places};
  const index_t total = segments.count * in_segment;
  for (index_t first = 0; first < total; first += in_launch) {
    launcher<long_uniform_kernel<Term, Terms>>::launch(
        call, static_cast<int>(lesser(in_launch, total - first)), terms, pieces, first, out,
        lease.fault_record());
  }
  lease.finish_queued();
}

template <class Term, class F>
void sum_segments_on_gpu(gpu on, uniform_segments segments,
                         const F& f, sum_t<Term>* out) {
  const gpu_call call(on, segmented_sum_name);
  if (segments.count == 0) return;
  const bool warps_fill_gpu = segments.count * warp_lanes >= threads_to_fill(call);
  if (segments.length <= (warps_fill_gpu ? longest_short_segment : block_threads)) {
    sum_short_uniform(call, segments, f, out);
  } else {
    sum_long_uniform<Term>(call, segments, f, out);
  }
}

// Queues the sums of ragged segments, whose terms are `terms(segment, i)`. If the offsets are known
// to be good and every segment short, there is nothing to survey.
template <class Term, class Terms>
void sum_ragged(const gpu_call& call, const ragged_segments& segments, bool known_short,
                const Terms& terms, segment_output<sum_t<Term>> out) {
  using sum_type = sum_t<Term>;
  if (segments.offsets.size == 0) return;
  const index_t piece_length = piece_length_for(call, segments.terms, 2 * longest_short_segment,
                                                index_t{1} << 28);
  const index_t cut_segments = known_short ? 0 : segments.terms / piece_length;
  const index_t capacity =
      known_short ? 0 : segments.terms / longest_short_segment + cut_segments + 1;
  scratch_layout layout;
  const auto counts = layout.add<survey_counts>(1);
  const auto list = layout.add<listed_piece>(capacity);
  const auto places = layout.add<meeting_place<sum_type>>(cut_segments);
  scratch_lease lease(call, layout.bytes(), 0);
  const survey found{counts.in(lease.device()), list.in(lease.device()), capacity, piece_length};

  if (!known_short) survey_segments(call, segments, found);
  if (segments.count() > 0) {
    const int shift = group_shift_for(call, segments.count(), segments.terms / segments.count());
    launcher<short_ragged_kernel<sum_type, Terms>>::launch(
        call, blocks_for_groups(segments.count(), shift), terms, segments, shift,
        known_short ? nullptr : &found.counts->bad_offset.complement, out, lease.fault_record());
  }
  if (!known_short) {
    using kernel = launcher<long_ragged_kernel<Term, Terms>>;
    kernel::launch(call, static_cast<int>(lesser<index_t>(capacity, kernel::resident_blocks(call))),
                   terms, segments, found, places.in(lease.device()), out, lease.fault_record());
  }
  lease.finish_queued();
}

template <class F>
struct flat_terms {
  F f;
  TALLY_DETAIL_DEVICE auto operator()(index_t /*segment*/, index_t i) const { return f(i); }
};

template <class Term, class F>
void sum_segments_on_gpu(gpu on, const ragged_segments& segments,
                         const F& f, sum_t<Term>* out) {
  const gpu_call call(on, segmented_sum_name);
  sum_ragged<Term>(call, segments, false, flat_terms<F>{f}, {out});
}

}  // namespace tally::detail
