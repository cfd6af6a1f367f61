// The arithmetic of reductions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tally::detail::shmem {

enum class reduce_op : std::uint8_t { bit_and, bit_or, bit_xor, max, min, sum, prod };
enum class number_kind : std::uint8_t { signed_integer, unsigned_integer, real, complex };

struct reduction {
  reduce_op op;
  number_kind kind;
};

// Element k of `out` comes from element k of every part. Nothing need be aligned, and `out`
// overlaps no part.
//
// Floating-point sums are exact. Products go in the order of the parts, and integers wrap around.
// Maxima and minima put -0.0 below +0.0, and propagate NaN.
void reduce_parts(reduction how, std::size_t width, std::span<const std::byte* const> parts,
                  std::span<std::byte> out);

}  // namespace tally::detail::shmem
