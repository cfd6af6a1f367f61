// The GPU's half of array_reductions, whose arguments have been checked.
#pragma once

#include <tally/reduce.hpp>

// Every element type that the library is compiled for.
#define TALLY_FOR_EACH_INTEGER(X) \
  X(std::int8_t)                  \
  X(std::int16_t)                 \
  X(std::int32_t)                 \
  X(std::int64_t) X(std::uint8_t) X(std::uint16_t) X(std::uint32_t) X(std::uint64_t)
#define TALLY_FOR_EACH_ELEMENT(X) X(float) X(double) TALLY_FOR_EACH_INTEGER(X)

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
