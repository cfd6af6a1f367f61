// A plan's function on the GPU: one kernel stores its terms, and a segmented sum gathers them.
#pragma once

#include <tally/detail/scatter/plan_state.hpp>

namespace tally::detail {

// The terms for one target of every element lie together. So the stores of neighbouring elements
// coalesce, and on a mesh the loads of neighbouring nodes do too.
template <class Term, int Targets = 1>
struct gathered_terms {
  const Term* values;
  index_array order;
  index_t elements = 0;

  TALLY_DETAIL_DEVICE Term operator()(index_t /*segment*/, index_t k) const {
    const auto position = static_cast<std::uint64_t>(order[k]);
    return values[position % Targets * static_cast<std::uint64_t>(elements) + position / Targets];
  }
};

template <class Term, int Targets>
void add_gathered(const gpu_call& call, const target_groups& groups,
                  const gathered_terms<Term, Targets>& terms, sum_t<Term>* out) {
  const segment_output<sum_t<Term>> adding{out, true};
  if (groups.known_short) {
    sum_known_short(call, groups.segments, terms, adding);
  } else {
    sum_ragged<Term>(call, groups.segments, terms, adding);
  }
}

template <class Result, class F>
struct element_storer {
  using yield = yield_of<Result>;

  F f;
  stored_t<typename yield::term>* terms;
  index_t elements;

  TALLY_DETAIL_DEVICE void operator()(index_t element) const {
    store_terms<Result>(f(element), terms + element, elements, elements * yield::targets,
                        std::make_index_sequence<yield::arrays>{});
  }
};

template <class Result, class F, class Sum, std::size_t Arrays>
void add_planned_on_gpu(gpu on, const plan_state& plan, index_t elements, const F& f,
                        Sum* const (&outs)[Arrays]) {
  using term = stored_t<typename yield_of<Result>::term>;
  const gpu_call call(on, plan_name);
  const target_groups& groups = plan.groups();
  const index_t count = groups.order.size;
  const stream_memory scratch(call, Arrays * static_cast<std::size_t>(count) * sizeof(term));
  auto* terms = static_cast<term*>(scratch.data());
  for_each_on_gpu(on, {0, elements}, element_storer<Result, F>{f, terms, elements});
  for (Sum* const out : outs) {
    add_gathered(call, groups,
                 gathered_terms<term, yield_of<Result>::targets>{terms, groups.order, elements},
                 out);
    terms += count;
  }
}

}  // namespace tally::detail
