// Array reductions: their checks, their choice of back end, and their CPU half.
#include <fmt/core.h>

#include "reduce/gpu_arrays.hpp"

namespace tally::detail {
namespace {

// Floating-point arrays go to the vector kernels as they are, with no copy into blocks.
template <real T, class Add>
long_sum<T> sum_chunks(cpu on, index_t count, const Add& add) {
  return merge_over_threads(on, {0, count}, array_grain, exact_op<T>{}, [&](worker& thread) {
    const auto sum = std::make_unique<vector_sum<T>>();  // too large for a small OMP_STACKSIZE
    for (range chunk = thread.next(); chunk.size() > 0; chunk = thread.next()) add(*sum, chunk);
    return sum->total();
  });
}

template <class Recipe, class T>
state_for<Recipe> reduce_elements(cpu on, const Recipe& recipe, span<const T> x) {
  return reduce_on_cpu(on, {0, x.size()}, array_grain, recipe, element_at<T>{x.data()});
}

}  // namespace

template <class T>
auto array_reductions<T>::sum(any on, const char* name, span<const T> x) -> total {
  require_array(on, x, name);
  if (on.is_gpu()) return gpu_arrays<T>::sum(*on.as_gpu(), name, x);
  if constexpr (real<T>) {
    return sum_chunks<T>(*on.as_cpu(), x.size(), [&](vector_sum<T>& sum, range chunk) {
      sum.add(&x[chunk.first], chunk.size());
    });
  } else {
    return reduce_elements(*on.as_cpu(), sum_recipe<T>{}, x);
  }
}

template <class T>
void array_reductions<T>::sum_into(any on, sum_t<T>* result, span<const T> x) {
  constexpr const char* name = "tally::sum_into";
  require_reachable(on, result, name);
  if (on.is_gpu()) {
    require_array(on, x, name);
    gpu_arrays<T>::sum_into(*on.as_gpu(), result, x);
  } else {
    *result = value_of(sum(on, name, x));
  }
}

template <class T>
auto array_reductions<T>::dot(any on, span<const T> x, span<const T> y) -> total {
  if (x.size() != y.size()) {
    throw exception(failure::invalid_argument,
                    fmt::format("tally::dot needs arrays of one length, and these have {} and {}",
                                x.size(), y.size()));
  }
  require_array(on, x, "tally::dot");
  require_array(on, y, "tally::dot");
  if (on.is_gpu()) return gpu_arrays<T>::dot(*on.as_gpu(), x, y);
  if constexpr (real<T>) {
    return sum_chunks<T>(*on.as_cpu(), x.size(), [&](vector_sum<T>& sum, range chunk) {
      sum.add_products(&x[chunk.first], &y[chunk.first], chunk.size());
    });
  } else {
    return reduce_on_cpu(*on.as_cpu(), {0, x.size()}, array_grain, sum_recipe<product<T>>{},
                         product_at<T>{x.data(), y.data()});
  }
}

template <class T>
auto array_reductions<T>::moments(any on, span<const T> x) -> items<total, total> {
  require_array(on, x, "tally::reduce");
  return on.is_gpu() ? gpu_arrays<T>::moments(*on.as_gpu(), x)
                     : reduce_elements(*on.as_cpu(), moments_recipe<T>{}, x);
}

template <class T>
located<T> array_reductions<T>::extreme(any on, span<const T> x, bool descending) {
  require_array(on, x, "tally::reduce");
  const located_extreme_recipe<T> recipe{order<T>(descending)};
  return recipe.finish(on.is_gpu() ? gpu_arrays<T>::extreme(*on.as_gpu(), x, recipe)
                                   : reduce_elements(*on.as_cpu(), recipe, x),
                       x.size());
}

#define TALLY_INSTANTIATE(T) template struct array_reductions<T>;
TALLY_FOR_EACH_ELEMENT(TALLY_INSTANTIATE)

}  // namespace tally::detail
