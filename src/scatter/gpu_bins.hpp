// The GPU's half of bin_store.
#pragma once

#include <tally/reduce/bins.hpp>

namespace tally::detail {

inline constexpr const char* bins_name = "tally::bins";

// A record whose faults the stream's next tally::synchronize throws.
std::shared_ptr<fault> fault_record_on(gpu on);

template <class Sum>
struct gpu_bins {
  static void round_to(gpu on, const bin_table<Sum>& table, Sum* out);
  static void clear(gpu on, const bin_table<Sum>& table);
};

}  // namespace tally::detail
