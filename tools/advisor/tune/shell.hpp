// Commands for the shell, and what compilers answer.
#pragma once

#include <vector>

#include "process/run.hpp"

namespace tally::advisor {

using words = std::vector<std::string>;

// It quotes only the words that need it, since users read these lines.
std::string shell_line(const words& command);

// All that it prints is in `output`. Its temporary files go to `folder`, so that none outlives the
// scratch folder.
process::outcome run_compiler(const std::string& command, const std::filesystem::path& folder);

// The line that best says why a command failed.
std::string first_error(std::string_view messages);

}  // namespace tally::advisor
