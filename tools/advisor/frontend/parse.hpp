// Runs Clang on each file, and lowers what it parsed.
#pragma once

#include "frontend/commands.hpp"
#include "model/program.hpp"

namespace tally::advisor {

// If any file has an error, it prints Clang's messages on standard error, and throws usage_error.
program parse(inputs given, bool colour);

}  // namespace tally::advisor
