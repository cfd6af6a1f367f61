// Rows of limbs in an executor's memory, where a PE adds its own terms before a merge.
#pragma once

#include <tally/detail/across/parts.hpp>
#include <tally/detail/scatter/bin_store.hpp>

#include "across/limb_rows.hpp"

namespace tally::detail {

// Terms that lie at `values[position - first]`, or where `order` says.
template <class T>
struct term_array {
  const T* values;
  index_t first;
  index_array order;
};

// Which of a PE's segments a table holds, and the column of the first.
struct table_columns {
  range segments;
  index_t first_column;
};

template <class Sum>
class row_table {
 public:
  // It never carries, so drain it after this many terms.
  static constexpr index_t most_terms = index_t{1} << 28;

  row_table(any on, const char* name, index_t columns);

  // The positions are all in those segments.
  template <class T>
  void add_terms(const part_shape& shape, table_columns columns, range positions,
                 const term_array<T>& terms);

  void load_bins(const bin_table<Sum>& bins, range which);

  // Adds the table to `sums`, and empties it.
  void drain(limb_rows& sums);

  // Overwrites the bins from `first` on.
  void store_bins(const limb_rows& sums, const bin_table<Sum>& bins, index_t first);

 private:
  void empty_row(int word);

  any on_;
  const char* name_;
  index_t columns_;
  buffer<std::int64_t> words_;  // a flag for each row, whether it is in use, and then the rows
};

}  // namespace tally::detail
