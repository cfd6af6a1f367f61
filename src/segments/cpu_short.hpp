// Sums of short segments that lie side by side in the cache.
#pragma once

#include <tally/detail/segments/cpu.hpp>
#include <variant>

namespace tally::detail {

// Segment s has the terms from bounds[s] up to bounds[s + 1].
struct short_run {
  // With this few, the hardware fetches the next run while this one is added. On Zen 3 that makes a
  // plan 20% quicker than with 256.
  static constexpr int most_segments = 32;

  int count = 0;
  int bounds[most_segments + 1] = {};
};

template <class Term>
struct short_terms {
  const Term* terms;
  segment_output<sum_t<Term>> out;
};

template <class... Sums>
using short_terms_of = std::variant<short_terms<Sums>..., short_terms<product<Sums>>...>;
using any_short_terms = short_terms_of<float, double, std::int64_t, std::uint64_t>;

// Returns whether every total fits.
bool sum_short_run(const short_run& run, const any_short_terms& given);

}  // namespace tally::detail
