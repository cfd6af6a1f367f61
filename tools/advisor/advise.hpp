// `tally advise`, from the files to the report.
#pragma once

#include "options.hpp"

namespace tally::advisor {

// Returns what goes to standard output.
std::string run_advise(const advise_options& options);

}  // namespace tally::advisor
