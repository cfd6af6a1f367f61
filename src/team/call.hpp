// A call that may wait, as PEs compare it and as messages name it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace tally::detail {

constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 32);
}

struct call {
  struct argument {
    const char* label = nullptr;
    std::int64_t value = 0;
    bool is_signed = true;

    argument() = default;
    argument(const char* name, int number) : label(name), value(number) {}
    argument(const char* name, std::int64_t number) : label(name), value(number) {}
    argument(const char* name, std::uint64_t number)
        : label(name), value(static_cast<std::int64_t>(number)), is_signed(false) {}
  };

  std::string_view name;
  std::array<argument, 3> arguments{};  // those that every PE must agree on
  // More words for a message, such as which team it is on.
  const std::function<std::string()>* remark = nullptr;

  [[nodiscard]] std::uint64_t hash() const {
    std::uint64_t all = std::hash<std::string_view>{}(name);
    for (const argument& each : arguments) all = mix(all, static_cast<std::uint64_t>(each.value));
    return all;
  }

  // As in "shmem_malloc(size = 8)".
  [[nodiscard]] std::string text() const;
};

}  // namespace tally::detail
