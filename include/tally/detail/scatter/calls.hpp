// The bodies of the calls in <tally/reduce/scatter.hpp>.
#pragma once

#include <tally/detail/across/plans.hpp>

#ifdef __CUDACC__
#include <tally/detail/scatter/gpu_plan.cuh>
#else
namespace tally::detail {
template <class Result, class... Arguments>
void add_planned_on_gpu(const Arguments&... arguments);
}  // namespace tally::detail
#endif

namespace tally::detail {

// Compiled into the library, as array_reductions are.
template <class T>
struct TALLY_API array_scatters {
  static void add(any on, span<const T> values, const index_array& targets, span<sum_t<T>> out);
  static void add(any on, const plan_state& plan, span<const T> values, span<sum_t<T>> out);
};

inline namespace TALLY_DETAIL_COMPILER {

template <class Result>
struct element_sink {
  element_place<Result> place;

  template <class Caller>
  TALLY_DETAIL_LOOP_LAYER void take(const Caller& f, int slot, index_t element) {
    place.store(element, f(slot, element));
  }
  TALLY_DETAIL_LOOP_LAYER void end_block(int /*length*/) {}
};

template <class Result, class F, class Sum, std::size_t Arrays>
void add_planned_on_cpu(cpu on, const plan_state& plan, index_t elements, const F& f,
                        Sum* const (&outs)[Arrays]) {
  using term = stored_t<typename yield_of<Result>::term>;
  const index_t count = plan.groups().order.size;
  auto scratch = plan.borrow(Arrays * static_cast<std::size_t>(count) * sizeof(term));
  auto* terms = static_cast<term*>(scratch->data());
  run_on_threads(on, {0, elements}, lambda_grain, [&](worker& thread) {
    element_sink<Result> sink{{terms, count}};
    visit_share(thread, f, sink);
  });
  bool fits = true;
  for (Sum* const out : outs) {
    fits &= add_groups_on_cpu(on, plan.groups(), terms, out);
    terms += count;
  }
  plan.give_back(std::move(scratch));
  if (!fits) fail_integer_overflow();
}

template <executor On, class F, class... Outs>
void add_planned(On on, const plan_state& plan, const F& f, Outs&&... outs) {
  using result = term_of<F>;
  using sum_type = sum_t<typename yield_of<result>::term>;
  const index_t elements = checked_elements<result, Outs...>(on, plan, outs...);
  sum_type* const sums[] = {output_span<sum_type, Outs>(outs).data()...};
  on_back_end(on, [&]<class BackEnd>(BackEnd where) {
    if constexpr (std::is_same_v<BackEnd, cpu>) {
      add_planned_on_cpu<result>(where, plan, elements, host_half(f), sums);
    } else {
      with_device_half<On>(f, [&](const auto& device_f) {
        add_planned_on_gpu<result>(where, plan, elements, device_f, sums);
      });
    }
  });
}

}  // namespace TALLY_DETAIL_COMPILER
}  // namespace tally::detail

// The casts stand for std::forward, which Clang's analyzer takes for a reallocation of the array.
namespace tally {

template <array Values, array Targets, array Out>
void scatter_add(any on, const Values& values, const Targets& targets, Out&& out) {
  detail::array_scatters<detail::compiled_t<Values>>::add(
      on, detail::compiled_span(values), detail::index_array_of(targets),
      detail::output_span<sum_t<element_t<Values>>, Out>(out));
}

template <array Targets>
scatter_plan::scatter_plan(any on, const Targets& targets, detail::whole_count out_size)
    : state_(std::make_unique<detail::plan_state>(on, detail::index_array_of(targets),
                                                  out_size.get())) {}

template <class On, array Targets>
scatter_plan::scatter_plan(const team_executor<On>& all, const Targets& targets,
                           const detail::own_indices& out_size)
    : team_(all.team) {
  detail::collective call(all.team, detail::plan_name);
  call.attempt([&] {
    state_ = std::make_unique<detail::plan_state>(all.local, detail::index_array_of(targets),
                                                  out_size.get().size());
  });
  call.agree();
}

inline index_t scatter_plan::size() const { return state_ ? state_->groups().order.size : 0; }

inline index_t scatter_plan::out_size() const {
  return state_ ? state_->groups().segments.count() : 0;
}

inline const detail::plan_state& scatter_plan::state() const {
  if (!state_) detail::throw_empty_plan();
  return *state_;
}

template <array Values, array Out>
void scatter_plan::add(const Values& values, Out&& out) const {
  if (team_.size() > 1) {
    add(across(team_, state().on()), values, static_cast<Out&&>(out));
  } else {
    add(state().on(), values, static_cast<Out&&>(out));
  }
}

template <class On, array Values, array Out>
void scatter_plan::add(const team_executor<On>& all, const Values& values, Out&& out) const {
  detail::add_array_across<Out>(all.team, all.local, state_.get(), values, out);
}

template <array Values, array Out>
void scatter_plan::add(any on, const Values& values, Out&& out) const {
  detail::array_scatters<detail::compiled_t<Values>>::add(
      on, state(), detail::compiled_span(values),
      detail::output_span<sum_t<element_t<Values>>, Out>(out));
}

template <class F, array... Outs, class Compiler>
  requires detail::plan_function<F>
void scatter_plan::add(const F& f, Outs&&... outs) const {
  if (team_.size() > 1) {
    detail::add_planned_across(team_, state().on(), state_.get(), f, static_cast<Outs&&>(outs)...);
  } else {
    detail::add_planned(state().on(), state(), f, static_cast<Outs&&>(outs)...);
  }
}

template <class On, class F, array... Outs, class Compiler>
  requires(!array<F>)
void scatter_plan::add(const team_executor<On>& all, const F& f, Outs&&... outs) const {
  detail::add_planned_across(all.team, all.local, state_.get(), f, static_cast<Outs&&>(outs)...);
}

template <executor On, class F, array... Outs, class Compiler>
  requires(!array<F>)
void scatter_plan::add(On on, const F& f, Outs&&... outs) const {
  detail::add_planned(on, state(), f, static_cast<Outs&&>(outs)...);
}

}  // namespace tally
