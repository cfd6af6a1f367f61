// The file that --plot names.
#pragma once

#include <string>

namespace tally::cli {

// Throws a usage_error if `path` cannot be written, or is the file `checkpoint` by any name.
// It leaves the file as it was.
void check_plot_path(const std::string& path, const std::string& checkpoint);

void write_plot(const std::string& path, const std::string& svg);

}  // namespace tally::cli
