// Runs Clang on each file, and lowers what it parsed.
#pragma once

#include "frontend/commands.hpp"
#include "model/program.hpp"

namespace tally::advisor {

struct syntax;

// If any file has an error, it prints Clang's messages on standard error, and throws usage_error.
// It fills in `written`, if that is given.
program parse(inputs given, bool colour, syntax* written = nullptr);

}  // namespace tally::advisor
