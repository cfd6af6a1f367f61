// Explains why the parser cannot go on, and what to type.
#pragma once

#include <cstddef>
#include <span>

#include "formula/source.hpp"
#include "formula/tokens.hpp"

namespace tally::cli {

// Each call throws a formula_error. Its arguments are indices of tokens.
struct mistakes {
  source input;
  std::span<const token> tokens;
  std::span<const variable> variables;
  bool constant = false;  // no variable may appear

  [[noreturn]] void expected_value(std::size_t at) const;
  [[noreturn]] void expected_operator(std::size_t at) const;
  [[noreturn]] void unclosed(std::size_t open, std::size_t at) const;
  [[noreturn]] void unknown_name(std::size_t at) const;
  [[noreturn]] void not_called(std::size_t at, operation function) const;
  [[noreturn]] void wrong_arguments(std::size_t at, operation function, std::size_t given) const;

  // Returns if the comma could not be a decimal comma.
  void refuse_decimal_comma(std::size_t at, bool could_separate) const;
};

}  // namespace tally::cli
