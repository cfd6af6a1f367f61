#include "integrate/vegas/grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tally/math.hpp>
#include <vector>

namespace tally::detail {
namespace {

// No sample rounds to either end, and the Jacobian of an infinite axis stays in range.
constexpr double first_edge = 0x1p-80;
constexpr double last_edge = 1 - 0x1p-53;

// These gave the least errors on Genz's integrands, from 2e4 to 5e6 samples. A wider reach closes
// in on a peak too slowly, and a narrower one leaves a grid so jagged that strata gain little.
constexpr double widest_reach = 0.08;  // of the smoothing, as a share of the bins
constexpr double reach_power = 0.1875;
constexpr double inertia = 0.2;  // the weight of the old grid beside the new
constexpr double growth = 6;     // from one bin's width to the next

// Gives each bin an equal share of `masses`, each of which is spread between two `knots`.
void divide_evenly(std::span<double> edges, const std::vector<double>& knots,
                   const std::vector<double>& masses) {
  const std::size_t bins = edges.size() - 1;
  const double each =
      std::accumulate(masses.begin(), masses.end(), 0.0) / static_cast<double>(bins);
  std::size_t k = 0;
  double before = 0;
  edges.front() = first_edge;
  for (std::size_t bin = 1; bin < bins; ++bin) {
    const double wanted = each * static_cast<double>(bin);
    while (k + 1 < masses.size() && before + masses[k] <= wanted) before += masses[k++];
    const double edge = knots[k] + (knots[k + 1] - knots[k]) * ((wanted - before) / masses[k]);
    edges[bin] = std::clamp(edge, edges[bin - 1], last_edge);
  }
  edges.back() = last_edge;
}

// A wide bin beside a narrow one holds a sliver of whatever made that narrow. Samples seldom hit
// it and weigh much when they do, which no error bar sees. So bins widen only gradually.
void grade(std::span<double> edges) {
  const std::size_t bins = edges.size() - 1;
  const auto width_of = [&](std::size_t bin) {
    return bin < bins ? std::max(edges[bin + 1] - edges[bin], 0x1p-52 * edges[bin]) : 1;
  };
  std::vector<double> knots;
  for (std::size_t bin = 0; bin < bins; ++bin) {
    double left = edges[bin];
    double right = edges[bin + 1];
    double from_left = growth * width_of(bin - 1);
    double from_right = growth * width_of(bin + 1);
    knots.push_back(left);
    while (right - left > 2 * std::min(from_left, from_right)) {
      const bool is_left = from_left <= from_right;
      knots.push_back(is_left ? left += from_left : right -= from_right);
      (is_left ? from_left : from_right) *= growth;
    }
  }
  knots.push_back(edges.back());
  if (knots.size() == edges.size()) return;
  std::ranges::sort(knots);
  divide_evenly(edges, knots, std::vector<double>(knots.size() - 1, 1));
}

// By a two-sided exponential that falls off over `reach` bins.
std::vector<double> smoothed(const std::vector<double>& x, double reach) {
  const double keep = reach / (1 + reach);
  std::vector<double> sums(x.size());
  std::vector<double> norms(x.size());
  double sum = 0;
  double norm = 0;
  for (std::size_t k = 0; k < x.size(); ++k) {
    sums[k] = sum = keep * sum + x[k];
    norms[k] = norm = keep * norm + 1;
  }
  sum = norm = 0;
  for (std::size_t k = x.size(); k-- > 0;) {
    sums[k] = (sums[k] + sum) / (norms[k] + norm);
    sum = keep * (sum + x[k]);
    norm = keep * (norm + 1);
  }
  return sums;
}

}  // namespace

void make_even(std::span<double> edges) { divide_evenly(edges, {0, 1}, {1}); }

void follow_profile(std::span<double> edges, const std::vector<double>& knots,
                    std::vector<double> masses) {
  // A bin's worth is spread evenly, for what the profile missed.
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  const double background = total > 0 ? total / static_cast<double>(edges.size()) : 1;
  for (std::size_t k = 0; k < masses.size(); ++k)
    masses[k] += background * (knots[k + 1] - knots[k]);
  divide_evenly(edges, knots, masses);
  grade(edges);
}

double refine(std::span<double> edges, std::span<const std::uint64_t> weights,
              double samples_per_axis) {
  std::vector<double> shares(weights.begin(), weights.end());
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (total == 0) return 1;
  for (double& share : shares) share /= total;
  // Neighbouring bins differ mostly by chance, which tells how many samples really count. The
  // fewer, the more the weights are smoothed.
  double noise = 0;
  for (std::size_t k = 1; k < shares.size(); ++k) {
    noise += (shares[k] - shares[k - 1]) * (shares[k] - shares[k - 1]) / 2;
  }
  const auto bins = static_cast<double>(shares.size());
  std::vector<double> masses =
      smoothed(shares, widest_reach * bins * math::pow(noise, reach_power));
  for (double& mass : masses) mass = std::sqrt(mass);
  // With few samples for each axis, even a flat integrand's weights would scatter the grid.
  const double kept =
      (inertia + 8 / samples_per_axis) * std::accumulate(masses.begin(), masses.end(), 0.0) / bins;
  for (double& mass : masses) mass += kept;
  divide_evenly(edges, {edges.begin(), edges.end()}, masses);
  grade(edges);
  return noise;
}

bool is_grid(std::span<const double> edges) {
  const auto falls = [](double a, double b) { return !(a <= b); };
  return edges.front() == first_edge && edges.back() == last_edge &&
         std::ranges::adjacent_find(edges, falls) == edges.end();
}

}  // namespace tally::detail
