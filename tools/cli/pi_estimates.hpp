// Estimates of pi with their errors, behind a progress bar.
#pragma once

#include <optional>
#include <tally/team.hpp>

namespace tally::cli {

struct estimate {
  double value = 0;
  double error = 0;
  double seconds = 0;
  std::vector<double> trials;  // each trial's own value, if there were trials
  std::vector<std::string> warnings;
};

// With trials, each has that many darts or steps, and the value is that of them all. These are
// collective: the PEs divide the samples, and each gets the whole estimate.
estimate by_darts(const team& pes, any on, index_t darts, std::uint64_t seed,
                  std::optional<index_t> trials);
estimate by_midpoint(const team& pes, any on, index_t steps, std::optional<index_t> trials);

}  // namespace tally::cli
