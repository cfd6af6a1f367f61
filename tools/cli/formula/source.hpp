// Text that the user typed, and how to refuse it.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string_view>
#include <utility>

#include "formula/formula.hpp"

namespace tally::cli {

struct source {
  std::string_view what;  // starts each message: "formula", "limits", "--rtol"
  std::string_view text;

  template <class... Arguments>
  [[noreturn]] void fail(std::size_t position, fmt::format_string<Arguments...> message,
                         Arguments&&... arguments) const {
    throw formula_error(
        fmt::format("{}: {}", what, fmt::format(message, std::forward<Arguments>(arguments)...)),
        text, position);
  }

  void check_length() const {
    if (text.size() <= max_formula_bytes) return;
    throw formula_error(fmt::format("{}: longer than {} bytes: shorten it, or call "
                                    "tally::integrate from C++",
                                    what, max_formula_bytes),
                        text, max_formula_bytes);
  }
};

}  // namespace tally::cli
