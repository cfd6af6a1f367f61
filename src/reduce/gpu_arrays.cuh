// The bodies of gpu_arrays.
#pragma once

#include "reduce/gpu_arrays.hpp"
#include "reduce/short_array.cuh"

namespace tally::detail {

template <class T>
long_sum<sum_t<T>> gpu_arrays<T>::sum(gpu on, const char* name, span<const T> x) {
  return with_source_for_sum(x, [&](const auto& source) {
    return reduce_on_gpu(on, name, {0, x.size()}, sum_recipe<T>{}, source);
  });
}

template <class T>
void gpu_arrays<T>::sum_into(gpu on, sum_t<T>* result, span<const T> x) {
  with_source_for_sum(x, [&](const auto& source) {
    sum_into_on_gpu(on, result, {0, x.size()}, sum_recipe<T>{}, source);
  });
}

// Two arrays need not share an alignment, so they are read element by element.
template <class T>
struct product_source : index_source<product_at<T>> {
  static constexpr bool streamed = true;
};

template <class T>
long_sum<sum_t<T>> gpu_arrays<T>::dot(gpu on, span<const T> x, span<const T> y) {
  return reduce_on_gpu(on, "tally::dot", {0, x.size()}, sum_recipe<product<T>>{},
                       product_source<T>{{{x.data(), y.data()}}});
}

template <class T>
state_for<moments_recipe<T>> gpu_arrays<T>::moments(gpu on, span<const T> x) {
  return reduce_on_gpu(on, "tally::reduce", {0, x.size()}, moments_recipe<T>{},
                       array_source<T>{x.data()});
}

template <class T>
state_for<located_extreme_recipe<T>> gpu_arrays<T>::extreme(
    gpu on, span<const T> x, const located_extreme_recipe<T>& recipe) {
  return reduce_on_gpu(on, "tally::reduce", {0, x.size()}, recipe, array_source<T>{x.data()});
}

#define TALLY_INSTANTIATE(T) template struct gpu_arrays<T>;

}  // namespace tally::detail
