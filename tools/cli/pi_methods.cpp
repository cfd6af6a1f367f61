#include "pi_methods.hpp"

#include <tally/tally.hpp>

namespace tally::cli {
namespace {

TALLY_FUNCTION inline int throw_dart(rng& r) {
  const auto x = r.uniform<float>();
  const auto y = r.uniform<float>();
  return x * x + y * y < 1 ? 1 : 0;
}

// One Philox block is enough for two darts, so darts 2i and 2i + 1 come from stream i.
int first_of_pair(std::uint64_t seed, index_t dart) {
  rng r(seed, dart / 2);
  return throw_dart(r);
}

}  // namespace

index_t dart_hits(any on, std::uint64_t seed, range darts) {
  const auto both = TALLY_LAMBDA((index_t, rng & r) {
    const int first = throw_dart(r);
    return first + throw_dart(r);
  });
  index_t hits = sum(on, range{darts.first / 2, darts.last / 2}, with_rng(seed, both));
  // An odd end cuts a pair in two.
  if (darts.first % 2 == 1) hits -= first_of_pair(seed, darts.first);
  if (darts.last % 2 == 1) hits += first_of_pair(seed, darts.last);
  return hits;
}

accumulator<double> midpoint_heights(any on, index_t total, range steps) {
  const double width = 1 / static_cast<double>(total);
  // Counting from the part's own start keeps the index small, and AVX2 converts only 32 bits.
  const double start = static_cast<double>(steps.first) + 0.5;
  const auto height = TALLY_LAMBDA((index_t offset) {
    const double x = (start + static_cast<double>(offset)) * width;
    return 4 / (1 + x * x);
  });
  return accumulate(on, steps.size(), height);
}

}  // namespace tally::cli
