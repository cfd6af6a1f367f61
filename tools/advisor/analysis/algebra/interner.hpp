// A table that gives equal values the same id.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "model/source.hpp"

namespace tally::advisor {

constexpr std::size_t hash_of(auto... parts) {
  std::size_t hash = 0;
  ((hash = (hash + static_cast<std::size_t>(parts)) * 0x9E3779B97F4A7C15, hash ^= hash >> 29), ...);
  return hash;
}

template <std::size_t Size>
constexpr std::size_t hash_value(const std::array<id, Size>& ids) {
  return std::apply([](auto... each) { return hash_of(each...); }, ids);
}

// It holds each value once, with no allocation of its own, which a map beside a vector would not.
// T has == and hash_value(). Adding moves the values.
template <class T>
class interner {
 public:
  const T& operator[](id i) const { return values_[i]; }
  [[nodiscard]] id count() const { return values_.count(); }

  id add(const T& value) {
    if (2 * values_.size() >= slots_.size()) grow();
    const auto hash = static_cast<std::uint32_t>(hash_value(value));
    slot& found =
        find(hash, [&](const slot& s) { return s.hash == hash && values_[s.held] == value; });
    if (found.held == none) found = {hash, add_unique(value)};
    return found.held;
  }
  // For a value that equals no other, and that is never added again.
  id add_unique(const T& value) {
    values_.push_back(value);
    return count() - 1;
  }

  void reserve(std::size_t count) { values_.reserve(count); }
  // After this, nothing can be added.
  void shrink_to_fit() {
    slots_ = std::vector<slot>();
    values_.shrink_to_fit();
  }

 private:
  struct slot {
    std::uint32_t hash = 0;
    id held = none;
  };

  slot& find(std::uint32_t hash, auto&& is_wanted) {
    for (std::size_t i = hash;; ++i) {
      slot& next = slots_[i & (slots_.size() - 1)];
      if (next.held == none || is_wanted(next)) return next;
    }
  }

  void grow() {
    const std::size_t size = std::max<std::size_t>(256, std::bit_ceil(4 * values_.size()));
    for (const slot& old : std::exchange(slots_, std::vector<slot>(size))) {
      if (old.held != none) find(old.hash, [](const slot&) { return false; }) = old;
    }
  }

  table<T> values_;
  std::vector<slot> slots_;
};

}  // namespace tally::advisor
