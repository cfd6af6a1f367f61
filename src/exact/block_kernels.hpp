// The vector kernels behind vector_sum, for the instruction set in use. They assume the default
// floating-point mode.
#pragma once

#include <tally/detail/exact/vector_sum.hpp>
#include <tally/exact.hpp>

namespace tally::detail {

template <real T>
struct block_kernels {
  static void add(vector_sum_state<T>& state, const T* terms, index_t count);
  static void add_products(vector_sum_state<T>& state, const T* a, const T* b, index_t count);
};

// Adds `count * 2^scale` of a table bin's units to the sum.
template <real T>
void add_from_bin(long_sum<T>& sum, std::uint64_t bin, std::uint64_t count, int scale);

}  // namespace tally::detail
