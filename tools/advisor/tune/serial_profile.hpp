// Builds the user's files where they are, and profiles that program.
#pragma once

#include "model/advice.hpp"
#include "tune/recipe.hpp"

namespace tally::advisor {

// With -pg if perf does not work. If it fails, it prints the compiler's messages on standard error,
// and throws usage_error.
std::filesystem::path build_for_profile(const recipe& program,
                                        const std::filesystem::path& scratch);

// Returns why there is no profile, if there is none.
std::optional<std::string> try_profile(advice& found, const std::filesystem::path& executable,
                                       const std::string& arguments);

}  // namespace tally::advisor
