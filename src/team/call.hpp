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

// The calls that must be fastest have theirs hashed by the compiler.
struct call_name {
  std::string_view text;
  std::uint64_t hash = 0;

  constexpr call_name(std::string_view name, std::uint64_t known) : text(name), hash(known) {}
  constexpr call_name(std::string_view name) : text(name) {
    std::uint64_t word = 0;
    for (std::size_t k = 1; const char letter : name) {
      word = word << 8 | static_cast<unsigned char>(letter);
      if (k++ % 8 == 0) hash = mix(hash, word);
    }
    hash = mix(hash, word);
  }
  constexpr call_name(const char* name) : call_name(std::string_view(name)) {}
};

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

  call_name name;
  std::array<argument, 3> arguments{};  // those that every PE must agree on
  // More words for a message, such as which team it is on. The group that runs the call sets it.
  mutable const std::function<std::string()>* remark = nullptr;

  [[nodiscard]] std::uint64_t hash() const {
    std::uint64_t all = name.hash;
    for (const argument& each : arguments) {
      if (each.label == nullptr) break;
      all = mix(all, static_cast<std::uint64_t>(each.value));
    }
    return all;
  }

  // As in "shmem_malloc(size = 8)".
  [[nodiscard]] std::string text() const;
};

}  // namespace tally::detail
