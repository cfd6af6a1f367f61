// The arithmetic of reductions.
#pragma once

#include <tally-shmem/commands.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace tally::detail::shmem {

using tally_shmem::number_kind;
using tally_shmem::reduce_op;

struct reduction {
  reduce_op op;
  number_kind kind;
};

// Element k of `out` comes from element k of every part. Nothing need be aligned, and `out`
// overlaps no part. Floating-point numbers have at least 32 bits.
//
// Floating-point sums are exact. Products go in the order of the parts, and integers wrap around.
// Maxima and minima put -0.0 below +0.0, and propagate NaN.
void reduce_parts(reduction how, std::size_t width, std::span<const std::byte* const> parts,
                  std::span<std::byte> out);

}  // namespace tally::detail::shmem
