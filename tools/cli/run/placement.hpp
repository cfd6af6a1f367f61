// Which CPUs each PE runs on.
#pragma once

#include <sched.h>

#include <vector>

namespace tally::cli {

// The CPUs that this process may use, by core. Cores come in the order of their sockets.
std::vector<std::vector<int>> usable_cores();

// Gives each PE a block of whole cores, or of hardware threads if there are too few cores.
// It is empty if there are too few of those too.
std::vector<cpu_set_t> deal_cpus(std::vector<std::vector<int>> cores, int pes);

}  // namespace tally::cli
