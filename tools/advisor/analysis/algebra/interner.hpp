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
    id& slot = slot_of(value);
    if (slot == none) slot = values_.add(value);
    return slot;
  }

  void reserve(std::size_t count) { values_.reserve(count); }
  // Also frees what only adding needs.
  void shrink_to_fit() {
    slots_ = std::vector<id>();
    values_.shrink_to_fit();
  }

 private:
  id& slot_of(const T& value) {
    for (std::size_t i = hash_value(value);; ++i) {
      id& slot = slots_[i & (slots_.size() - 1)];
      if (slot == none || values_[slot] == value) return slot;
    }
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(256, std::bit_ceil(4 * values_.size())), none);
    for (id i = 0; i < count(); ++i) slot_of(values_[i]) = i;
  }

  table<T> values_;
  std::vector<id> slots_;
};

}  // namespace tally::advisor
