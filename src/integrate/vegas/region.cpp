#include "integrate/vegas/region.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tally/detail/integrate/sampling.hpp>

#include "integrate/vegas/grid.hpp"

namespace tally::detail {
namespace {

// A peak is probed at distances from 2^-40 of an axis up to a half, on both sides.
constexpr std::size_t probe_scales = 40;

std::size_t edges_on_an_axis(const problem& p) {
  return (std::size_t{1} << bin_bits_for(static_cast<int>(p.dimensions))) + 1;
}

double probe_distance(std::size_t scale) {
  return power_of_two(static_cast<int>(scale) - static_cast<int>(probe_scales));
}

// How far the integrand keeps a third of its height. `line` is [scale][value].
double reach_of(std::span<const double> line, std::size_t values) {
  const auto has_fallen = [&](std::size_t scale) {
    for (std::size_t v = 0; v < values; ++v) {
      if (3 * std::abs(line[scale * values + v]) < std::abs(line[v])) return true;
    }
    return false;
  };
  std::size_t scale = 1;
  while (scale + 1 < probe_scales && !has_fallen(scale)) ++scale;
  return 0.75 * probe_distance(scale);
}

// The factor that gives a term of the `usual` size this integer weight. With nothing to go by,
// every term but zero gets the heaviest.
double scale_for(double weight, double usual) {
  return usual > 0 ? std::min(std::sqrt(weight) / usual, 0x1p1023) : 0x1p1023;
}

}  // namespace

index_t vegas_region::probes(const problem& p) {
  return static_cast<index_t>(2 * probe_scales * p.dimensions);
}

std::span<double> vegas_region::edges_of(const problem& p, std::size_t axis) {
  return std::span(edges_).subspan(axis * edges_on_an_axis(p), edges_on_an_axis(p));
}

void vegas_region::start_evenly(const problem& p) {
  edges_.resize(p.dimensions * edges_on_an_axis(p));
  for (std::size_t axis = 0; axis < p.dimensions; ++axis) make_even(edges_of(p, axis));
  latest_.resize(p.values);
}

void vegas_region::start_at_peak(const problem& p, engine& sampling,
                                 const std::vector<double>& peak) {
  start_evenly(p);
  const auto inside = [&](std::size_t axis, double offset) {
    const double u = p.unit_coordinate(axis, peak[axis]) + offset;
    double weight = 1;
    return on_axis(p.axes[axis], std::clamp(u, 0x1p-53, 1 - 0x1p-53), weight);
  };
  std::vector<double> points;
  for (std::size_t axis = 0; axis < p.dimensions; ++axis) {
    for (std::size_t k = 0; k < 2 * probe_scales; ++k) {
      const double offset = (k < probe_scales ? -1 : 1) * probe_distance(k % probe_scales);
      for (std::size_t a = 0; a < p.dimensions; ++a) points.push_back(inside(a, a == axis ? offset : 0));
    }
  }
  const std::vector<double> heights = sampling.evaluate(points);
  for (std::size_t axis = 0; axis < p.dimensions; ++axis) {
    const double centre = p.unit_coordinate(axis, peak[axis]);
    const auto reach = [&](std::size_t side) {
      const std::size_t line = probe_scales * p.values;
      return reach_of(std::span(heights).subspan((2 * axis + side) * line, line), p.values);
    };
    const double below = std::min(reach(0), centre);
    const double above = std::min(reach(1), 1 - centre);
    // A peak that was named a little off its centre reaches further on one side.
    gather_round(edges_of(p, axis), centre + (above - below) / 2, (above + below) / 2);
  }
}

double vegas_region::deviation(std::size_t value) const {
  return latest_[value].spread.total * std::sqrt(static_cast<double>(pairs_));
}

void vegas_region::iterate(const problem& p, engine& sampling, task pass, index_t pairs) {
  const cell_layout layout = cells_.share_out(pairs, static_cast<int>(p.dimensions));
  pass.edges = edges_.data();
  pass.cell_starts = layout.starts.data();
  pass.cell_bits = layout.bits;
  // A usual term's weight is midway between one and the heaviest, if all of them then fit in a word.
  const auto count = static_cast<double>(pairs);
  const double bin_total = std::min(0x1p14 * count, 0x1p50);
  const double cell_total = std::min(0x1p20 * count, 0x1p50);
  for (std::size_t v = 0; v < p.values; ++v) {
    pass.grid_scale[v] =
        scale_for(bin_total, root_of_squares(latest_[v].value, deviation(v)) * excess_);
    pass.cell_scale[v] = scale_for(cell_total, deviation(v) / std::sqrt(count));
  }
  const pass_result result = sampling.sample(pass, {0, pairs});

  // The first pass only finds the scale of the terms.
  if (pairs_ > 0) {
    const std::size_t bins = edges_on_an_axis(p) - 1;
    const std::span<const std::uint64_t> weights = result.totals.bin_weights();
    for (std::size_t axis = 0; axis < p.dimensions; ++axis) {
      refine(edges_of(p, axis), weights.subspan(axis * bins, bins));
    }
    cells_.learn(layout, result.totals.cell_weights());
    // Strata can hide most of the terms' size from the error, as for an odd function. That shows
    // as heavy weights while the estimate stands still.
    const double total = std::accumulate(weights.begin(), weights.begin() + static_cast<index_t>(bins), 0.0);
    double growth = 1;
    for (std::size_t v = 0; v < p.values; ++v) {
      const double size = root_of_squares(mean_of(result.sum(v), 1), result.scatters[v].total * std::sqrt(count));
      growth = std::max(growth, size * pass.grid_scale[v] * excess_ / std::sqrt(bin_total));
    }
    excess_ = std::clamp(excess_ * std::sqrt(total / bin_total) / growth, 1.0, 0x1p60);
  }
  pairs_ = pairs;
  for (std::size_t v = 0; v < p.values; ++v) {
    latest_[v] = {mean_of(result.sum(v), 1), result.scatters[v]};
  }
}

void vegas_region::transfer(archive& file) { file(edges_, cells_, latest_, pairs_, excess_); }

bool vegas_region::fits(const problem& p) const {
  const std::size_t each = edges_on_an_axis(p);
  if (edges_.size() != p.dimensions * each || latest_.size() != p.values) return false;
  for (std::size_t axis = 0; axis < p.dimensions; ++axis) {
    if (!is_grid(std::span(edges_).subspan(axis * each, each))) return false;
  }
  return pairs_ > 0 && excess_ >= 1;
}

}  // namespace tally::detail
