// Runs a program on a block of points.
#include <algorithm>
#include <bit>
#include <tally/detail/core/vector_loop.hpp>

#include "formula/formula.hpp"
#include "formula/program.hpp"

namespace tally::cli {

void execute(const program& code, const double* x, int count, double* out) {
  constexpr std::size_t block = formula_block;
  constexpr std::size_t lanes = kernel_lanes;
  const auto level = static_cast<std::size_t>(detail::current_vector_level());
  const std::size_t padded = (static_cast<std::size_t>(count) + lanes - 1) / lanes * lanes;
  const std::size_t width = std::min(block, scratch_doubles / std::bit_ceil(code.scratch_rows));
  alignas(64) double scratch[scratch_doubles];

  for (std::size_t first = 0; first < padded; first += width) {
    const auto to_write = [&](row r) {
      return r.in == row::area::out ? out + r.index * block + first : scratch + r.index * width;
    };
    const auto to_read = [&](row r) -> const double* {
      return r.in == row::area::x ? x + r.index * block + first : to_write(r);
    };
    const auto length = static_cast<int>(std::min(width, padded - first));
    for (const auto& [kernels, inputs, constants, output] : code.instructions) {
      kernels[level](to_read(inputs[0]), to_read(inputs[1]), to_read(inputs[2]), constants.data(),
                     to_write(output), length);
    }
  }
}

}  // namespace tally::cli
