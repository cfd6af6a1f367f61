#include "integrate/vegas/grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>
#include <cstdlib>
#define TUNE(n, d) ([] { static const double v = getenv(n) ? atof(getenv(n)) : d; return v; }())

namespace tally::detail {
namespace {

// No sample rounds to either end, and the Jacobian of an infinite axis stays in range.
constexpr double first_edge = 0x1p-80;
constexpr double last_edge = 1 - 0x1p-53;

// Gives each bin an equal share of `masses`, each of which is spread between two `knots`.
void divide_evenly(std::span<double> edges, const std::vector<double>& knots,
                   const std::vector<double>& masses) {
  const std::size_t bins = edges.size() - 1;
  const double each = std::accumulate(masses.begin(), masses.end(), 0.0) / static_cast<double>(bins);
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
  const double growth = TUNE("GROW", 4);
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

void gather_round(std::span<double> edges, double centre, double width) {
  std::vector<double> knots = {0, 1};
  for (double reach = width; reach < 1; reach *= 2) {
    for (const double knot : {centre - reach, centre + reach}) {
      if (knot > 0 && knot < 1) knots.push_back(knot);
    }
  }
  std::ranges::sort(knots);
  std::vector<double> masses;
  for (std::size_t k = 0; k + 1 < knots.size(); ++k) {
    const double distance = std::abs((knots[k] + knots[k + 1]) / 2 - centre) / width;
    const double tail = 1 / (1 + distance * distance * distance);
    constexpr double background = 0.1;
    masses.push_back((knots[k + 1] - knots[k]) * (tail / width + background));
  }
  divide_evenly(edges, knots, masses);
  grade(edges);
}

void refine(std::span<double> edges, std::span<const std::uint64_t> weights) {
  std::vector<double> shares(weights.begin(), weights.end());
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (total == 0) return;
  for (double& share : shares) share /= total;
  // Neighbouring bins differ mostly by chance, which tells how many samples really count. The
  // fewer, the more the weights are smoothed, and the less they move the grid.
  double noise = 0;
  for (std::size_t k = 1; k < shares.size(); ++k) {
    noise += (shares[k] - shares[k - 1]) * (shares[k] - shares[k - 1]) / 2;
  }
  const auto bins = static_cast<double>(shares.size());
  const double r = TUNE("REACH", 0.1) * bins * std::pow(noise, TUNE("GAMMA", 0.33));
  std::vector<double> masses = smoothed(shares, r);
  for (double& mass : masses) mass = std::sqrt(mass);
  const double kept = (TUNE("KEEP", 0.1) + TUNE("KEEPN", 1) * std::sqrt(noise)) * std::accumulate(masses.begin(), masses.end(), 0.0) / bins;
  for (double& mass : masses) mass += kept;
  divide_evenly(edges, {edges.begin(), edges.end()}, masses);
  grade(edges);
}

bool is_grid(std::span<const double> edges) {
  const auto falls = [](double a, double b) { return !(a <= b); };
  return edges.front() == first_edge && edges.back() == last_edge &&
         std::ranges::adjacent_find(edges, falls) == edges.end();
}

}  // namespace tally::detail
