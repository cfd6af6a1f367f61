// Pi from random darts. Dart i depends on the seed and i alone, so any hardware counts alike.
#include <cstdio>
#include <tally/tally.hpp>

int main() {
  constexpr tally::index_t darts = 10'000'000;
  constexpr std::uint64_t seed = 1;

  const auto lands_in_circle = TALLY_LAMBDA((tally::index_t, tally::rng& r) {
    const double x = r.uniform();
    const double y = r.uniform();
    return x * x + y * y < 1;
  });
  const tally::index_t hits =
      tally::count(tally::best_device(), darts, tally::with_rng(seed, lands_in_circle));
  std::printf("%.7f\n", 4 * double(hits) / darts);
}
