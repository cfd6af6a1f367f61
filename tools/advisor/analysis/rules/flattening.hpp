// Recovers the dimensions of flattened subscripts, such as `i*n + j`.
#pragma once

#include "analysis/rules/iteration_pair.hpp"

namespace tally::advisor {

// `difference == 0`, as linear equations where the facts allow. With `difference` written as
// `stride * rows + columns`, and the columns provably narrower than a stride, both must be zero.
formula unflatten(iteration_pair& pair, const polynomial& difference);

}  // namespace tally::advisor
