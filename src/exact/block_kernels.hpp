// The vector kernels behind vector_sum, for the instruction set in use. They assume the default
// floating-point mode.
#pragma once

#include <tally/detail/exact/vector_sum.hpp>

namespace tally::detail {

template <real T>
struct block_kernels {
  static void add(long_sum<T>& sum, exponent_table& table, const T* terms, index_t count);
  static void add_products(long_sum<T>& sum, exponent_table& table, const T* a, const T* b,
                           index_t count);
};

// A bin's terms are scaled to under 2^16, in units of 2^-52, and cut in two at 2^-18. Each part
// then has 34 bits, so a double holds the sum of 2^19.
struct table_scale {
  static constexpr int binades_in_bin = 16;
  static constexpr int cut_exponent = -18;
  static constexpr int capacity = 1 << 19;
};

// Makes room for `count` more terms, emptying the table into `sum` if need be.
template <real T>
void reserve_table(long_sum<T>& sum, exponent_table& table, int count);

}  // namespace tally::detail
