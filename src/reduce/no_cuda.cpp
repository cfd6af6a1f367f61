// gpu_arrays in a build without CUDA.
#include "core/gpu_memory.hpp"
#include "reduce/gpu_arrays.hpp"

namespace tally::detail {

template <class T>
long_sum<sum_t<T>> gpu_arrays<T>::sum(gpu /*on*/, const char* /*name*/, span<const T> /*x*/) {
  throw_no_gpu();
}

template <class T>
void gpu_arrays<T>::sum_into(gpu /*on*/, sum_t<T>* /*result*/, span<const T> /*x*/) {
  throw_no_gpu();
}

template <class T>
long_sum<sum_t<T>> gpu_arrays<T>::dot(gpu /*on*/, span<const T> /*x*/, span<const T> /*y*/) {
  throw_no_gpu();
}

template <class T>
state_for<moments_recipe<T>> gpu_arrays<T>::moments(gpu /*on*/, span<const T> /*x*/) {
  throw_no_gpu();
}

template <class T>
state_for<located_extreme_recipe<T>> gpu_arrays<T>::extreme(
    gpu /*on*/, span<const T> /*x*/, const located_extreme_recipe<T>& /*recipe*/) {
  throw_no_gpu();
}

#define TALLY_INSTANTIATE(T) template struct gpu_arrays<T>;
TALLY_FOR_EACH_ELEMENT(TALLY_INSTANTIATE)

}  // namespace tally::detail
