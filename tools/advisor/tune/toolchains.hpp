// Finds by trial which targets this machine can build.
#pragma once

#include "rewrite/rewrite.hpp"
#include "tune/recipe.hpp"

namespace tally::advisor {

// The compilers that `tally cc` and `tally c++` would use, with no further flags.
toolchain serial_toolchain();

// The same compilers, behind `tally cc` and `tally c++`.
toolchain through_tally(toolchain tools);

struct probed_target {
  toolchain tools;
  std::string obstacle;  // `cause: remedy`, or empty if it builds and runs
  bool reaches_gpu = false;
};

probed_target probe(target to, const recipe& program, const std::filesystem::path& scratch);

// Builds a text that is both C and C++ as scratch/probe, in each of the program's languages.
// Returns the compiler's complaint, if it has one.
std::optional<std::string> build_probe(std::string_view text, const toolchain& tools,
                                       const recipe& program, const std::filesystem::path& scratch);

// GCC's runtime falls back to the host in silence. With these set, it logs each launch.
inline const process::variables& launch_log() {
  static const process::variables settings{{"GOMP_DEBUG", "1"}};
  return settings;
}

// Of a run with launch_log().
bool has_launched_kernel(const process::outcome& ended);

}  // namespace tally::advisor
