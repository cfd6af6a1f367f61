#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tally::cli {

enum class language : std::uint8_t { c, cxx };

// Becomes the compiler, with tally's flags around the user's. With --show, prints that command.
void run_compiler(language source, std::vector<std::string> arguments);

}  // namespace tally::cli
