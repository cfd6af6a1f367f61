#include "across/limb_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tally::detail {

const std::int64_t* limb_rows::find(int word) const {
  return rows_[static_cast<std::size_t>(word)].empty() ? nullptr : find_used(word);
}

std::int64_t* limb_rows::row(int word) {
  std::vector<std::int64_t>& values = rows_[static_cast<std::size_t>(word)];
  values.resize(static_cast<std::size_t>(count_));
  return values.data();
}

std::vector<int> limb_rows::used() const {
  std::vector<int> found;
  for (int word = 0; word < words(); ++word) {
    if (find(word) != nullptr) found.push_back(word);
  }
  return found;
}

// Digits of either sign keep a negative sum short, where digits from zero up would fill every limb.
void limb_rows::carry() {
  for (int word = 0; word < words(); ++word) {
    std::vector<std::int64_t>& values = rows_[static_cast<std::size_t>(word)];
    const auto is_digit = [](std::int64_t x) { return x == static_cast<std::int32_t>(x); };
    if (word + 1 < limbs_ && !std::ranges::all_of(values, is_digit)) {
      std::int64_t* above = row(word + 1);
      for (std::int64_t& value : values) {
        const auto digit = static_cast<std::int32_t>(value);
        *above++ += (value - digit) >> digit_bits;
        value = digit;
      }
    } else if (word >= limbs_) {
      for (std::int64_t& value : values) value = value != 0 ? 1 : 0;
    }
    if (std::ranges::all_of(values, std::logical_not{})) values = std::vector<std::int64_t>();
  }
}

void limb_rows::subtract(const limb_rows& other) {
  for (int word = 0; word < limbs_; ++word) {
    const std::int64_t* theirs = other.find(word);
    if (theirs == nullptr) continue;
    std::int64_t* ours = row(word);
    std::transform(ours, ours + count_, theirs, ours, std::minus{});
  }
}

// Each row follows its word's number.
byte_string limb_rows::packed() const {
  byte_string data;
  for (const std::int64_t word : used()) {
    append(data, bytes_of(word));
    append(data, std::as_bytes(std::span(rows_[static_cast<std::size_t>(word)])));
  }
  return data;
}

void limb_rows::add_packed(byte_view data) {
  const auto next = [&] {
    std::int64_t value = 0;
    std::memcpy(&value, data.data(), sizeof(value));
    data = data.subspan(sizeof(value));
    return value;
  };
  while (!data.empty()) {
    std::int64_t* values = row(static_cast<int>(next()));
    for (index_t k = 0; k < count_; ++k) values[k] += next();
  }
}

// Carried limbs are under 2^31, so those of any number of PEs add without overflow.
void limb_rows::merge(collective& call) {
  byte_string data;
  call.attempt([&] {
    carry();
    data = packed();
  });
  const limb_rows none(count_, limbs_, words());
  call.merge_bytes(data, [&](byte_string& total, byte_view part) {
    limb_rows both = none;
    both.add_packed(total);
    both.add_packed(part);
    total = both.packed();
  });
  *this = none;
  add_packed(data);
}

void require_one_size(collective& call, index_t size, const char* name, const char* what) {
  const std::vector<index_t> sizes = call.gather(size);
  const auto other = std::ranges::find_if(sizes, [&](index_t n) { return n != sizes[0]; });
  if (other == sizes.end()) return;
  throw exception(failure::invalid_argument,
                  fmt::format("{} has {} {} on PE 0 and {} on PE {}: every PE needs them all", name,
                              sizes[0], what, *other, other - sizes.begin()));
}

}  // namespace tally::detail
