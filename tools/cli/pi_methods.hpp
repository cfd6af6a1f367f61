// Two ways to pi, on the public API. Each adds up a part of the work, and the parts may be cut
// anywhere without changing a bit.
#pragma once

#include <cstdint>
#include <tally/tally.hpp>

namespace tally::cli {

// Throws a dart at the unit square.
TALLY_FUNCTION inline int lands_in_circle(rng& r) {
  const auto x = r.uniform<float>();
  const auto y = r.uniform<float>();
  return (x * x) + (y * y) < 1 ? 1 : 0;
}

// The hits among these darts. One Philox block is enough for two, so darts 2i and 2i + 1 come from
// stream i.
inline index_t dart_hits(any on, std::uint64_t seed, range darts) {
  if (darts.size() == 0) return 0;
  const range pairs{(darts.first / 2) + (darts.first % 2), darts.last / 2};
  index_t hits = sum(on, pairs, with_rng(seed, TALLY_LAMBDA((index_t, rng& r) {
                       const int first = lands_in_circle(r);
                       return first + lands_in_circle(r);
                     })));
  for (const index_t dart : {darts.first, darts.last - 1}) {
    if (dart / 2 >= pairs.first && dart / 2 < pairs.last) continue;
    rng r(seed, dart / 2);
    if (dart % 2 == 1) lands_in_circle(r);
    hits += lands_in_circle(r);
    if (darts.size() == 1) break;
  }
  return hits;
}

// Past this, the middle of a step is no longer a double.
inline constexpr index_t most_midpoint_steps = index_t{1} << 52;

// The heights of 4 / (1 + x^2) at the middles of these steps, out of `total` across [0, 1].
// There are at most 2^31 - 1 of them, so that their offsets convert to double on every vector unit.
inline accumulator<double> midpoint_heights(any on, index_t total, range steps) {
  const double width = 1 / static_cast<double>(total);
  const double start = static_cast<double>(steps.first) + 0.5;
  return accumulate(on, steps.size(), TALLY_LAMBDA((index_t offset) {
                      const double x = (start + static_cast<double>(offset)) * width;
                      return 4 / (1 + (x * x));
                    }));
}

}  // namespace tally::cli
