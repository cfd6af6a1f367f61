// Turns a run's state into bytes and back. One `transfer` function of each class does both.
//
// A number is 8 bytes, least first. A list or a string is its length and then its items.
#pragma once

#include <bit>
#include <string>
#include <string_view>
#include <tally/detail/exact/long_sum.hpp>
#include <vector>

namespace tally::detail {

struct damaged_archive : std::exception {};

class archive {
 public:
  archive() = default;  // for writing
  explicit archive(std::string_view bytes) : unread_(bytes), reading_(true) {}

  [[nodiscard]] bool reading() const { return reading_; }
  [[nodiscard]] bool at_end() const { return unread_.empty(); }
  [[nodiscard]] const std::string& written() const { return written_; }

  // For what the code relies on: a checksum stops accidents, and not a file made by hand.
  void require(bool holds) const {
    if (reading_ && !holds) throw damaged_archive();
  }

  template <class... Items>
  void operator()(Items&... items) {
    (transfer(items), ...);
  }

 private:
  void transfer(std::uint64_t& word) {
    static_assert(std::endian::native == std::endian::little);
    if (reading_) {
      take(sizeof(word)).copy(reinterpret_cast<char*>(&word), sizeof(word));
    } else {
      written_.append(reinterpret_cast<const char*>(&word), sizeof(word));
    }
  }

  void transfer(double& x) {
    auto word = std::bit_cast<std::uint64_t>(x);
    transfer(word);
    x = std::bit_cast<double>(word);
  }

  template <integer T>
  void transfer(T& x) {
    auto word = static_cast<std::uint64_t>(x);
    transfer(word);
    x = static_cast<T>(word);
    require(static_cast<std::uint64_t>(x) == word);
  }

  void transfer(std::string& text) {
    std::uint64_t size = text.size();
    transfer(size);
    if (reading_) {
      text = take(size);
    } else {
      written_ += text;
    }
  }

  template <class T>
  void transfer(std::vector<T>& items) {
    std::uint64_t size = items.size();
    transfer(size);
    if (reading_) items.clear();
    // It grows item by item, so a false length runs out of bytes and not of memory.
    for (std::uint64_t k = 0; k < size; ++k) transfer(reading_ ? items.emplace_back() : items[k]);
  }

  // A finite sum: 134 digits of 32 bits in two's complement, from 2^-2163 up.
  void transfer(long_sum<double>& sum) {
    static_assert(long_sum<double>::limb_count == 134 && long_sum<double>::unit_exponent == -2163,
                  "checkpoints hold this form");
    sum.normalize();
    for (int k = 0; k < long_sum<double>::limb_count; ++k) {
      transfer(sum.word[k]);
      const bool is_sign = k + 1 == long_sum<double>::limb_count;
      require(sum.word[k] >= (is_sign ? -1 : 0) && sum.word[k] <= (is_sign ? 0 : digit_mask));
    }
  }

  template <class T>
    requires std::is_class_v<T>
  void transfer(T& object) {
    object.transfer(*this);
  }

  std::string_view take(std::size_t size) {
    require(size <= unread_.size());
    const std::string_view taken = unread_.substr(0, size);
    unread_.remove_prefix(size);
    return taken;
  }

  std::string written_;
  std::string_view unread_;
  bool reading_ = false;
};

}  // namespace tally::detail
