#pragma once

#include "integrate/options.hpp"

namespace tally::cli {

// Returns the exit status. It is collective, and only PE 0 prints.
int run_integrate(const integrate_options& options, const team& pes);

}  // namespace tally::cli
