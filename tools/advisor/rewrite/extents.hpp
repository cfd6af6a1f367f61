// How many elements of an array a loop's copies or transfers must hold.
#pragma once

#include "rewrite/loop_job.hpp"

namespace tally::advisor {

struct extent {
  std::string first = "0";
  std::string count;
  std::vector<std::string> premises;  // tests, without which the count means nothing
  std::optional<std::int64_t> fixed;  // the count, if it is a constant
  bool is_range = false;              // both of its ends are accessed
};

// From --extent, a declaration, the loop's subscripts or the allocation, in that order. With
// `from_start`, the first is 0 and there are no premises.
std::optional<extent> find_extent(loop_job& job, id area, bool from_start);

// The same, but it asks for the flag.
extent require_extent(loop_job& job, id area, bool from_start);
[[noreturn]] void refuse_extents(const loop_job& job, const std::vector<id>& areas);

}  // namespace tally::advisor
