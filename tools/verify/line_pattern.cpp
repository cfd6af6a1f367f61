#include "verify/line_pattern.hpp"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

namespace tally::verify {
namespace {

std::string with_digits_spelt_out(std::string_view text) {
  std::string spelt;
  int brackets = 0;  // 2 inside [[:alpha:]]
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view pair = text.substr(at, 2);
    if (pair == "\\d") {
      spelt += brackets > 0 ? "0-9" : "[0-9]";
      ++at;
    } else if (text[at] == '\\' && brackets == 0) {
      spelt += pair;
      ++at;
    } else {
      if (brackets == 0 ? text[at] == '[' : pair == "[:") ++brackets;
      if (brackets > 0 && text[at] == ']') --brackets;
      spelt += text[at];
    }
  }
  return spelt;
}

}  // namespace

line_pattern::line_pattern(const std::string& text) {
  if (text.empty()) throw std::invalid_argument("'': it would match every line");
  const int error =
      regcomp(&compiled_, with_digits_spelt_out(text).c_str(), REG_EXTENDED | REG_NOSUB);
  if (error == 0) return;
  std::array<char, 100> fault{};
  regerror(error, &compiled_, fault.data(), fault.size());
  throw std::invalid_argument(fmt::format("'{}': {}", text, fault.data()));
}

bool line_pattern::is_found_in(std::string_view line) const {
  // The range lets a line hold null bytes. The copy ends in one, which sanitizers look for.
  regmatch_t range{0, static_cast<regoff_t>(line.size())};
  return regexec(&compiled_, std::string(line).c_str(), 1, &range, REG_STARTEND) == 0;
}

}  // namespace tally::verify
