// Genz's integrands, compiled once for all the benchmarks.
#pragma once

#include <tally/integrate.hpp>

namespace tally::bench {

struct genz_case {
  std::size_t number;  // in the order of genz::for_each_case
  std::string name;
  int dimensions;
  double exact;
  std::function<integral<double>(any, const integration_options&)> integrate;

  [[nodiscard]] bool is_near(double value, double error) const;
};

std::vector<genz_case> genz_cases();

}  // namespace tally::bench
