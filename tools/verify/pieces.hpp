// Finds the numbers in a line of output.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tally::verify {

enum class notation : std::uint8_t { integer, decimal, hex_float, infinity, nan, timing };

// A number, as a range of bytes in its line. All between two of them is text.
struct piece {
  std::size_t start = 0;
  std::size_t end = 0;
  notation form = notation::integer;

  [[nodiscard]] std::string_view in(std::string_view line) const {
    return line.substr(start, end - start);
  }
};

// Replaces `found`. Digits in a word, as in x86, 0x7f, 3e5a1f or 1.2.3, are text. None of the
// numbers is a timing yet.
void find_numbers(std::string_view line, std::vector<piece>& found);

}  // namespace tally::verify
