// The user's files, and stretches of their text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace tally::advisor {

// An index into one of the model's tables.
using id = std::int32_t;
inline constexpr id none = -1;

// A vector that ids index.
template <class T>
class table : public std::vector<T> {
 public:
  using std::vector<T>::vector;

  T& operator[](id i) { return std::vector<T>::operator[](static_cast<std::size_t>(i)); }
  const T& operator[](id i) const {
    return std::vector<T>::operator[](static_cast<std::size_t>(i));
  }
  [[nodiscard]] id count() const { return static_cast<id>(this->size()); }
  id add(T item) {
    this->push_back(std::move(item));
    return count() - 1;
  }
};

// Bytes of a file. Code from a macro's body has the span of the macro's use.
struct span {
  id file = none;
  std::uint32_t offset = 0;
  std::uint32_t length = 0;

  auto operator<=>(const span&) const = default;
};

// Both count from 1. A column counts bytes, as Clang's do, but not those of a byte-order mark.
struct position {
  int line = 0;
  int column = 0;
};

class source_file {
 public:
  source_file(std::string name, std::string absolute_path, std::string text);

  // As the user gave it, or for a header, relative to the working directory if it lies below.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& absolute_path() const { return absolute_path_; }
  // The bytes on disk, in any encoding.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string_view text(const span& where) const;

  [[nodiscard]] position position_of(std::uint32_t offset) const;
  [[nodiscard]] int line_count() const { return static_cast<int>(line_starts_.size()); }
  // Without its line end. It is a view into text().
  [[nodiscard]] std::string_view line(int number) const;

 private:
  std::string name_;
  std::string absolute_path_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
};

}  // namespace tally::advisor
