// Which loops are worth running in parallel: those that take much time, in pieces that are long.
#pragma once

#include "model/advice.hpp"
#include "tune/source_tree.hpp"

namespace tally::advisor {

struct hot_loops {
  std::vector<id> loops;
  bool are_brief = false;  // none lasts long enough for threads to pay, so all are kept
};

// All loops, if there is no profile. Otherwise it builds and runs a copy of the serial program that
// counts how often each hot loop starts.
hot_loops find_hot_loops(const advice& found, const source_tree& tree,
                         const std::filesystem::path& scratch, const std::string& arguments,
                         double serial_seconds);

}  // namespace tally::advisor
