#include "integrate/estimator.hpp"

#include <fmt/core.h>

#include <cmath>

namespace tally::detail {

void estimate::judge(const problem& p, std::size_t value, const scatter& spread,
                     const char* remedy) {
  if (spread.total == 0) {
    note_flat(p, value);
  } else if (spread.rests_on_a_few()) {
    doubts.push_back(
        fmt::format("{}a few samples decide the error, so it may be far too small: "
                    "the integrand has a sharp feature, or the integral diverges; {}",
                    p.label_of(value), remedy));
  }
}

void estimate::note_flat(const problem& p, std::size_t value) {
  is_flat = true;
  notes.push_back(
      fmt::format("{}the samples showed no variation; if the integrand has a narrow "
                  "feature, none found it: narrow the limits, or name it as a peak for vegas",
                  p.label_of(value)));
}

std::unique_ptr<estimator> make_estimator(method which, const problem& p) {
  switch (which) {
    case method::adaptive:
      return make_adaptive(p);
    case method::midpoint:
      return make_midpoint(p);
    case method::mc:
      return make_monte_carlo(p);
    case method::sobol:
      return make_sobol(p);
    default:
      return make_vegas(p, p.options->iterations, p.options->warmup);
  }
}

void require_samples(const plan& goal, index_t least, const char* method_name) {
  if (goal.budget >= least) return;
  refuse(fmt::format("{} samples are too few for the {} method here: give at least {}", goal.budget,
                     method_name, least));
}

// Wilson and Hilferty's approximation.
double unlikely_chi2(std::size_t degrees) {
  const double variance = 2 / (9 * static_cast<double>(degrees));
  const double root = 1 - variance + 3.1 * std::sqrt(variance);
  return root * root * root;
}

}  // namespace tally::detail
