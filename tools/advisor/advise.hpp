// `tally advise`, from the command line to the report.
#pragma once

#include <vector>

#include "outcome.hpp"

namespace tally::advisor {

// Takes the words after `advise`.
outcome run_advise(std::vector<std::string> arguments);

}  // namespace tally::advisor
