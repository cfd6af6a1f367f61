// Whether what an access reads was surely written before it.
#pragma once

#include "analysis/trace.hpp"

namespace tally::advisor {

// The latest access from which on the function has surely written all that this one reads, or
// none. Each proof about subscripts takes one from `proofs`, and none is tried once that is 0.
id covered_since(const trace& t, id read, int& proofs);
// Whether inputs or tests decide if writes from access `since` on cover a read.
bool may_be_covered(const trace& t, id read, id since);

}  // namespace tally::advisor
