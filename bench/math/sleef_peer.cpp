#include "peers.hpp"

#ifdef TALLY_BENCH_HAS_SLEEF

#include <sleef.h>

#include <cstring>
#include <map>

// Naming the instruction set skips SLEEF's dispatcher.
#ifdef __AVX512F__
#define TALLY_BENCH_LANES 8
#define TALLY_BENCH_SLEEF(f, accuracy) Sleef_##f##d8_##accuracy##avx512f
#elif defined(__AVX2__)
#define TALLY_BENCH_LANES 4
#define TALLY_BENCH_SLEEF(f, accuracy) Sleef_##f##d4_##accuracy##avx2
#else
#define TALLY_BENCH_LANES 2
#define TALLY_BENCH_SLEEF(f, accuracy) Sleef_##f##d2_##accuracy
#endif

namespace tally::bench {
namespace {

using lanes = double __attribute__((vector_size(8 * TALLY_BENCH_LANES)));

lanes load(const double* from) {
  lanes v;
  std::memcpy(&v, from, sizeof v);
  return v;
}

template <auto F>
void apply(const double* x, const double* y, double* results, std::size_t n) {
  for (std::size_t i = 0; i < n; i += TALLY_BENCH_LANES) {
    const lanes v = F(load(x + i), load(y + i));
    std::memcpy(results + i, &v, sizeof v);
  }
}

}  // namespace

array_function sleef_function(const std::string& name) {
#define TALLY_BENCH_OF_ONE(f, accuracy) \
  {#f, apply<[](lanes x, lanes) { return TALLY_BENCH_SLEEF(f, accuracy)(x); }>},
#define TALLY_BENCH_OF_TWO(f, accuracy) \
  {#f, apply<[](lanes x, lanes y) { return TALLY_BENCH_SLEEF(f, accuracy)(x, y); }>},
  static const std::map<std::string, array_function> functions = {
      TALLY_BENCH_MATH_FUNCTIONS(TALLY_BENCH_OF_ONE, TALLY_BENCH_OF_TWO)};
  return functions.at(name);
}

}  // namespace tally::bench

#else

tally::bench::array_function tally::bench::sleef_function(const std::string& /*name*/) {
  return nullptr;
}

#endif
