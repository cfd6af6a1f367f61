// Merges the writers' sums for each bin, and rounds them.
#pragma once

#include <span>

#include "c_interface/writer.hpp"

namespace tally::detail::c_interface {

enum class old_values : bool { overwrite, add };

// The writers have no terms waiting.
template <real Out>
void store_totals(std::span<const std::unique_ptr<bin_writer>> writers, index_t bins, Out* out,
                  old_values old);

}  // namespace tally::detail::c_interface
