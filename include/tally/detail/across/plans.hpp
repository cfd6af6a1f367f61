// A scatter_plan's additions across a team.
#pragma once

#include <tally/detail/across/parts.hpp>
#include <tally/detail/scatter/plan_state.hpp>

namespace tally::detail {

template <class T>
part<T> planned_part(const plan_state& plan, const T* values, span<sum_t<T>> out) {
  return {part_shape::of(plan.groups().segments), out, true, values, plan.groups().order, {}, {}};
}

// Where an element's terms go: each array's lie together, in the order of the targets.
template <class Result>
struct element_place {
  static constexpr bool has_segments = false;
  using yield = yield_of<Result>;

  stored_t<typename yield::term>* __restrict terms;
  index_t count;

  [[nodiscard]] TALLY_DETAIL_INLINE index_t index(index_t element) const { return element; }
  TALLY_DETAIL_INLINE void store(index_t element, const Result& result) const {
    store_terms<Result>(result, terms + element * yield::targets, 1, count,
                        std::make_index_sequence<yield::arrays>{});
  }
};

// Here and below, a null plan is an empty one, which fails on every PE.
template <class Out, array Values>
void add_array_across(const team& members, any on, const plan_state* plan, const Values& values,
                      std::remove_reference_t<Out>& out) {
  using element = compiled_t<Values>;
  sum_described<element>(members, on, plan_name, [&](part<element>& own) {
    const auto sums = output_span<sum_t<element>, Out>(out);
    if (plan == nullptr) throw_empty_plan();
    plan->check(on, {"values", compiled_span(values)}, {"out", sums});
    own = planned_part(*plan, compiled_span(values).data(), sums);
  });
}

inline namespace TALLY_DETAIL_COMPILER {

template <executor On, class F, class... Outs>
void add_planned_across(const team& members, On on, const plan_state* plan, const F& f,
                        Outs&&... outs) {
  using result = term_of<F>;
  using kept = stored_t<typename yield_of<result>::term>;
  constexpr index_t arrays = sizeof...(Outs);
  std::string name = sum_name<kept>(plan_name);
  if (arrays != 1) name += " into " + std::to_string(arrays) + " arrays";
  collective call(members, name);
  buffer<kept> terms;
  part<kept> parts[sizeof...(Outs)];
  call.attempt([&] {
    if (plan == nullptr) throw_empty_plan();
    const index_t count = plan->groups().order.size;
    const index_t elements = checked_elements<result, Outs...>(on, *plan, outs...);
    terms = buffer<kept>(on, count * arrays);
    store_results(on, {0, elements}, f, element_place<result>{terms.data(), count});
    const span<sum_t<kept>> sums[] = {output_span<sum_t<kept>, Outs>(outs)...};
    for (index_t k = 0; k < arrays; ++k) {
      parts[k] = planned_part<kept>(*plan, terms.data() + k * count, sums[k]);
    }
  });
  sum_parts<kept>(call, on, {parts, arrays});
}

}  // namespace TALLY_DETAIL_COMPILER
}  // namespace tally::detail
