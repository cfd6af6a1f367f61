#pragma once

#include <tally/detail/scatter/bin_store.hpp>

namespace tally::detail {

// The body of bins::merge. `merged` is what the last merge left, if there was one.
template <class Sum>
void merge_bins(const team& members, any on, const bin_table<Sum>& bins,
                std::shared_ptr<merged_bins>& merged);

}  // namespace tally::detail
