// The scale and the ticks of one axis of a plot.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

namespace tally::cli {

// The least and the greatest of some numbers. A long double holds the distance between any two
// doubles, and any fraction of it that a plot needs.
struct extent {
  long double least = std::numeric_limits<long double>::infinity();
  long double most = -std::numeric_limits<long double>::infinity();

  void include(long double x) {
    least = std::min(least, x);
    most = std::max(most, x);
  }
  [[nodiscard]] bool empty() const { return least > most; }
};

class plot_axis {
 public:
  struct tick {
    double position;
    std::string label;
  };

  // Each covers `shown`, which may be empty or a single number, with a margin.
  static plot_axis linear(extent shown);
  // Logarithmic if the numbers span enough to need it, and otherwise linear from zero.
  static plot_axis of_magnitudes(extent shown);

  // From 0 to 1 along the axis, and outside that for a number that it does not cover.
  [[nodiscard]] double position_of(long double x) const;
  [[nodiscard]] std::vector<tick> ticks() const;

 private:
  plot_axis(long double first, long double last, bool is_logarithmic)
      : first_(first), last_(last), is_logarithmic_(is_logarithmic) {}

  // On a logarithmic axis, these are powers of ten.
  long double first_;
  long double last_;
  bool is_logarithmic_;
};

}  // namespace tally::cli
