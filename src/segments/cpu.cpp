// Shares segments among the CPU's threads.
//
// Threads take chunks of *places*: one for each term, and one more for each segment, so that empty
// segments count too. A short segment goes whole to the chunk in which it starts. A long one is cut
// wherever the chunks end, and the thread that brings its last part rounds it.
#include <algorithm>
#include <atomic>
#include <map>
#include <optional>

#include "core/chunks.hpp"
#include "reduce/element_types.hpp"
#include "segments/cpu_short.hpp"

namespace tally::detail {
namespace {

index_t count_of(const uniform_segments& segments) { return segments.count; }
index_t count_of(const ragged_segments& segments) { return segments.count(); }

// Also for the segment past the last.
index_t start_of(const uniform_segments& segments, index_t s) { return s * segments.length; }
index_t start_of(const ragged_segments& segments, index_t s) { return segments.offsets[s]; }

template <class Term>
void add_block(cpu_collector<exact_op<Term>>& collector, const Term* terms, int count) {
  if constexpr (real<Term>) {
    collector.add_in_place(terms, count);
  } else {
    for (int slot = 0; slot < count; ++slot) collector.put(slot, terms[slot]);
    collector.end_block(count);
  }
}

template <class Sum>
struct partial_sum {
  long_sum<Sum> sum{};
  index_t terms = 0;
};

template <class Term, class Segments>
class shared_segments {
  using sum_type = sum_t<Term>;

 public:
  shared_segments(const Segments& segments, const term_feed<Term>& feed,
                  segment_output<sum_type> out)
      : segments_(segments), feed_(feed), out_(out) {}

  bool sum(cpu on) {
    const int threads = thread_count(on);
    if (count_of(segments_) == 0) return true;
    const range places{place_of(0), place_of(count_of(segments_))};
    // With few terms, which may be dear, even short segments are cut to give every thread some.
    if (threads > 1 && feed_.grain() == lambda_grain) {
      longest_whole_ = std::clamp<index_t>(places.size() / threads / 4, 1, block_length);
    }
    run_on_threads(on, places, feed_.grain(), [&](worker& thread) {
      const auto state = std::make_unique<thread_state>();  // too large for a small OMP_STACKSIZE
      for (range chunk = thread.next(); chunk.size() > 0; chunk = thread.next()) {
        sum_chunk(thread, *state, chunk);
      }
      hand_in(thread, *state);
    });
    return fits_;
  }

 private:
  struct thread_state {
    thread_state() {}  // NOLINT(modernize-use-equals-default): that would zero the block

    alignas(64) Term block[block_length];
    // The long segment that the thread is in.
    std::optional<cpu_collector<exact_op<Term>>> open;
    index_t open_segment = -1;
    index_t open_terms = 0;
    short_run run;
  };

  [[nodiscard]] index_t start(index_t s) const { return start_of(segments_, s); }
  [[nodiscard]] index_t length(index_t s) const { return start(s + 1) - start(s); }
  [[nodiscard]] index_t place_of(index_t s) const { return start(s) + s; }

  [[nodiscard]] index_t segment_at(index_t place) const {
    index_t first = 0;
    for (index_t last = count_of(segments_); last - first > 1;) {
      const index_t middle = first + ((last - first) / 2);
      (place_of(middle) <= place ? first : last) = middle;
    }
    return first;
  }

  void sum_chunk(worker& thread, thread_state& state, range chunk) {
    for (index_t s = segment_at(chunk.first); place_of(s) < chunk.last;) {
      if (length(s) > longest_whole_) {
        add_part(thread, state, s,
                 {std::max(start(s), chunk.first - s), std::min(start(s + 1), chunk.last - s)});
        ++s;
      } else {
        s += place_of(s) < chunk.first ? 1 : sum_run(state, s, chunk.last);
      }
    }
  }

  // Takes as many short segments as fit in a block, and returns how many.
  int sum_run(thread_state& state, index_t first, index_t last_place) {
    const Segments segments = segments_;
    const index_t longest = longest_whole_;
    const index_t base = start(first);
    int count = 0;
    index_t terms = 0;
    while (count < short_run::most_segments && base + terms + first + count < last_place) {
      const index_t with_next = start_of(segments, first + count + 1) - base;
      if (with_next > block_length || with_next - terms > longest) break;
      terms = with_next;
      state.run.bounds[++count] = static_cast<int>(terms);
    }
    state.run.count = count;
    const Term* const block = terms > 0 ? feed_({base, base + terms}, state.block) : state.block;
    if (!sum_short_run(state.run, short_terms<Term>{block, {out_.sums + first, out_.adds}}))
      fits_ = false;
    return count;
  }

  void add_part(worker& thread, thread_state& state, index_t segment, range terms) {
    if (terms.size() == 0) return;
    if (segment != state.open_segment) {
      hand_in(thread, state);
      state.open_segment = segment;
    }
    auto& collector = state.open ? *state.open : state.open.emplace(exact_op<Term>{});
    state.open_terms += terms.size();
    while (terms.size() > 0) {
      const auto count = static_cast<int>(std::min<index_t>(terms.size(), block_length));
      add_block(collector, feed_({terms.first, terms.first + count}, state.block), count);
      terms.first += count;
    }
  }

  void hand_in(worker& thread, thread_state& state) {
    if (!state.open) return;
    const index_t segment = state.open_segment;
    partial_sum<sum_type> part{state.open->total(), std::exchange(state.open_terms, 0)};
    state.open.reset();
    if (part.terms < length(segment)) {
      const std::scoped_lock<worker> merging(thread);
      partial_sum<sum_type>& so_far = unfinished_[segment];
      so_far.sum.merge(part.sum);
      so_far.terms += part.terms;
      if (so_far.terms < length(segment)) return;
      part = so_far;
      unfinished_.erase(segment);
    }
    if (out_.adds) enter(out_.sums[segment], part.sum);
    if (!store_if_it_fits(round_sum(part.sum), out_.sums[segment])) fits_ = false;
  }

  Segments segments_;
  term_feed<Term> feed_;
  segment_output<sum_type> out_;
  index_t longest_whole_ = block_length;
  std::map<index_t, partial_sum<sum_type>> unfinished_;
  std::atomic<bool> fits_ = true;
};

}  // namespace

void require_good_offsets(cpu on, const ragged_segments& segments) {
  const auto bad = first_index(on, segments.offsets.size, array_grain, [segments](index_t i) {
    return segments.ends_badly(segments.ending_at(i));
  });
  if (bad) throw_fault(segments.fault_at(*bad));
}

template <class Term>
bool cpu_segments<Term>::sum(cpu on, uniform_segments segments, const term_feed<Term>& feed,
                             output out) {
  return shared_segments<Term, uniform_segments>(segments, feed, out).sum(on);
}

template <class Term>
bool cpu_segments<Term>::sum(cpu on, const ragged_segments& segments, const term_feed<Term>& feed,
                             output out) {
  return shared_segments<Term, ragged_segments>(segments, feed, out).sum(on);
}

#define TALLY_INSTANTIATE(T) template struct cpu_segments<T>;
TALLY_FOR_EACH_SUM(TALLY_INSTANTIATE)
TALLY_FOR_EACH_PRODUCT(TALLY_INSTANTIATE)

}  // namespace tally::detail
