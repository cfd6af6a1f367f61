// What `pi` and `integrate` both print.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <tally/core.hpp>
#include <vector>

namespace tally::cli {

struct run_summary {
  index_t samples = 0;
  bool converged = false;
  std::vector<std::string> warnings;
  std::string method;
  any on;
  int pes = 1;
  double seconds = 0;
};

// The keys `value`, `hex` and `error`. What is not finite prints as null.
nlohmann::ordered_json estimate_as_json(double value, double error);

// Prints one object: the keys of `estimate`, of `run`, and of `more`.
void print_json(nlohmann::ordered_json estimate, const run_summary& run,
                const nlohmann::ordered_json& more);

// On standard error.
void print_warnings(const run_summary& run);

inline constexpr std::size_t most_trials_shown = 20;

// A line for each of the first trials, and then how many of the `count` are left out.
void print_trials(const std::vector<std::string>& first, std::size_t count);

void print_time(const run_summary& run);

}  // namespace tally::cli
