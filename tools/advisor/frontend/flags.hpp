// Picks from a compiler's command line what bears on the meaning of serial code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tally::advisor {

enum class language : std::uint8_t { c, cxx };

// An option with its value, such as {"-I", "include"}.
using flag = std::vector<std::string>;

struct compiler_flags {
  // None writes a file, makes a warning an error or turns on OpenMP.
  std::vector<flag> kept;
  std::optional<std::string> named_language;  // by -x
  std::vector<std::string> operands;          // the words that are not flags
};

// Response files are read from `directory`. Throws usage_error.
compiler_flags sort_flags(const std::vector<std::string>& words, const std::string& directory);

// The language of a -std= that Clang knows.
std::optional<language> language_of_standard(const flag& option);

// The header folders that mpicc adds, or none if it is not on the PATH.
std::vector<flag> mpi_flags();

}  // namespace tally::advisor
