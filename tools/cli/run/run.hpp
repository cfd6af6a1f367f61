#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tally::cli {

// The options of `tally run`, as typed.
struct run_options {
  std::optional<std::string> pes;
  std::optional<std::string> heap;
  std::optional<std::string> timeout;
  bool no_bind = false;
  std::vector<std::string> command;
};

// Runs the job, and returns its exit status. Call it before any thread starts.
int run_job(const run_options& options);

}  // namespace tally::cli
