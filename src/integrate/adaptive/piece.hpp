// An interval with its 21-point Gauss-Kronrod estimates.
#pragma once

#include "integrate/estimator.hpp"

namespace tally::detail {

inline constexpr std::size_t kronrod_nodes = 21;

// Of one value over one piece.
struct piece_figure {
  double value = 0;
  double error = 0;
  double rounding = 0;   // the error that no halving can remove
  double magnitude = 0;  // the integral of the absolute value
  // The polynomial through the nodes, at the ends. Where neighbours differ there, a jump or a kink
  // hides between their outer nodes.
  double at_start = 0;
  double at_end = 0;
  double change = 0;  // what the halving that made the piece added to the integral

  void transfer(archive& file) {
    file(value, error, rounding, magnitude, at_start, at_end, change);
  }
};

// A piece of an infinite tail runs over t, with x = pivot - stretch / t. Infinity is then at
// t = 0, where doubles are densest.
struct piece {
  double start = 0;
  double end = 0;
  double pivot = 0;
  double stretch = 0;                      // zero for a piece that runs over x itself
  std::vector<piece_figure> figures = {};  // NOLINT(readability-redundant-member-init)

  [[nodiscard]] double middle() const { return start + (end - start) / 2; }
  [[nodiscard]] double x_at(double t) const { return stretch == 0 ? t : pivot - stretch / t; }
  // The length at either end that no node sees.
  [[nodiscard]] double blind_length() const;

  void transfer(archive& file) { file(start, end, pivot, stretch, figures); }
};

// Fills in the figures. It steps over one infinite point in a piece, and throws for any more, or
// for a NaN.
void measure(const problem& p, engine& sampling, std::vector<piece>& pieces);

}  // namespace tally::detail
