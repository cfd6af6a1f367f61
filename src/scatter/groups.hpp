// Sorting terms by target, on each back end. It is a counting sort, since order within a target
// does not matter to an exact sum.
#pragma once

#include <tally/reduce/scatter.hpp>

namespace tally::detail {

// CUDA's atomics take only this spelling of 64 bits, and the host reads it as std::int64_t.
#ifdef __CUDACC__
using wide_position = unsigned long long;
#else
using wide_position = std::uint64_t;
#endif

struct target_list {
  index_array targets;
  index_t out_size;

  [[nodiscard]] TALLY_DETAIL_INLINE bool is_good(index_t target) const {
    return targets.is_below(target, out_size);
  }
  [[nodiscard]] TALLY_DETAIL_INLINE fault fault_at(index_t position) const {
    return {fault_kind::target, position, targets.true_value(position), out_size};
  }

  // Positions among the terms take 32 bits where that is enough.
  [[nodiscard]] bool has_wide_positions() const { return targets.size > UINT32_MAX; }
  [[nodiscard]] std::size_t position_size() const { return has_wide_positions() ? 8 : 4; }

  // For arrays of `out_size + 1` and `targets.size` positions.
  [[nodiscard]] target_groups groups_in(const void* offsets, const void* order) const {
    return {{{offsets, out_size + 1, has_wide_positions()}, targets.size},
            {order, targets.size, has_wide_positions()}};
  }

  // Calls `run` with a zero of the positions' type.
  template <class Run>
  void with_position_type(const Run& run) const {
    if (has_wide_positions()) {
      run(wide_position{});
    } else {
      run(std::uint32_t{});
    }
  }
};

// Each throws for the first bad target, and otherwise fills the arrays of `groups_in`. On the GPU
// it waits, and returns whether the groups are `all_small`.
void group_on_cpu(cpu on, const target_list& list, void* offsets, void* order);
bool group_on_gpu(gpu on, const target_list& list, void* offsets, void* order);

template <class T>
void scatter_on_cpu(cpu on, const T* values, const target_list& list, sum_t<T>* out);
template <class T>
void scatter_on_gpu(gpu on, const T* values, const target_list& list, sum_t<T>* out);

}  // namespace tally::detail
