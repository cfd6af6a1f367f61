// The bodies of the segmented and sparse reductions in <tally/reduce/across.hpp>.
#pragma once

#include <tally/detail/across/parts.hpp>

namespace tally::detail {

// Where a function's terms go, in a block that starts at position `first`.
template <class Term, bool Uniform>
struct block_place {
  static constexpr bool has_segments = Uniform;

  stored_t<Term>* block;
  index_t first;
  range indices;
  index_t first_segment;

  [[nodiscard]] TALLY_DETAIL_INLINE index_t segment(index_t position) const {
    return first_segment + position / indices.size();
  }
  [[nodiscard]] TALLY_DETAIL_INLINE index_t index(index_t position) const {
    return indices.first + (Uniform ? position % indices.size() : position);
  }
  TALLY_DETAIL_INLINE void store(index_t position, const Term& term) const {
    block[position - first] = stored<Term>::from(term);
  }
};

#ifdef __CUDACC__
template <class F>
struct device_segment_caller {
  F f;
  index_t segment;

  __device__ auto operator()(index_t i) const { return f(segment, i); }
};
#else
template <class F>
struct device_segment_caller;
#endif

// One segment of a function of the segment and the index, for either back end.
template <class F>
struct one_segment {
  const F* f;
  index_t segment;

  [[nodiscard]] auto tally_host_half() const { return for_segment(host_half(*f), segment); }
  [[nodiscard]] auto tally_device_half() const {
    return device_segment_caller<device_half_t<F>>{device_half(*f), segment};
  }
};

}  // namespace tally::detail

namespace tally::inline TALLY_DETAIL_COMPILER {

template <class On, class F, array Out>
void segmented_sum(const team_executor<On>& all, const detail::own_indices& segments,
                   const detail::own_indices& length, const F& f, Out&& out) {
  using namespace detail;
  using term = typename result_of_call<host_half_t<F>, index_t, index_t>::type;
  using kept = stored_t<term>;
  sum_described<kept>(all.team, all.local, segmented_sum_name, [&](part<kept>& own) {
    own.shape = {segments.get(), length.get().size()};
    own.out = output_span<sum_t<term>, Out>(out);
    const argument_checks check(all.local, segmented_sum_name);
    check.countable(segments.get().size(), length.get().size());
    check.reachable(named_array("out", own.out));
    own.fill = [&](range positions, kept* block) {
      const block_place<term, true> place{block, positions.first, length.get(),
                                          segments.get().first};
      store_results(all.local, positions, f, place);
    };
    own.sum_of = [&](index_t k) {
      return state_of(all.local, segmented_sum_name, length.get(), sum_recipe<term>{},
                      one_segment<F>{&f, segments.get().first + k});
    };
  });
}

template <class On, array Values, array Offsets, array Out>
void segmented_sum(const team_executor<On>& all, const Values& values, const Offsets& offsets,
                   Out&& out) {
  using namespace detail;
  using element = compiled_t<Values>;
  sum_described<element>(all.team, all.local, segmented_sum_name, [&](part<element>& own) {
    const auto terms = compiled_span(values);
    own.shape = part_shape::of({index_array_of(offsets), terms.size()});
    own.out = output_span<sum_t<element>, Out>(out);
    own.values = terms.data();
    const argument_checks check(all.local, segmented_sum_name);
    check.ragged(own.shape.ragged.offsets, terms.size(), named_array("out", own.out));
    check.input(named_array("values", terms), named_array("out", own.out));
  });
}

template <class On, class F, array Offsets, array Out>
void segmented_sum(const team_executor<On>& all, const detail::own_indices& indices, const F& f,
                   const Offsets& offsets, Out&& out) {
  using namespace detail;
  using term = term_of<F>;
  using kept = stored_t<term>;
  sum_described<kept>(all.team, all.local, segmented_sum_name, [&](part<kept>& own) {
    own.shape = part_shape::of({index_array_of(offsets), indices.get().size()});
    own.out = output_span<sum_t<term>, Out>(out);
    argument_checks(all.local, segmented_sum_name)
        .ragged(own.shape.ragged.offsets, indices.get().size(), named_array("out", own.out));
    own.fill = [&](range positions, kept* block) {
      store_results(all.local, positions, f,
                    block_place<term, false>{block, positions.first, indices.get(), 0});
    };
  });
}

template <class On, array Values, array Targets, array Out>
void scatter_add(const team_executor<On>& all, const Values& values, const Targets& targets,
                 Out&& out) {
  using namespace detail;
  using element = compiled_t<Values>;
  std::unique_ptr<plan_state> plan;
  sum_described<element>(all.team, all.local, scatter_add_name, [&](part<element>& own) {
    const auto sums = output_span<sum_t<element>, Out>(out);
    argument_checks(all.local, scatter_add_name)
        .scatter(named_array("values", compiled_span(values)), index_array_of(targets),
                 named_array("out", sums));
    plan = std::make_unique<plan_state>(all.local, index_array_of(targets), sums.size());
    own = planned_part(*plan, compiled_span(values).data(), sums);
  });
}

}  // namespace tally::inline TALLY_DETAIL_COMPILER
