// The part of a vector sum that is still in its table.
#pragma once

#include <tally/detail/exact/vector_sum.hpp>

namespace tally::detail {

template <real T>
void add_table(long_sum<T>& sum, const exponent_table& table);

}  // namespace tally::detail
