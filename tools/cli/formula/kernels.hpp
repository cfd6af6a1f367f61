// The interpreter's loops, each of which fills one row of values.
#pragma once

#include <array>
#include <cstddef>

#include "formula/operations.hpp"

namespace tally::cli {

// The doubles in the widest vector. Counts are multiples of it, so no loop has a remainder.
inline constexpr int kernel_lanes = 8;

// Reads those of the rows a, b and c and the constants k that it needs. `out` overlaps none.
using kernel = void (*)(const double* a, const double* b, const double* c, const double* k,
                        double* out, int count);

// One for each detail::vector_level.
using kernel_set = std::array<kernel, 3>;

// Applies an operation that has a rule.
kernel_set plain_kernels(operation op);

// Applies patterns[pattern_index] to a, with the constants k, and then joins[join_index] with b.
kernel_set fused_kernels(std::size_t pattern_index, std::size_t join_index);

// Repeats k[0].
kernel_set fill_kernels();

}  // namespace tally::cli
