// The map of one axis of the unit cube, as the edges of bins that are equally likely.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tally::detail {

void make_even(std::span<double> edges);

// Shares the bins out as `masses` are, each of which lies between two `knots`.
void follow_profile(std::span<double> edges, const std::vector<double>& knots,
                    std::vector<double> masses);

// Moves the edges so that the bins' `weights`, the squares of their terms, come out more equal.
// Returns the weights' noise, which is one over the number of samples that really count.
double refine(std::span<double> edges, std::span<const std::uint64_t> weights,
              double samples_per_axis);

bool is_grid(std::span<const double> edges);

}  // namespace tally::detail
