#include <cstring>

#include "core/default_float_mode.hpp"
#include "exact/block_kernels.hpp"

namespace tally::detail {
namespace {

template <real T>
void empty_table(long_sum<T>& sum, exponent_table& table) {
  if (table.terms == 0) return;
  for (int bin = 0; bin < exponent_table::bins; ++bin) {
    double high = 0;
    double low = 0;
    for (const auto& copy : table.part[bin]) {
      high += copy[0];
      low += copy[1];
    }
    const int scale = (bin * table_scale::binades_in_bin) - ieee<double>::bias;
    sum.add_partial(high, scale);
    sum.add_partial(low, scale);
  }
  table.terms = 0;
}

}  // namespace

template <real T>
void reserve_table(long_sum<T>& sum, exponent_table& table, int count) {
  if (table.terms + count > table_scale::capacity) empty_table(sum, table);
  if (table.terms == 0) std::memset(table.part, 0, sizeof table.part);
  table.terms += count;
}

template void reserve_table(long_sum<float>&, exponent_table&, int);
template void reserve_table(long_sum<double>&, exponent_table&, int);

// Each call sets the mode again, since a user's lambda may have changed it.

template <real T>
void vector_sum<T>::add(const T* terms, index_t count) {
  const default_float_mode mode;
  block_kernels<T>::add(sum_, table_, terms, count);
}

template <real T>
void vector_sum<T>::add_products(const T* a, const T* b, index_t count) {
  const default_float_mode mode;
  block_kernels<T>::add_products(sum_, table_, a, b, count);
}

template <real T>
const long_sum<T>& vector_sum<T>::total() {
  const default_float_mode mode;
  empty_table(sum_, table_);
  return sum_;
}

template class vector_sum<float>;
template class vector_sum<double>;

}  // namespace tally::detail
