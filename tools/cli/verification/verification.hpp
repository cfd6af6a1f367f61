// `tally verify`.
#pragma once

#include "verification/options.hpp"

namespace tally::cli {

// Returns the exit status.
int run_verify(const verify_options& typed);

}  // namespace tally::cli
