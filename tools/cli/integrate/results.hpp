// Prints an integral.
#pragma once

#include <tally/integrate.hpp>

#include "report.hpp"

namespace tally::cli {

using integral_result = integral<std::vector<double>>;

// "10,000", or with trials "8 x 10,000".
std::string sample_count(const integral_result& result);

void print_integral_as_json(const integral_result& result, const run_summary& run,
                            bool with_trials);
void print_integral_as_text(const integral_result& result, const run_summary& run, bool with_trials,
                            std::uint64_t seed);

}  // namespace tally::cli
