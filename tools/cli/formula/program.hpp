// The vector interpreter: a list of loops, and the rows that each reads and writes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "formula/kernels.hpp"
#include "formula/patterns.hpp"
#include "formula/tree.hpp"

namespace tally::cli {

// Intermediate values live on the stack. A program with many works on fewer points at a time.
inline constexpr std::size_t scratch_doubles = 8192;
inline constexpr std::size_t max_scratch_rows = scratch_doubles / kernel_lanes;

struct row {
  enum class area : std::uint8_t { scratch, out, x };

  area in = area::scratch;
  std::size_t index = 0;

  friend bool operator==(const row&, const row&) = default;
};

struct instruction {
  kernel_set kernels{};
  std::array<row, 3> inputs{};
  stage_constants constants{};
  row output{};  // never one of the inputs that the kernel reads
};

struct program {
  std::vector<instruction> instructions;
  std::size_t scratch_rows = 0;
};

program assemble(const tree& simplified);

// See formula::evaluate. The program has at most max_scratch_rows.
void execute(const program& code, const double* x, int count, double* out);

}  // namespace tally::cli
