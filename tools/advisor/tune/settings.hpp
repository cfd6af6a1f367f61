// The command line of `tally tune`.
#pragma once

#include <variant>

#include "rewrite/rewrite.hpp"
#include "verify/compare.hpp"

namespace tally::advisor {

struct tune_settings {
  input_options input;
  std::string arguments;  // for the shell
  std::optional<std::string> race_arguments;
  std::optional<std::string> out;
  std::vector<target> targets;
  std::vector<given_extent> extents;
  verify::rules comparing;
  std::vector<int> threads;  // the most first
  int repeats = 2;
  std::optional<double> timeout;
  bool json = false;
  std::optional<std::string> html;
};

// The settings, or the text of the help. Throws usage_error.
std::variant<tune_settings, std::string> read_tune_settings(std::vector<std::string> arguments);

}  // namespace tally::advisor
