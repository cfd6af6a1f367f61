// The map of one axis of the unit cube, as the edges of bins that are equally likely.
#pragma once

#include <cstdint>
#include <span>

namespace tally::detail {

void make_even(std::span<double> edges);

// Gathers the bins round `centre`, most of them within `width` of it.
void gather_round(std::span<double> edges, double centre, double width);

// Moves the edges so that the bins' `weights`, the squares of their terms, come out more equal.
void refine(std::span<double> edges, std::span<const std::uint64_t> weights);

bool is_grid(std::span<const double> edges);

}  // namespace tally::detail
