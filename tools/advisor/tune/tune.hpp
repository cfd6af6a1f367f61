// `tally tune`, from the command line to the report.
#pragma once

#include <vector>

#include "outcome.hpp"

namespace tally::advisor {

// Takes the words after `tune`.
outcome run_tune(std::vector<std::string> arguments);

}  // namespace tally::advisor
