// Particles cross a slab, and each leaves some of its weight in every layer that it passes. The
// bins give each layer's mean deposit and its standard error, with the same bits on any hardware.
#include <cmath>
#include <cstdio>
#include <tally/tally.hpp>

int main() {
  const tally::any on = tally::best_device();
  constexpr int layers = 8;
  constexpr tally::index_t particles = 1'000'000;

  tally::bins<double> deposits(on, layers);
  tally::bins<double> squares(on, layers);
  const auto deposit = deposits.view();
  const auto square = squares.view();
  const auto follow = TALLY_LAMBDA((tally::index_t particle) {
    tally::rng r(1, particle);
    double weight = 1;
    for (int layer = 0; layer < layers; ++layer) {
      const double lost = weight * r.uniform() / 2;
      deposit.add(layer, lost);
      square.add(layer, tally::product(lost, lost));
      weight -= lost;
      if (r.uniform() < 0.2) break;  // it scatters out of the slab
    }
  });
  // Bins last across calls, so batches of any size give the same result.
  constexpr tally::index_t batch = 250'000;
  for (tally::index_t first = 0; first < particles; first += batch) {
    tally::for_each(on, {first, first + batch}, follow);
  }

  tally::buffer<double> rounded(on, 2 * layers);
  deposits.round_to(tally::span(rounded.data(), layers));
  squares.round_to(tally::span(rounded.data() + layers, layers));
  const std::vector<double> sums = rounded.to_host();
  std::puts("layer  mean deposit          standard error");
  for (std::size_t layer = 0; layer < layers; ++layer) {
    const double mean = sums[layer] / particles;
    const double variance = (sums[layers + layer] - sums[layer] * mean) / (particles - 1);
    std::printf("%-5zu  %.18f  %.3e\n", layer, mean, std::sqrt(variance / particles));
  }
}
