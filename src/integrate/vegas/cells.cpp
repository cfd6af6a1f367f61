#include "integrate/vegas/cells.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tally/detail/integrate/sampling.hpp>

namespace tally::detail {
namespace {

// The cell of another layout that holds this one's first corner.
std::size_t cell_in(int other_bits, std::size_t cell, int bits, int dimensions) {
  std::size_t other = 0;
  int below = bits;
  for (int axis = 0; axis < std::min(dimensions, most_cell_bits); ++axis) {
    const int own = cell_bits_on(axis, dimensions, bits);
    const int theirs = cell_bits_on(axis, dimensions, other_bits);
    below -= own;
    const std::size_t field = (cell >> below) & ((std::size_t{1} << own) - 1);
    other = other << theirs | field << theirs >> own;
  }
  return other;
}

}  // namespace

cell_layout cell_importance::share_out(index_t pairs, int dimensions) const {
  // With fewer in a cell, its variance is mostly noise.
  constexpr index_t usual_pairs = 32;
  // A cell that was quiet by chance keeps about a third of an even share.
  constexpr double even_part = 0.5;

  const int bits =
      std::clamp(bit_width(static_cast<uint128>(pairs / usual_pairs) + 1) - 1, 0, most_cell_bits);
  const std::size_t cells = std::size_t{1} << bits;
  const int known_bits = std::countr_zero(importance_.size());
  std::vector<double> shares = importance_;
  if (bits != known_bits) {
    shares.resize(cells);
    for (std::size_t cell = 0; cell < cells; ++cell) {
      shares[cell] = importance_[cell_in(known_bits, cell, bits, dimensions)];
    }
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  const double floor = total > 0 ? even_part * total / static_cast<double>(cells) : 1;
  const std::uint64_t spare = static_cast<std::uint64_t>(pairs) - cells;
  const double scale = static_cast<double>(spare) / (total + floor * static_cast<double>(cells));
  cell_layout layout{bits, std::vector<std::uint64_t>(cells + 1)};
  double before = 0;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    layout.starts[cell] = cell + std::min(static_cast<std::uint64_t>(before * scale), spare);
    before += shares[cell] + floor;
  }
  layout.starts.back() = static_cast<std::uint64_t>(pairs);
  return layout;
}

void cell_importance::learn(const cell_layout& used, std::span<const std::uint64_t> weights) {
  importance_.resize(weights.size());
  for (std::size_t cell = 0; cell < weights.size(); ++cell) {
    const auto pairs = static_cast<double>(used.starts[cell + 1] - used.starts[cell]);
    // The cell's standard deviation to the power 3/4, which damps the noise in it.
    const double half_power = std::sqrt(std::sqrt(static_cast<double>(weights[cell]) * pairs));
    importance_[cell] = half_power * std::sqrt(half_power);
  }
}

void cell_importance::transfer(archive& file) {
  file(importance_);
  file.require(
      std::has_single_bit(importance_.size()) &&
      importance_.size() <= std::size_t{1} << most_cell_bits &&
      std::ranges::all_of(importance_, [](double x) { return x == 0 || (x >= 1 && x < 0x1p60); }));
}

}  // namespace tally::detail
