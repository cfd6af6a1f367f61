// Source text in any encoding, made fit to show. A byte that is not part of a UTF-8 sequence is
// read as Latin-1.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tally::advisor {

// Removes the first character from a text that is not empty, and returns its bytes.
std::string_view take_character(std::string_view& text);

std::string valid_utf8(std::string_view text);

// As valid_utf8, but a tab or a line end becomes a space, and what else a terminal would obey or
// hide is spelt as <U+001B>.
std::string printable(std::string_view text);

// The columns that a terminal gives to a result of printable().
int display_width(std::string_view text);

// Turns offsets in bytes into offsets in UTF-16 code units, which JavaScript and SARIF count.
class utf16_offsets {
 public:
  explicit utf16_offsets(std::string_view text);
  std::uint32_t operator()(std::uint32_t byte_offset) const;

 private:
  struct mark {
    std::uint32_t bytes = 0;
    std::uint32_t units = 0;
  };
  std::vector<mark> marks_;  // the start, and the end of each character of several bytes
};

}  // namespace tally::advisor
