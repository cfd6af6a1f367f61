#include "integrate/adaptive/singular_end.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tally::detail {
namespace {

// The sum of a series that begins with these terms, of which there is an even number, by Wynn's
// epsilon algorithm. It is NaN unless they shrink, since the algorithm also sums divergent series.
double series_sum(std::span<const double> terms) {
  for (std::size_t k = 1; k < terms.size(); ++k) {
    const double ratio = terms[k] / terms[k - 1];
    const bool shrinks = ratio > 0 && ratio < 0.9999;
    if (!shrinks) return NAN;
  }
  std::vector<double> column = {0};
  for (const double term : terms) column.push_back(column.back() + term / terms[0]);
  std::vector<double> earlier(column.size());
  while (column.size() > 1) {
    for (std::size_t k = 0; k + 1 < column.size(); ++k) {
      earlier[k] = earlier[k + 1] + 1 / (column[k + 1] - column[k]);
    }
    earlier.resize(column.size() - 1);
    std::swap(earlier, column);
  }
  return column[0] * terms[0];
}

// What all the halvings from the first of these on would add, and how far two later starts differ.
end_estimate remainder_of(std::span<const double> changes) {
  end_estimate best{0, 0, HUGE_VAL};
  for (std::size_t terms = 2; terms <= 8 && terms + 2 <= changes.size(); terms += 2) {
    const auto from = [&](std::size_t k) { return series_sum(changes.subspan(k, terms)); };
    const double first = from(0);
    const double second = changes[0] + from(1);
    const double third = changes[0] + changes[1] + from(2);
    // The slower the series, the more of its error the later starts share.
    const double slowness = std::abs(first / changes[0]);
    const double error = 2 * (std::abs(first - second) + std::abs(second - third)) * slowness +
                         0x1p-48 * std::abs(first) * slowness;
    if (error < best.error) best = {0, third, error};
  }
  return best;
}

}  // namespace

std::optional<end_estimate> extrapolate_end(std::span<const end_level> levels, double last,
                                            double last_error) {
  std::vector<double> changes;
  for (std::size_t k = 0; k < levels.size(); ++k) {
    const double after = k + 1 < levels.size() ? levels[k + 1].before : last;
    changes.push_back(after + levels[k].inner - levels[k].before);
  }
  // From the end outwards, the range that the integral inside each level's piece must lie in.
  double low = last - last_error;
  double high = last + last_error;
  double least_error = last_error;
  std::optional<end_estimate> best;
  for (std::size_t k = levels.size(); k-- > 0;) {
    low += levels[k].inner - levels[k].inner_error;
    high += levels[k].inner + levels[k].inner_error;
    least_error += levels[k].inner_error;
    const end_estimate rest = remainder_of(std::span(changes).subspan(k));
    const double value = levels[k].before + rest.value;
    const double error = rest.error + 4 * levels[k].inner_error;
    if (!(error < least_error)) continue;
    if (value + error < low || value - error > high) break;
    low = std::max(low, value - 4 * error);
    high = std::min(high, value + 4 * error);
    least_error = error;
    best = {k, value, error};
  }
  return best;
}

}  // namespace tally::detail
