// One-dimensional integrals on the CPU, which share one instance of the templates.
#pragma once

#include <cmath>
#include <tally/integrate.hpp>

namespace tally::test {

inline constexpr double infinity = HUGE_VAL;

inline integral<double> on_a_line(const std::function<double(double)>& f, double lower,
                                  double upper, const integration_options& options = {}) {
  return integrate(
      cpu{1}, [&](const point<1>& x) { return f(x[0]); }, box<1>{{lower}, {upper}}, options);
}

}  // namespace tally::test
