#pragma once

#include "run/start.hpp"

namespace tally::cli {

// Starts the PEs, follows them to their end, and returns the job's status. It leaves no descendant
// behind, even if its parent, `front`, is killed.
int supervise(const job_plan& plan, pid_t front, const held_signals& signals);

}  // namespace tally::cli
