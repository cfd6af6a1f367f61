#include "integrate/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tally::detail {
namespace {

void add_distinct(std::vector<std::string>& all, const std::vector<std::string>& more) {
  constexpr std::size_t most = std::size_t{2} * most_values;
  for (const std::string& line : more) {
    if (all.size() < most && std::ranges::find(all, line) == all.end()) all.push_back(line);
  }
}

double tolerance_for(const problem& p, double value) {
  return std::max(p.options->atol, p.options->rtol * std::abs(value));
}

// Whether it misses its tolerance, and only where no number of samples could meet it.
bool is_down_to_rounding(const problem& p, const estimate& now) {
  bool misses = false;
  for (std::size_t v = 0; v < p.values; ++v) {
    if (now.errors[v] <= tolerance_for(p, now.values[v])) continue;
    if (now.errors[v] > 0x1p-48 * std::abs(now.values[v])) return false;
    misses = true;
  }
  return misses;
}

}  // namespace

estimate assess(const problem& p, const estimator& trial) {
  estimate now = trial.assess();
  for (std::size_t v = 0; v < p.values; ++v) {
    if (!std::isfinite(now.values[v])) {
      throw exception(failure::not_finite,
                      p.label_of(v) +
                          "the integral is too large for a double: scale the integrand "
                          "down, or check that the integral exists");
    }
    now.errors[v] = std::max(now.errors[v], 0x1p-51 * std::abs(now.values[v]));
  }
  return now;
}

double distance_to_tolerance(const problem& p, const estimate& now) {
  double distance = 0;
  for (std::size_t v = 0; v < p.values; ++v) {
    if (now.errors[v] == 0) continue;
    distance = std::max(distance, now.errors[v] / tolerance_for(p, now.values[v]));
  }
  return distance;
}

bool may_end(const problem& p, method which, const estimate& now) {
  if (!p.has_tolerance() || !now.ready) return false;
  if (which == method::adaptive) return now.doubts.empty() && distance_to_tolerance(p, now) <= 1;
  // Samples that all agree may have missed a small feature, so look a while longer.
  const index_t least_samples = now.is_flat ? index_t{1} << 20 : 4096;
  if (now.samples < least_samples) return false;
  if (is_down_to_rounding(p, now)) return true;
  // More samples remove most doubts. One that outlasts 64 times as many is there to stay.
  return distance_to_tolerance(p, now) <= (now.doubts.empty() ? 1 : 0.125);
}

iteration as_iteration(const estimate& now, index_t samples_before) {
  return {samples_before + now.samples,
          now.values[0],
          now.errors[0],
          now.values,
          now.errors,
          now.warmup};
}

estimate mean_of_trials(const problem& p, std::span<const estimate> trials) {
  if (trials.size() == 1) return trials[0];
  estimate all(p.values);
  for (const estimate& trial : trials) {
    all.samples = std::max(all.samples, trial.samples);
    add_distinct(all.notes, trial.notes);
  }
  const auto count = static_cast<double>(trials.size());
  for (std::size_t v = 0; v < p.values; ++v) {
    long_sum<double> sum{};
    double error = 0;
    for (const estimate& trial : trials) {
      sum.add_partial(decode(trial.values[v]));
      error = root_of_squares(error, trial.errors[v] / count);
    }
    all.values[v] = mean_of(sum, std::ssize(trials));
    all.errors[v] = std::max(error, 0x1p-51 * std::abs(all.values[v]));
    double deviation = 0;
    for (const estimate& trial : trials) {
      deviation = root_of_squares(deviation, trial.values[v] - all.values[v]);
    }
    if (deviation == 0) continue;
    const double chi2 =
        (deviation / all.errors[v]) * (deviation / all.errors[v]) / (count * (count - 1));
    all.chi2_per_dof = std::max(all.chi2_per_dof, chi2);
    if (chi2 <= unlikely_chi2(trials.size() - 1)) continue;
    all.errors[v] = deviation / std::sqrt(count * (count - 1));
    all.doubts.push_back(
        fmt::format("{}the trials disagree by more than their errors (chi^2 per "
                    "degree of freedom is {:.3g}): take more samples",
                    p.label_of(v), chi2));
  }
  // Of many trials a few are doubted by chance. That matters if one of those decides the error.
  const auto doubted =
      std::ranges::count_if(trials, [](const estimate& t) { return !t.doubts.empty(); });
  for (const estimate& trial : trials) {
    const auto is_large = [&](double own, double of_mean) { return 3 * own >= count * of_mean; };
    if (5 * doubted >= std::ssize(trials) ||
        !std::ranges::equal(trial.errors, all.errors, std::not_fn(is_large))) {
      add_distinct(all.doubts, trial.doubts);
    }
  }
  return all;
}

std::string shortfall_of(const problem& p, const estimate& last, index_t budget) {
  if (!last.ready) return "the samples were too few to estimate the error: take more";
  const double distance = p.has_tolerance() ? distance_to_tolerance(p, last) : 0;
  if (distance <= 1) return {};
  std::string remedy = is_down_to_rounding(p, last) ? rounding_obstacle : last.obstacle;
  if (remedy.empty())
    remedy =
        fmt::format("allow more than {} samples, or give atol for an integral near zero", budget);
  return fmt::format("it did not converge, and the error is {:.3g} times the tolerance: {}",
                     distance, remedy);
}

}  // namespace tally::detail
