// How a process finds the other PEs, under each kind of launcher.
#pragma once

#include "team/job.hpp"

namespace tally::detail {

// Null if `tally run` did not start this process.
std::unique_ptr<job> join_tally_run();

// PEs on one machine share memory, if they can.
std::unique_ptr<job> join_over(std::unique_ptr<network> wire);

// Every PE counts as a machine of its own. With no network, there is only this one.
std::unique_ptr<job> join_apart(std::unique_ptr<network> wire);

}  // namespace tally::detail
