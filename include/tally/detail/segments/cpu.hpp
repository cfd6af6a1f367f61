// Segments on the CPU. The library cuts the work and adds, and asks here for blocks of terms.
#pragma once

#include <tally/detail/segments/shape.hpp>

namespace tally::detail {

// The library adds terms of these types, which hold the others.
template <class Term>
struct stored {
  using type = sum_t<Term>;
  TALLY_DETAIL_INLINE static type from(Term x) { return x; }
};

template <class Factor>
struct stored<product<Factor>> {
  using type = product<sum_t<Factor>>;
  TALLY_DETAIL_INLINE static type from(product<Factor> x) { return type(x.a, x.b); }
};

template <class Term>
using stored_t = typename stored<Term>::type;

// Gives up to `block_length` terms: in `block`, or where they already lie. The terms of uniform
// segments are numbered on from one segment to the next.
template <class Term>
class term_feed {
 public:
  // It refers to `fetch`. A thread is worth waking for `grain` terms.
  template <class Fetch>
  term_feed(const Fetch& fetch, index_t grain)
      : call_([](const void* context, range terms, Term* block) -> const Term* {
          return (*static_cast<const Fetch*>(context))(terms, block);
        }),
        context_(&fetch),
        grain_(grain) {}

  const Term* operator()(range terms, Term* block) const { return call_(context_, terms, block); }
  [[nodiscard]] index_t grain() const { return grain_; }

 private:
  const Term* (*call_)(const void* context, range terms, Term* block);
  const void* context_;
  index_t grain_;
};

// Throws for the first bad offset.
TALLY_API void require_good_offsets(cpu on, const ragged_segments& segments);

template <class Term>
struct TALLY_API cpu_segments {
  using output = segment_output<sum_t<Term>>;

  // Each returns whether every total fits.
  [[nodiscard]] static bool sum(cpu on, uniform_segments segments, const term_feed<Term>& feed,
                                output out);
  // The offsets are good.
  [[nodiscard]] static bool sum(cpu on, const ragged_segments& segments,
                                const term_feed<Term>& feed, output out);
};

// One segment of a function of the segment and the index.
template <class F>
struct segment_caller {
  local_copy<F> f;
  index_t segment;

  template <class... Rest>
  TALLY_DETAIL_LOOP_LAYER decltype(auto) operator()(index_t i, Rest&... rest) const {
    return f(segment, i, rest...);
  }
};

// A function that wraps another, as with_rng does, binds the segment itself.
template <class F>
auto for_segment(const F& f, index_t segment) {
  if constexpr (requires { f.template tally_for_segment<segment_caller>(segment); }) {
    return f.template tally_for_segment<segment_caller>(segment);
  } else {
    return segment_caller<F>{f, segment};
  }
}

template <class Term>
struct storing_sink {
  stored_t<Term>* __restrict block;

  template <class Caller>
  TALLY_DETAIL_LOOP_LAYER void take(const Caller& f, int slot, index_t i) {
    block[slot] = stored<Term>::from(f(slot, i));
  }
  TALLY_DETAIL_LOOP_LAYER void end_block(int /*length*/) {}
};

// Its indices are whole segments.
template <class Term>
struct segment_storing_sink {
  stored_t<Term>* __restrict block;
  index_t first_index;
  int length;

  template <class Caller>
  TALLY_DETAIL_LOOP_LAYER void take(const Caller& f, int slot, index_t segment) {
    const auto terms = f(slot, segment);
    for (int i = 0; i < length; ++i)
      block[slot * length + i] = stored<Term>::from(terms(first_index + i));
  }
  TALLY_DETAIL_LOOP_LAYER void end_block(int /*length*/) {}
};

template <class F>
struct segment_binder {
  local_copy<F> f;
  TALLY_DETAIL_LOOP_LAYER auto operator()(index_t segment) const { return for_segment(f, segment); }
};

inline namespace TALLY_DETAIL_COMPILER {

template <class Term, class F>
bool sum_segments_on_cpu(cpu on, uniform_segments segments, index_t first_index, const F& f,
                         sum_t<Term>* out) {
  using kept = stored_t<Term>;
  // Under this, a call for each segment would cost more than its terms.
  constexpr index_t least_for_own_loop = 16;
  const index_t length = segments.length;
  const vector_level level = current_vector_level();
  const auto fetch = [&](range terms, kept* block) {
    index_t segment = segments.first + terms.first / length;
    index_t first = terms.first % length;
    if (length < least_for_own_loop && first == 0 && terms.size() % length == 0) {
      segment_storing_sink<Term> sink{block, first_index, static_cast<int>(length)};
      visit_range(level, segment_binder<F>{f}, {segment, segment + terms.size() / length}, sink);
      return block;
    }
    for (index_t done = 0; done < terms.size(); first = 0) {
      const index_t count = lesser(length - first, terms.size() - done);
      storing_sink<Term> sink{block + done};
      visit_range(level, for_segment(f, segment++),
                  {first_index + first, first_index + first + count}, sink);
      done += count;
    }
    return block;
  };
  return cpu_segments<kept>::sum(on, segments, {fetch, lambda_grain}, {out});
}

template <class Term, class F>
bool sum_segments_on_cpu(cpu on, const ragged_segments& segments, index_t first_index, const F& f,
                         sum_t<Term>* out) {
  require_good_offsets(on, segments);
  const vector_level level = current_vector_level();
  const auto fetch = [&](range terms, stored_t<Term>* block) {
    storing_sink<Term> sink{block};
    visit_range(level, f, {first_index + terms.first, first_index + terms.last}, sink);
    return block;
  };
  return cpu_segments<stored_t<Term>>::sum(on, segments, {fetch, lambda_grain}, {out});
}

}  // namespace TALLY_DETAIL_COMPILER
}  // namespace tally::detail
