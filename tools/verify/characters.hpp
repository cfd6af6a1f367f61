// Classes of ASCII characters, whatever the locale.
#pragma once

#include <algorithm>
#include <string_view>

namespace tally::verify {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr char lowered(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_letter(char c) { return lowered(c) >= 'a' && lowered(c) <= 'z'; }
constexpr bool is_hex_digit(char c) {
  return is_digit(c) || (lowered(c) >= 'a' && lowered(c) <= 'f');
}
constexpr bool is_in_word(char c) { return is_letter(c) || is_digit(c) || c == '_'; }
constexpr bool is_sign(char c) { return c == '+' || c == '-'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

// A null character past the end.
constexpr char character(std::string_view text, std::size_t at) {
  return at < text.size() ? text[at] : '\0';
}

// The first position from `at` whose character is not of the class.
constexpr std::size_t skip(std::string_view text, std::size_t at, bool (*is_of_class)(char)) {
  while (at < text.size() && is_of_class(text[at])) ++at;
  return at;
}

constexpr std::string_view trimmed(std::string_view text) {
  text.remove_prefix(skip(text, 0, is_blank));
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace tally::verify
