// The advisor is an executable of its own, so that only it loads Clang.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tally::cli {

// Such as "Clang 19.1.7", if this tally has the advisor.
std::optional<std::string> advisor_version();

// Becomes the advisor, with the words after `tally`. Without one, it throws how to get it.
[[noreturn]] void run_advisor(std::vector<std::string> arguments);

}  // namespace tally::cli
