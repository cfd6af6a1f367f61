#pragma once

#include <regex.h>

#include <string>
#include <string_view>

namespace tally::verify {

// A regular expression as for `grep -E`, in which \d is a digit too. It is POSIX's, since
// std::regex recurses for each character, and so overflows the stack on a long line.
class line_pattern {
 public:
  // Throws std::invalid_argument.
  explicit line_pattern(const std::string& text);
  line_pattern(const line_pattern&) = delete;
  line_pattern& operator=(const line_pattern&) = delete;
  ~line_pattern() { regfree(&compiled_); }

  [[nodiscard]] bool is_found_in(std::string_view line) const;

 private:
  regex_t compiled_{};
};

}  // namespace tally::verify
