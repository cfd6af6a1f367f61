#include <cmath>
#include <map>

#include "peers.hpp"

namespace tally::bench {
namespace {

template <auto F>
void apply(const double* x, const double* y, double* results, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) results[i] = F(x[i], y[i]);
}

}  // namespace

array_function system_function(const std::string& name) {
#define TALLY_BENCH_OF_ONE(f, accuracy) {#f, apply<[](double x, double) { return std::f(x); }>},
#define TALLY_BENCH_OF_TWO(f, accuracy) \
  {#f, apply<[](double x, double y) { return std::f(x, y); }>},
  static const std::map<std::string, array_function> functions = {
      TALLY_BENCH_MATH_FUNCTIONS(TALLY_BENCH_OF_ONE, TALLY_BENCH_OF_TWO)};
  return functions.at(name);
}

}  // namespace tally::bench
