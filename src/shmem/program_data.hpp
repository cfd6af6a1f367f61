// The globals and statics of the executable. Those of shared libraries are not symmetric.
#pragma once

#include <vector>

#include "team/system.hpp"

namespace tally::detail::shmem {

struct segment {
  std::byte* start = nullptr;
  std::size_t size = 0;
  std::size_t offset = 0;  // among the segments of its kind, end to end

  [[nodiscard]] bool holds(const void* address, std::size_t bytes) const {
    const std::size_t into = distance_to(address);
    return into < size && bytes <= size - into;
  }
  [[nodiscard]] std::size_t distance_to(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start);
  }
};

struct program_data {
  std::vector<segment> variables;  // whole pages
  std::vector<segment> constants;

  program_data();

  [[nodiscard]] std::size_t variables_size() const {
    return variables.empty() ? 0 : variables.back().offset + variables.back().size;
  }

  // Moves the variables into a file, from `offset` on, and maps that where they were. The child of
  // a fork still gets a copy of its own. It is called once, and both objects last for ever.
  void share(const descriptor& file, std::size_t offset) const;
};

}  // namespace tally::detail::shmem
