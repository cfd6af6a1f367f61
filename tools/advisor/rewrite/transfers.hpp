// The memory that a loop on a GPU needs, as its directive names it.
#pragma once

#include "rewrite/writers.hpp"

namespace tally::advisor {

struct transfers {
  std::vector<std::string> structs_in;  // that hold pointers which follow, so they go first
  std::vector<std::string> structs_both;
  std::vector<std::string> in;
  std::vector<std::string> out;
  std::vector<std::string> both;
  std::vector<std::string> globals_in;  // that may be on the device already, with older values
  std::vector<std::string> globals_both;
  std::vector<std::string> premises;  // of the extents
};

// It adds the numbers that are only read to `clauses`. `on_host` are uses that the loop no longer
// makes.
transfers find_transfers(loop_job& job, sharing_clauses& clauses, const use_list& on_host);

}  // namespace tally::advisor
