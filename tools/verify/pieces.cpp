#include "verify/pieces.hpp"

#include <optional>

#include "verify/characters.hpp"

namespace tally::verify {
namespace {

bool has_at(std::string_view line, std::size_t at, std::string_view lower_case) {
  return std::ranges::equal(line.substr(at, lower_case.size()), lower_case, {}, lowered);
}

// Past an exponent that starts with one of the letters, or `at` if there is none.
std::size_t skip_exponent(std::string_view line, std::size_t at, std::string_view letters) {
  if (letters.find(lowered(character(line, at))) == std::string_view::npos) return at;
  const std::size_t digits = at + (is_sign(character(line, at + 1)) ? 2 : 1);
  return is_digit(character(line, digits)) ? skip(line, digits, is_digit) : at;
}

// Each of these reads from past the sign.
std::optional<piece> special_at(std::string_view line, std::size_t at) {
  const std::size_t end = skip(line, at, is_in_word);
  if (end - at == 3 && has_at(line, at, "nan")) {
    const std::size_t payload = skip(line, end + 1, is_in_word);
    const bool has_payload = character(line, end) == '(' && character(line, payload) == ')';
    return piece{at, has_payload ? payload + 1 : end, notation::nan};
  }
  if ((end - at == 3 && has_at(line, at, "inf")) ||
      (end - at == 8 && has_at(line, at, "infinity"))) {
    return piece{at, end, notation::infinity};
  }
  return std::nullopt;
}

std::optional<piece> hex_float_at(std::string_view line, std::size_t at) {
  std::size_t mantissa = skip(line, at + 2, is_hex_digit);
  if (mantissa == at + 2) return std::nullopt;
  if (character(line, mantissa) == '.') mantissa = skip(line, mantissa + 1, is_hex_digit);
  const std::size_t end = skip_exponent(line, mantissa, "p");
  if (end == mantissa) return std::nullopt;
  return piece{at, end, notation::hex_float};
}

std::optional<piece> decimal_at(std::string_view line, std::size_t at) {
  const std::size_t whole = skip(line, at, is_digit);
  std::size_t mantissa = whole;
  if (character(line, whole) == '.') {
    const std::size_t fraction = skip(line, whole + 1, is_digit);
    // A bare point ends a sentence, unless an exponent follows.
    const bool is_bare = fraction == whole + 1;
    if (!is_bare || (whole > at && skip_exponent(line, fraction, "ed") > fraction)) {
      mantissa = fraction;
    }
  }
  if (mantissa == at) return std::nullopt;
  const bool has_point = mantissa > whole;
  const std::size_t end = skip_exponent(line, mantissa, has_point ? "ed" : "e");
  if (has_point) {
    const bool is_version = character(line, end) == '.' && is_digit(character(line, end + 1));
    if (is_version) return std::nullopt;
    return piece{at, end, notation::decimal};
  }
  // A hash can look like a number with an exponent, or like one with a unit.
  const bool has_unsigned_exponent = end > whole && !is_sign(line[whole + 1]);
  const bool goes_on = is_in_word(character(line, skip(line, end, is_letter)));
  if (goes_on || (has_unsigned_exponent && (whole - at > 1 || end - whole > 4)))
    return std::nullopt;
  return piece{at, end, end > whole ? notation::decimal : notation::integer};
}

std::optional<piece> number_at(std::string_view line, std::size_t start) {
  const std::size_t at = start + (is_sign(line[start]) ? 1 : 0);
  std::optional<piece> found;
  if (is_letter(character(line, at))) {
    found = special_at(line, at);
  } else {
    found = has_at(line, at, "0x") ? hex_float_at(line, at) : decimal_at(line, at);
  }
  if (found) found->start = start;
  return found;
}

// Past the word, the terminal's colour code or the one other character at `at`.
std::size_t skip_text(std::string_view line, std::size_t at) {
  if (has_at(line, at, "\x1b[")) {
    return skip(line, at + 2, [](char c) { return is_digit(c) || c == ';'; }) + 1;
  }
  const auto joins = [&] {
    return character(line, at) == '.' && is_digit(character(line, at + 1));
  };
  if (!is_in_word(line[at]) && !joins()) return at + 1;
  at = skip(line, at + 1, is_in_word);
  while (joins()) at = skip(line, at + 1, is_in_word);
  return at;
}

}  // namespace

void find_numbers(std::string_view line, std::vector<piece>& found) {
  found.clear();
  for (std::size_t at = 0; at < line.size();) {
    // Dots that lead up to a number are not its point.
    if (line.substr(at, 2) == "..") {
      at = skip(line, at, [](char c) { return c == '.'; });
    } else if (const std::optional<piece> number = number_at(line, at)) {
      found.push_back(*number);
      at = number->end;
    } else {
      at = skip_text(line, at);
    }
  }
}

}  // namespace tally::verify
