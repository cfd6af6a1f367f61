// OpenSHMEM's environment variables. Each has an older name, with SMA_ in place of SHMEM_, and
// Intel's, with ISHMEM_.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace tally::detail::shmem {

// SHMEM_SYMMETRIC_SIZE, or else an equal share of the machine's memory. Only the pages that are
// used take any. It throws for a bad setting.
std::size_t wanted_heap_size(int pes_on_machine);

// The name under which that is set, for a remedy: a name of lower rank would change nothing.
std::string heap_size_variable();

// NVSHMEM_SYMMETRIC_SIZE, or else SHMEM_SYMMETRIC_SIZE. It throws for a bad setting.
std::optional<std::size_t> gpu_heap_limit(int pes_on_machine);

// Prints what SHMEM_VERSION and SHMEM_INFO ask for.
void print_requested_facts(int pes, std::size_t heap_size);

}  // namespace tally::detail::shmem
