// Integration on one CPU thread, beside GSL.
#include <fmt/core.h>

#include "formulas.hpp"
#include "race.hpp"

namespace tally::bench {
namespace {

constexpr cpu one_thread{.threads = 1};
constexpr double samples = 1e7;
constexpr int rounds = 7;

// GSL has no tolerance. It gets the least budget that reaches this one, from an untimed search,
// while tally has to find its own.
entrants race_to_tolerance(const genz_case& c, double rtol, int iterations) {
  gsl_plan plan{1e6, 0.03, iterations};
  while (gsl_vegas(c.number, plan, 1).error > rtol * c.exact) plan.samples *= 1.2;
  return race(c, one_thread, {.method = method::vegas, .rtol = rtol},
              [=] { return gsl_vegas(c.number, plan, 1); });
}

void enter_contests() {
  for (const genz_case& c : genz_cases()) {
    enter({"plain, " + c.name, "GSL", samples, rounds, 1.0 / 3, [=] {
             return race(c, one_thread, {.method = method::mc, .samples = samples},
                         [=] { return gsl_plain(c.number, samples); });
           }});
  }
  for (const genz_case& c : genz_cases()) {
    enter({"VEGAS, " + c.name, "GSL", samples, rounds, 1.0 / 3, [=] {
             return race(c, one_thread, {.method = method::vegas, .samples = samples},
                         [=] { return gsl_vegas(c.number, {samples, 0.03, 5}, 1); });
           }});
    if (c.name != "gaussian") continue;
    for (const int iterations : {5, 1}) {
      enter({"to 1e-4, " + c.name, fmt::format("GSL VEGAS, {} iterations", iterations), 1, rounds,
             1.0 / 5, [=] { return race_to_tolerance(c, 1e-4, iterations); }});
    }
  }
  enter_formula_contests(one_thread, samples, rounds);
}

}  // namespace
}  // namespace tally::bench

int main(int argc, char** argv) {
  tally::bench::enter_contests();
  return tally::bench::run_contests(argc, argv, "One thread with " + tally::vector_unit());
}
