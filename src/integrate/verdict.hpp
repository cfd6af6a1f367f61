// When a trial may end, and what its estimates say together.
#pragma once

#include "integrate/estimator.hpp"

namespace tally::detail {

// The estimator's, with no error under the rounding of its value. Throws if one has overflowed.
estimate assess(const problem& p, const estimator& trial);

// The greatest of the values' errors over their tolerances.
double distance_to_tolerance(const problem& p, const estimate& now);

// Whether it has met its tolerance, with enough samples to believe that.
bool may_end(const problem& p, method which, const estimate& now);

iteration as_iteration(const estimate& now, index_t samples_before);

// The mean of independent trials, with their distinct warnings.
estimate mean_of_trials(const problem& p, std::span<const estimate> trials);

// Why a trial that has ended is not converged, apart from its doubts; empty if there is no reason.
std::string shortfall_of(const problem& p, const estimate& last, index_t budget);

}  // namespace tally::detail
