// Splits text into numbers, names and symbols.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "formula/operations.hpp"
#include "formula/source.hpp"

namespace tally::cli {

enum class token_kind : std::uint8_t {
  number,
  name,
  superscript,  // a whole exponent, such as ⁻¹²
  plus_or_minus,
  times_or_over,
  power,
  comparison,
  logical_and,
  logical_or,
  not_word,
  prefix,  // ! and √
  open,
  close,
  comma,
  semicolon,
  end
};

struct token {
  token_kind kind = token_kind::end;
  std::size_t position = 0;
  std::string_view text;
  operation op = operation::constant;  // of an operator
  double value = 0;                    // of a number or a superscript
};

constexpr bool is_digit(char32_t code) { return code >= '0' && code <= '9'; }

// The tokens in bytes [first, last) of the text, and then one of kind `end`.
std::vector<token> tokenize(const source& input, std::size_t first, std::size_t last);

// The bytes that a name takes at the start of the text: 0 if there is none.
std::size_t name_length(std::string_view text);

// The text without the spaces, of any kind, at its ends.
std::string_view trimmed(std::string_view text);

}  // namespace tally::cli
