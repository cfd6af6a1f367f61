// Sums of short segments that lie side by side in the cache.
#pragma once

#include <tally/detail/segments/cpu.hpp>

namespace tally::detail {

// Segment s has the terms from bounds[s] up to bounds[s + 1].
struct short_run {
  static constexpr int most_segments = 256;

  int count = 0;
  int bounds[most_segments + 1] = {};
};

// Returns whether every total fits.
template <class Term>
bool sum_short_run(const Term* terms, const short_run& run, segment_output<sum_t<Term>> out);

// Keeps an integer total that does not fit out of the result, and returns whether it fits.
template <class Sum>
bool store_if_it_fits(const rounded<Sum>& total, Sum& result) {
  if (total.fits) result = total.value;
  return total.fits;
}

}  // namespace tally::detail
