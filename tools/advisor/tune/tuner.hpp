// The steps of `tally tune`, in their order.
#pragma once

#include "tune/recipe.hpp"
#include "tune/settings.hpp"
#include "tune/tuning.hpp"

namespace tally::advisor {

// Adds a profile to the rewriter's advice, if it can. The serial program and each version get a
// folder of their name in `scratch`. Throws usage_error if the serial program is not fit for it.
tuning try_versions(const tune_settings& settings, const recipe& program, parallelizer& rewriter,
                    const std::filesystem::path& scratch);

}  // namespace tally::advisor
