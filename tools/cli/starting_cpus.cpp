#include "starting_cpus.hpp"

#include <sched.h>

#include "team/system.hpp"

namespace tally::cli {
namespace {

cpu_set_t starting_cpus;
bool are_known = false;

void note_starting_cpus() {
  are_known = sched_getaffinity(0, sizeof starting_cpus, &starting_cpus) == 0;
}

// Only what is in this section runs before the constructors of shared libraries.
[[gnu::used, gnu::section(".preinit_array")]] void (*const before_libraries)() = note_starting_cpus;

}  // namespace

void restore_starting_cpus() {
  if (!are_known) return;
  detail::checked(sched_setaffinity(0, sizeof starting_cpus, &starting_cpus), "unbind from a core");
}

}  // namespace tally::cli
