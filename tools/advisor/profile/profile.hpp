// Measures how much of a run each loop takes.
#pragma once

#include <string>

#include "model/advice.hpp"

namespace tally::advisor {

// Runs the shell command once, with its output sent to standard error, and sets `found.profile` and
// each loop's time_share. It uses perf, or gprof's data where perf is missing or not allowed.
// Warnings go to standard error. Throws std::runtime_error with one line, `cause: remedy`.
void add_profile(advice& found, const std::string& command);

// If not, add_profile needs a program that was built with -pg.
bool can_use_perf();

}  // namespace tally::advisor
