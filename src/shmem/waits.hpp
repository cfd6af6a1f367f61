// Waits and tests on this PE's own variables, for integers of any type.
#pragma once

#include <cstddef>

#include "shmem/entry.hpp"

namespace tally::detail::shmem {

struct watch {
  const char* label;  // of the argument that gave the variables
  const void* ivars;
  std::size_t nelems;
  const int* status;  // if not null, it leaves out each variable whose entry is not zero
  int cmp;
  const void* values;
  bool value_for_each;
  bool is_signed;
};

enum class patience : std::uint8_t { test, wait };

// With no variable left in, all are satisfied and none is, at once.
bool all_satisfied(site in, const watch& on, patience how);
// An index, or SIZE_MAX. Successive calls start at different places, so that none is starved.
std::size_t any_satisfied(site in, const watch& on, patience how);
// Fills `indices`, and returns how many there are.
std::size_t some_satisfied(site in, const watch& on, patience how, std::size_t* indices);
// For a single variable. It returns the bits that satisfied it.
std::uint64_t await_value(site in, const watch& on);

}  // namespace tally::detail::shmem
