// Gives each loop of a program its verdict, and each of its variables a pattern.
#pragma once

#include "model/advice.hpp"
#include "model/program.hpp"

namespace tally::advisor {

advice analyze(program code);

}  // namespace tally::advisor
