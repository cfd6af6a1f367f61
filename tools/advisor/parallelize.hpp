// `tally parallelize`, from its arguments to the diff or the files.
#pragma once

#include <vector>

#include "outcome.hpp"

namespace tally::advisor {

outcome run_parallelize(std::vector<std::string> arguments);

}  // namespace tally::advisor
