#include "model/source.hpp"

#include <algorithm>

namespace tally::advisor {

source_file::source_file(std::string name, std::string absolute_path, std::string text)
    : name_(std::move(name)), absolute_path_(std::move(absolute_path)), text_(std::move(text)) {
  line_starts_.push_back(text_.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  for (std::uint32_t i = 0; i + 1 < text_.size(); ++i) {
    const bool ends_line = text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n');
    if (ends_line) line_starts_.push_back(i + 1);
  }
}

std::string_view source_file::text(const span& where) const {
  return std::string_view(text_).substr(where.offset, where.length);
}

position source_file::position_of(std::uint32_t offset) const {
  offset = std::max(offset, line_starts_.front());
  const auto next = std::ranges::upper_bound(line_starts_, offset);
  return {static_cast<int>(next - line_starts_.begin()), static_cast<int>(offset - next[-1]) + 1};
}

std::string_view source_file::line(int number) const {
  const auto rest = std::string_view(text_).substr(line_starts_.at(std::size_t(number) - 1));
  return rest.substr(0, rest.find_first_of("\r\n"));
}

}  // namespace tally::advisor
