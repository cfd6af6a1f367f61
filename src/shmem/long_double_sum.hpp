// The exact sum of a few long doubles, which are too wide for an accumulator.
#pragma once

#include <span>

namespace tally::detail::shmem {

// Rounding, NaN, infinities and zeros are as for every other sum. There is at least one term.
long double exact_sum(std::span<const long double> terms);

}  // namespace tally::detail::shmem
