#pragma once

#include "team/job.hpp"

namespace tally::detail {

// Starts a thread that sleeps until the job ends early, and then flushes this PE's output and ends
// it, whatever it is doing. It also notices a launcher or a neighbour that died without a word.
void start_watcher(const job& pes);

}  // namespace tally::detail
