// Gives each loop of a program its verdict, and each of its variables a pattern.
#pragma once

#include "model/advice.hpp"
#include "model/program.hpp"

namespace tally::advisor {

// Only a report that colours the source needs the mentions of variables.
advice analyze(program code, bool finds_mentions);

}  // namespace tally::advisor
