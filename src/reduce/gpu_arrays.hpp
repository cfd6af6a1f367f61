// The GPU's half of array_reductions, whose arguments have been checked.
#pragma once

#include <tally/reduce/scalar.hpp>

#include "reduce/element_types.hpp"

namespace tally::detail {

template <class T>
struct product_at {
  const T* x;
  const T* y;
  TALLY_DETAIL_INLINE product<T> operator()(index_t i) const { return {x[i], y[i]}; }
};

template <class Recipe>
using state_for = typename decltype(Recipe::op)::state;

template <class T>
struct gpu_arrays {
  static long_sum<sum_t<T>> sum(gpu on, const char* name, span<const T> x);
  static void sum_into(gpu on, sum_t<T>* result, span<const T> x);
  static long_sum<sum_t<T>> dot(gpu on, span<const T> x, span<const T> y);
  static state_for<moments_recipe<T>> moments(gpu on, span<const T> x);
  static state_for<located_extreme_recipe<T>> extreme(gpu on, span<const T> x,
                                                      const located_extreme_recipe<T>& recipe);
};

}  // namespace tally::detail
