// The options of `tally verify`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/verify.hpp"

namespace tally::cli {

// As they were typed.
struct verify_options {
  std::vector<std::string> commands;  // the serial one, and the parallel one
  std::optional<std::string> rtol, atol, threads, repeat, timeout;
  std::vector<std::string> ignore;
  bool compare_timings = false;
  bool json = false;
};

// Throws usage_error or formula_error.
verify::options read_settings(const verify_options& typed);

}  // namespace tally::cli
