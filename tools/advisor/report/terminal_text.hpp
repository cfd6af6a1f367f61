// Colour and line filling, for the parts of the terminal report.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/report.hpp"
#include "report/text.hpp"

namespace tally::advisor {

// Parameters of the terminal's "select graphic rendition". Its own palette suits its background.
namespace ink {
inline constexpr std::string_view plain;
inline constexpr std::string_view bold = "1";
inline constexpr std::string_view faint = "2";
inline constexpr std::string_view red = "1;31";
inline constexpr std::string_view green = "1;32";
inline constexpr std::string_view yellow = "1;33";
inline constexpr std::string_view cyan = "1;36";

constexpr std::string_view of(verdict parallel) {
  if (parallel == verdict::yes) return green;
  return parallel == verdict::no ? red : yellow;
}
}  // namespace ink

class terminal_page {
 public:
  explicit terminal_page(terminal_style style) : style_(style) {}

  [[nodiscard]] int width() const { return style_.width; }

  // The text must be printable.
  terminal_page& write(std::string_view text, std::string_view colour = ink::plain) {
    if (text.empty()) return *this;
    if (style_.colour && !colour.empty()) {
      text_.append("\x1b[").append(colour).append("m").append(text).append("\x1b[0m");
    } else {
      text_ += text;
    }
    return *this;
  }

  terminal_page& pad(int columns) {
    if (columns > 0) text_.append(static_cast<std::size_t>(columns), ' ');
    return *this;
  }

  void end_line() {
    text_.erase(text_.find_last_not_of(' ') + 1);
    text_ += '\n';
  }

  std::string take() { return std::move(text_); }

 private:
  terminal_style style_;
  std::string text_;
};

// Removes from printable text the most characters that fit the width, but at least one.
inline std::string_view take_columns(std::string_view& text, int width) {
  if (std::ssize(text) <= width) return std::exchange(text, {});  // no byte is wider than a column
  const std::string_view all = text;
  for (int used = 0; !text.empty();) {
    std::string_view rest = text;
    used += display_width(take_character(rest));
    if (used > width && text.size() < all.size()) break;
    text = rest;
  }
  return all.substr(0, all.size() - text.size());
}

// Removes the next line from printable text. It ends at a space, unless one word overfills it.
inline std::string_view take_line(std::string_view& text, int width) {
  const std::string_view all = text;
  const std::string_view line = take_columns(text, width);
  if (text.empty()) return line;
  const auto space = all.substr(0, line.size() + 1).rfind(' ');
  if (space == std::string_view::npos) return line;
  text = all.substr(space + 1);
  return all.substr(0, space);
}

void write_table(terminal_page& page, const advice& found, const std::vector<id>& order);

}  // namespace tally::advisor
