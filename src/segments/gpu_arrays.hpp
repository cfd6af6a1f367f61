// The GPU's ragged sums of arrays, whose lengths and memory have been checked.
#pragma once

#include <tally/detail/core/gpu_call.hpp>
#include <tally/reduce/scatter.hpp>

#include "reduce/element_types.hpp"

namespace tally::detail {

template <class T>
struct gpu_array_segments {
  static void sum(gpu on, const T* values, const ragged_segments& segments, sum_t<T>* out);
  static void add_groups(gpu on, const char* name, const T* values, const target_groups& groups,
                         sum_t<T>* out);
};

}  // namespace tally::detail
