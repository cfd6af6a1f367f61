// The names that the language defines, and what a wrong one may have meant.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formula/formula.hpp"
#include "formula/operations.hpp"

namespace tally::cli {

std::optional<double> find_constant(std::string_view name);
std::optional<operation> find_function(std::string_view name);

// Whether it is a constant, a function, or a word such as `and`.
bool is_reserved(std::string_view name);

// The names of all functions, with spaces between.
std::string list_functions();

// What to type in place of an unknown name, or nothing if no name is near: "sqrt" for "sqtr", "x*y"
// for "xy", "sin(x)" for "sinx". `called` says that a parenthesis follows it.
std::string suggest(std::string_view name, bool called, std::span<const variable> variables);

}  // namespace tally::cli
