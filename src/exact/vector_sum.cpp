#include <tally/detail/exact/rounding.hpp>

#include "core/default_float_mode.hpp"
#include "exact/block_kernels.hpp"
#include "exact/table_total.hpp"

namespace tally::detail {

template <real T>
void add_from_bin(long_sum<T>& sum, std::uint64_t bin, std::uint64_t count, int scale) {
  // Infinities and NaN leave marks that mean nothing, in a bin that is beyond a float's range.
  if (count == 0 || !is_finite(sum)) return;
  const std::uint64_t bits = bin << exponent_table::shift;
  const auto field = static_cast<int>((bits & ieee<double>::infinity) >> 52);
  sum.add_partial({count, field - 1 + ieee<double>::least_exponent + scale, bits >> 63 != 0});
}

template void add_from_bin(long_sum<float>&, std::uint64_t, std::uint64_t, int);
template void add_from_bin(long_sum<double>&, std::uint64_t, std::uint64_t, int);

template <real T>
void add_table(long_sum<T>& sum, const exponent_table& table) {
  if (!table.in_use) return;
  for (std::uint64_t bin = 0; bin < exponent_table::bins; ++bin) {
    uint128 count = 0;
    for (const auto& copy : table.significands) count += copy[bin];
    add_from_bin(sum, bin, static_cast<std::uint64_t>(count), 0);
    add_from_bin(sum, bin, static_cast<std::uint64_t>(count >> 64), 64);
  }
}

template void add_table(long_sum<double>&, const exponent_table&);

// Each call sets the mode again, since a user's lambda may have changed it.

template <real T>
void vector_sum<T>::add(const T* terms, index_t count) {
  const default_float_mode mode;
  block_kernels<T>::add(state_, terms, count);
}

template <real T>
void vector_sum<T>::add_products(const T* a, const T* b, index_t count) {
  const default_float_mode mode;
  block_kernels<T>::add_products(state_, a, b, count);
}

template <real T>
const long_sum<T>& vector_sum<T>::total() {
  add_table(state_.sum, state_.table);
  state_.table.in_use = false;
  return state_.sum;
}

template class vector_sum<float>;
template class vector_sum<double>;

}  // namespace tally::detail
