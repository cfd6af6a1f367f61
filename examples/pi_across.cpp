// Pi from darts that the PEs divide. Each PE has an estimate of its own, and the total has the same
// bits on any number of them. Try `tally run -np 4 ./pi_across`, or mpirun.
#include <cstdio>
#include <tally/tally.hpp>

int main() {
  constexpr tally::index_t darts = 10'000'000;
  constexpr std::uint64_t seed = 1;

  const tally::team team = tally::world();
  const tally::range mine = team.share(darts);
  const auto lands_in_circle = TALLY_LAMBDA((tally::index_t, tally::rng& r) {
    const double x = r.uniform();
    const double y = r.uniform();
    return x * x + y * y < 1;
  });
  // With tally::across(team, on) for the executor, this one call would give the total.
  const tally::index_t own_hits =
      tally::count(tally::best_device(), mine, tally::with_rng(seed, lands_in_circle));

  const tally::index_t hits = tally::sum(tally::across(team), tally::span(&own_hits, 1));
  const std::vector<double> estimates = team.gather(4 * double(own_hits) / double(mine.size()));
  if (team.rank() > 0) return 0;
  for (std::size_t pe = 0; pe < estimates.size(); ++pe) {
    std::printf("PE %-3zu %.7f\n", pe, estimates[pe]);
  }
  std::printf("total  %.7f\n", 4 * double(hits) / darts);
}
