#include "pi_estimates.hpp"

#include <fmt/core.h>

#include <cmath>
#include <tally/reduce.hpp>

#include "pi_methods.hpp"
#include "trials.hpp"

namespace tally::cli {
namespace {

double pi_from(index_t hits, index_t darts) {
  return 4 * static_cast<double>(hits) / static_cast<double>(darts);
}

}  // namespace

estimate by_darts(const team& pes, any on, index_t darts, std::uint64_t seed,
                  std::optional<index_t> trials) {
  const auto sums = sum_trials<index_t>(
      pes, fmt::format("tally pi --method darts --seed {}", seed), darts, trials,
      [&](range whole) { return dart_hits_by_trial(on, seed, darts, whole); },
      [&](index_t trial, range part) { return dart_hits(on, seed, part, trial); });
  estimate result;
  result.seconds = sums.seconds;
  index_t hits = 0;
  for (const index_t of_trial : sums.of_trial) {
    hits += of_trial;
    if (trials) result.trials.push_back(pi_from(of_trial, darts));
  }
  const index_t all = darts * trials.value_or(1);
  result.value = pi_from(hits, all);
  // Counting one more hit and one more miss keeps the error above zero when all darts agree.
  const auto n = static_cast<double>(all);
  const double share = (static_cast<double>(hits) + 1) / (n + 2);
  result.error = 4 * std::sqrt(share * (1 - share) / n);
  if (all < 100) result.warnings.emplace_back("under 100 darts, the error itself is rough");
  return result;
}

estimate by_midpoint(const team& pes, any on, index_t steps, std::optional<index_t> trials) {
  const auto heights_by_trial = [&](range whole) {
    buffer<double> heights(on, whole.size());
    midpoint_heights_by_trial(on, steps, heights.view());
    return heights.to_host();
  };
  auto sums = sum_trials<double>(
      pes, "tally pi --method midpoint", steps, trials, heights_by_trial,
      [&](index_t /*trial*/, range part) { return midpoint_heights(on, steps, part); });
  const auto n = static_cast<double>(steps);
  for (double& of_trial : sums.of_trial) of_trial /= n;
  estimate result;
  result.seconds = sums.seconds;
  result.value = reduce(cpu{.threads = 1}, sums.of_trial, moments{}).mean;
  if (trials) result.trials = std::move(sums.of_trial);
  // The rule's error is under h^2 / 12 for this curve, and the roundings add under four last
  // places.
  result.error = 1 / (12 * n * n) + 0x1p-49;
  return result;
}

}  // namespace tally::cli
