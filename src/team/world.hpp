// The job that a launcher started, which tally::world() and shmem.h share.
#pragma once

#include "team/group.hpp"

namespace tally::detail {

// Joins it at the first call, which is collective. It lasts as long as the process.
group& world_group();

// Null until then.
job* joined_world();

enum class leaving : std::uint8_t { by_exit, by_mpi_finalize };

// Calls `hook` when this PE leaves in good order, while it can still reach the others.
void before_leaving(void (*hook)(leaving how));

}  // namespace tally::detail
