// Data for the tests of all three SHMEM interfaces.
#pragma once

#include <vector>

namespace tally::test {

// Numbers that tell a PE and a position.
template <class T = long>
std::vector<T> marks_of(int pe, std::size_t count) {
  std::vector<T> marks(count);
  for (std::size_t k = 0; k < count; ++k) {
    marks[k] = static_cast<T>(k * 37 + static_cast<std::size_t>(pe) + 1);
  }
  return marks;
}

}  // namespace tally::test
