// The elements of an array that a loop is sure to reach.
#pragma once

#include "rewrite/footprint.hpp"

namespace tally::advisor {

struct element_range {
  polynomial low;
  polynomial high;
  // Each is at least zero whenever the loops around the accesses run. If one is not, the range
  // means nothing.
  std::vector<polynomial> premises;
};

// Nothing, unless both ends are accessed for certain, and every other access lies between them.
std::optional<element_range> range_of(id area, const footprint& print, const places& names);

}  // namespace tally::advisor
