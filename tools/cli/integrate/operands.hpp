// Finds the formula and the limits among the words that a shell passed.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "formula/formula.hpp"

namespace tally::cli {

enum class option_kind : std::uint8_t { unknown, flag, with_value };

// Takes the words that are not options out of `arguments`, which start with the command's name.
// The parser would read a formula's leading minus as an option. Throws a usage_error for an option
// that was typed with the wrong dash.
std::vector<std::string> take_operands(
    std::vector<std::string>& arguments,
    const std::function<option_kind(const std::string&)>& kind_of);

struct problem {
  std::vector<variable> variables;
  formula integrand;
  std::string title;  // the formula and the limits, as typed
};

// Throws a usage_error, which may be a formula_error.
problem read_problem(const std::vector<std::string>& operands);

}  // namespace tally::cli
