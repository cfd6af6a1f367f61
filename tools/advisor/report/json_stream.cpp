#include "report/json_stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "report/text.hpp"

namespace tally::advisor {

void json_stream::start_line() {
  if (layout_ != layout::indented) return;
  const std::size_t start = out_.size();
  out_.append(1 + (2 * depth_), ' ');
  out_[start] = '\n';
}

void json_stream::start_item() {
  const after before = std::exchange(last_, after::item);
  if (before == after::item) out_ += ',';
  if (before != after::key) start_line();
}

void json_stream::open(char bracket) {
  start_item();
  out_ += bracket;
  ++depth_;
  last_ = after::opening;
}

void json_stream::close(char bracket) {
  --depth_;
  if (std::exchange(last_, after::item) != after::opening) start_line();
  out_ += bracket;
}

json_stream& json_stream::key(std::string_view name) {
  start_item();
  out_ += '"';
  out_ += name;
  out_ += '"';
  out_ += ':';
  if (layout_ == layout::indented) out_ += ' ';
  last_ = after::key;
  return *this;
}

void json_stream::value(std::string_view text) {
  const auto is_plain = [&](char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' &&
           (c != '<' || layout_ != layout::in_page);
  };
  start_item();
  out_ += '"';
  while (true) {
    const std::string_view run(text.begin(), std::ranges::find_if_not(text, is_plain));
    out_ += run;
    text.remove_prefix(run.size());
    if (text.empty()) break;
    const std::string_view character = take_character(text);
    const auto first = static_cast<unsigned char>(character.front());
    if (first >= 0x80) {
      out_ += valid_utf8(character);
    } else if (first == '"' || first == '\\' || first == '\n') {
      out_ += {'\\', first == '\n' ? 'n' : character.front()};
    } else {
      out_ += fmt::format("\\u{:04x}", first);
    }
  }
  out_ += '"';
}

void json_stream::value(bool truth) {
  start_item();
  out_ += truth ? "true" : "false";
}

void json_stream::value(double number) {
  start_item();
  out_ += fmt::format("{}", number);
}

void json_stream::value(std::int64_t number) {
  start_item();
  const fmt::format_int digits(number);
  out_.append(digits.data(), digits.size());
}

}  // namespace tally::advisor
