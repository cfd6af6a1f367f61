// The job that a launcher started, which tally::world() and shmem.h share.
#pragma once

#include "team/group.hpp"

namespace tally::detail {

// Joins it at the first call, which is collective. It lasts as long as the process.
group& world_group();

// Has the ranks of a communicator be the PEs, in place of the launcher's. `comm` points to an
// MPI_Comm. It is collective, and throws if this process has joined as another PE.
void take_world_from(const void* comm);

// Null until it has joined.
job* joined_world();

// Says why, and ends the job that this process has joined, or else the process.
[[noreturn]] void fail_here(std::string_view message);

enum class leaving : std::uint8_t { by_exit, by_mpi_finalize, by_failure };

// Calls `hook` when this PE leaves. Except by failure, it can then still reach the others.
void before_leaving(void (*hook)(leaving how));

}  // namespace tally::detail
