// Prints how often the quoted errors cover the true ones, and VEGAS's errors beside GSL's.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cases.hpp"
#include "peers.hpp"

namespace tally::bench {
namespace {

constexpr double samples = 1e6;

template <class Error>
double median_over_seeds(const Error& error_for) {
  std::vector<double> errors;
  for (unsigned seed = 1; seed <= 5; ++seed) errors.push_back(error_for(seed));
  std::ranges::sort(errors);
  return errors[errors.size() / 2];
}

void print_coverage() {
  fmt::print("Of 100 seeds at {:g} samples: within two errors / warned / either\n\n", samples);
  fmt::print("| Case | mc | sobol | vegas | auto |\n|---|--:|--:|--:|--:|\n");
  for (const genz_case& c : genz_cases()) {
    fmt::print("| {} |", c.name);
    for (const method m : {method::mc, method::sobol, method::vegas, method::automatic}) {
      int within = 0;
      int warned = 0;
      int either = 0;
      for (std::uint64_t seed = 1; seed <= 100; ++seed) {
        const auto r = c.integrate(cpu{}, {.method = m, .samples = samples, .seed = seed});
        const bool is_within = std::abs(r.value - c.exact) <= 2 * r.error;
        within += is_within ? 1 : 0;
        warned += r.warnings.empty() ? 0 : 1;
        either += is_within || !r.warnings.empty() ? 1 : 0;
      }
      fmt::print(" {} / {} / {}{} |", within, warned, either, either < 90 ? ", MISSED" : "");
    }
    fmt::print("\n");
  }
}

void print_errors() {
  fmt::print("\nVEGAS's quoted relative error at {:g} samples. GSL gets its best warm-up.\n\n",
             samples);
  fmt::print("| Case | Iterations | tally | GSL | Ratio | Bar |\n|---|--:|--:|--:|--:|---|\n");
  for (const genz_case& c : genz_cases()) {
    for (const int iterations : {5, 1}) {
      const double ours = median_over_seeds([&](unsigned seed) {
        return c
            .integrate(cpu{}, {.method = method::vegas,
                               .samples = samples,
                               .seed = seed,
                               .iterations = iterations})
            .error;
      });
      double theirs = HUGE_VAL;
      for (const double warmup : {0.01, 0.03, 0.1, 0.2}) {
        theirs = std::min(theirs, median_over_seeds([&](unsigned seed) {
                            const peer_result r =
                                gsl_vegas(c.number, {samples, warmup, iterations}, seed);
                            return c.is_near(r.value, r.error) ? r.error : HUGE_VAL;
                          }));
      }
      fmt::print("| {} | {} | {:.2e} | {:.2e} | {:.2f} | 1, {} |\n", c.name, iterations,
                 ours / c.exact, theirs / c.exact, ours / theirs,
                 ours <= theirs ? "met" : "MISSED");
    }
  }
}

}  // namespace
}  // namespace tally::bench

int main() {
  tally::bench::print_coverage();
  tally::bench::print_errors();
}
