// Scatters of arrays: their checks, and their choice of back end.
#include "scatter/groups.hpp"
#include "segments/gpu_arrays.hpp"

namespace tally::detail {

template <class T>
void array_scatters<T>::add(any on, span<const T> values, const index_array& targets,
                            span<sum_t<T>> out) {
  argument_checks(on, scatter_add_name).scatter({"values", values}, targets, {"out", out});
  const target_list list{targets, out.size()};
  if (on.is_gpu()) {
    scatter_on_gpu(*on.as_gpu(), values.data(), list, out.data());
  } else {
    scatter_on_cpu(*on.as_cpu(), values.data(), list, out.data());
  }
}

template <class T>
void array_scatters<T>::add(any on, const plan_state& plan, span<const T> values,
                            span<sum_t<T>> out) {
  plan.check(on, {"values", values}, {"out", out});
  if (on.is_gpu()) {
    gpu_array_segments<T>::add_groups(*on.as_gpu(), plan_name, values.data(), plan.groups(),
                                      out.data());
  } else if (!add_groups_on_cpu(*on.as_cpu(), plan.groups(), values.data(), out.data())) {
    fail_integer_overflow();
  }
}

#define TALLY_INSTANTIATE(T) template struct array_scatters<T>;
TALLY_FOR_EACH_ELEMENT(TALLY_INSTANTIATE)

}  // namespace tally::detail
