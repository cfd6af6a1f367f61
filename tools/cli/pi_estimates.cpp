#include "pi_estimates.hpp"

#include <algorithm>
#include <cmath>
#include <tally/reduce.hpp>

#include "pi_methods.hpp"
#include "progress.hpp"

namespace tally::cli {
namespace {

// Calls `add(part)` for parts that are short enough to keep the bar moving, where each index stands
// for `samples_each` samples. Returns the seconds.
template <class Add>
double in_parts(index_t total, index_t samples_each, const Add& add) {
  constexpr index_t longest = index_t{1} << 30;
  constexpr double short_seconds = 0.02;
  progress_bar progress(total);
  index_t size = index_t{1} << 24;
  for (index_t done = 0; done < total;) {
    const range part{done, done + std::clamp<index_t>(size / samples_each, 1, total - done)};
    const double start = progress.seconds();
    add(part);
    if (progress.seconds() - start < short_seconds) size = std::min(4 * size, longest);
    done = part.last;
    progress.show(done);
  }
  return progress.seconds();
}

double pi_from(index_t hits, index_t darts) {
  return 4 * static_cast<double>(hits) / static_cast<double>(darts);
}

}  // namespace

estimate by_darts(any on, index_t darts, std::uint64_t seed, std::optional<index_t> trials) {
  estimate result;
  index_t hits = 0;
  const auto add_darts = [&](range part) { hits += dart_hits(on, seed, part); };
  const auto add_trials = [&](range part) {
    for (const index_t of_trial : dart_hits_by_trial(on, seed, darts, part)) {
      hits += of_trial;
      result.trials.push_back(pi_from(of_trial, darts));
    }
  };
  result.seconds = trials ? in_parts(*trials, darts, add_trials) : in_parts(darts, 1, add_darts);
  const index_t all = darts * trials.value_or(1);
  result.value = pi_from(hits, all);
  // Counting one more hit and one more miss keeps the error above zero when all darts agree.
  const auto n = static_cast<double>(all);
  const double share = (static_cast<double>(hits) + 1) / (n + 2);
  result.error = 4 * std::sqrt(share * (1 - share) / n);
  if (all < 100) result.warnings.emplace_back("under 100 darts, the error itself is rough");
  return result;
}

estimate by_midpoint(any on, index_t steps, std::optional<index_t> trials) {
  estimate result;
  const auto n = static_cast<double>(steps);
  if (trials) {
    buffer<double> heights(on, *trials);
    result.seconds = in_parts(*trials, steps, [&](range part) {
      midpoint_heights_by_trial(on, steps, {heights.data() + part.first, part.size()});
      synchronize(on);
    });
    for (const double of_trial : heights.to_host()) result.trials.push_back(of_trial / n);
    result.value = reduce(cpu{}, result.trials, moments{}).mean;
  } else {
    accumulator<double> heights;
    result.seconds =
        in_parts(steps, 1, [&](range part) { heights += midpoint_heights(on, steps, part); });
    result.value = heights.value() / n;
  }
  // The rule's error is under h^2 / 12 for this curve, and the roundings add under four last
  // places.
  result.error = 1 / (12 * n * n) + 0x1p-49;
  return result;
}

}  // namespace tally::cli
