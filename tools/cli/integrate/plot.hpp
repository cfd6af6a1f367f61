#pragma once

#include <string>
#include <string_view>

#include "integrate/results.hpp"

namespace tally::cli {

// An SVG document with a row for each value: its estimate, and its error, against the samples.
std::string plot_of(const integral_result& result, std::string_view title);

}  // namespace tally::cli
