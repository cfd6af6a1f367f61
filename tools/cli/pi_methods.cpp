#include "pi_methods.hpp"

#include <cmath>
#include <tally/tally.hpp>

namespace tally::cli {
namespace {

// Each word is a coordinate in a square from -2^31 to 2^31. That takes half the instructions of
// scaling to (0, 1), and rounding to float moves a dart by at most 2^-24 of the radius.
TALLY_FUNCTION inline unsigned throw_dart(rng& r) {
  const auto x = static_cast<float>(static_cast<std::int32_t>(r.bits()));
  const auto y = static_cast<float>(static_cast<std::int32_t>(r.bits()));
  return std::signbit(std::fma(x, x, std::fma(y, y, -0x1p62F))) ? 1 : 0;
}

// One Philox block is enough for two darts, so darts 2i and 2i + 1 come from stream i.
TALLY_FUNCTION inline unsigned throw_pair(rng& r) {
  const unsigned first = throw_dart(r);
  return first + throw_dart(r);
}

index_t first_of_pair(std::uint64_t seed, index_t dart, index_t trial) {
  rng r(seed, dart / 2, trial);
  return throw_dart(r);
}

TALLY_FUNCTION inline double height_at(double x) { return 4 / (1 + x * x); }

}  // namespace

index_t dart_hits(any on, std::uint64_t seed, range darts, index_t trial) {
  const auto both = TALLY_LAMBDA((index_t, rng& r) { return throw_pair(r); });
  const range pairs{darts.first / 2, darts.last / 2};
  auto hits = static_cast<index_t>(sum(on, pairs, with_rng(seed, trial, both)));
  // An odd end cuts a pair in two.
  if (darts.first % 2 == 1) hits -= first_of_pair(seed, darts.first, trial);
  if (darts.last % 2 == 1) hits += first_of_pair(seed, darts.last, trial);
  return hits;
}

std::vector<index_t> dart_hits_by_trial(any on, std::uint64_t seed, index_t darts, range trials) {
  const auto both = TALLY_LAMBDA((index_t, index_t, rng& r) { return throw_pair(r); });
  buffer<std::uint64_t> of_pairs(on, trials.size());
  segmented_sum(on, trials.size(), darts / 2, with_rng(seed, trials.first, both), of_pairs);
  std::vector<index_t> hits;
  index_t trial = trials.first;
  for (const std::uint64_t paired : of_pairs.to_host()) {
    hits.push_back(static_cast<index_t>(paired) +
                   (darts % 2 == 1 ? first_of_pair(seed, darts, trial) : 0));
    ++trial;
  }
  return hits;
}

accumulator<double> midpoint_heights(any on, index_t total, range steps) {
  const double width = 1 / static_cast<double>(total);
  // Counting from the part's own start keeps the index small, and AVX2 converts only 32 bits.
  const double start = static_cast<double>(steps.first) + 0.5;
  const auto height = TALLY_LAMBDA(
      (index_t offset) { return height_at((start + static_cast<double>(offset)) * width); });
  return accumulate(on, steps.size(), height);
}

void midpoint_heights_by_trial(any on, index_t total, span<double> sums) {
  const double width = 1 / static_cast<double>(total);
  const auto height = TALLY_LAMBDA(
      (index_t, index_t step) { return height_at((static_cast<double>(step) + 0.5) * width); });
  segmented_sum(on, sums.size(), total, height, sums);
}

}  // namespace tally::cli
