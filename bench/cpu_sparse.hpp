#pragma once

#include <tally/core.hpp>

namespace tally::bench {

// The CPU's contests of segments, scatters and plans.
void enter_sparse(cpu on);

}  // namespace tally::bench
