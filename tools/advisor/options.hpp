// The advisor's commands, their options and their help.
#pragma once

#include <variant>

#include "frontend/commands.hpp"

namespace tally::advisor {

struct help_request {
  std::string text;
};

struct advise_options {
  input_options input;
  std::optional<std::string> profile;  // a command for the shell
  bool json = false;
  bool sarif = false;
  std::optional<std::string> html;
};

using request = std::variant<help_request, advise_options>;

// What the words after `tally` ask for. Throws usage_error.
request parse_command_line(std::vector<std::string> arguments);

}  // namespace tally::advisor
