// Integration on a GPU, beside a tuned inexact kernel. Times are the host's, for whole calls.
#include <fmt/core.h>

#include <cmath>

#include "formulas.hpp"
#include "race.hpp"

namespace tally::bench {
namespace {

constexpr index_t samples = 4'000'000'000;
constexpr int rounds = 5;

entrants race_curand(const genz_case& c) {
  int best = 0;
  double least = HUGE_VAL;
  for (const int blocks : {4, 8, 24, 96}) {
    const timed_run run = on_wall_clock([&] { curand_plain(c.number, samples, blocks); });
    const double seconds = std::min(run(), run());
    if (seconds < least) best = blocks;
    least = std::min(least, seconds);
  }
  return race(c, gpu{}, {.method = method::mc, .samples = samples},
              [=] { return curand_plain(c.number, samples, best); });
}

entrants race_plain(const genz_case& c) {
  return race(c, gpu{}, {.method = method::vegas, .samples = samples}, [=] {
    const integral<double> plain = c.integrate(gpu{}, {.method = method::mc, .samples = samples});
    return peer_result{plain.value, plain.error};
  });
}

}  // namespace
}  // namespace tally::bench

int main(int argc, char** argv) {
  using namespace tally::bench;
  if (tally::gpus().empty()) {
    fmt::print("No GPU: {}\n", tally::why_no_gpu());
    return 0;
  }
  for (const genz_case& c : genz_cases()) {
    enter({"plain, " + c.name, "cuRAND and CUB", samples, rounds, 1.5,
           [=] { return race_curand(c); }});
  }
  for (const genz_case& c : genz_cases()) {
    enter({"VEGAS, " + c.name, "tally's plain", samples, rounds, 3, [=] { return race_plain(c); }});
  }
  enter_formula_contests(tally::gpu{}, samples, rounds);
  return run_contests(argc, argv, tally::gpus().front().name);
}
