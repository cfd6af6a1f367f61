#include <cstdio>
#include <tally/tally.hpp>

int main() {
  const tally::any on = tally::best_device();  // a GPU if there is one

  const tally::buffer<double> x(on, {1e100, 0.1, -1e100});
  std::printf("%g\n", tally::sum(on, x));  // a plain loop gives 0

  const auto term = TALLY_LAMBDA((tally::index_t i) { return 1 / double(i + 1); });
  std::printf("%.17g\n", tally::sum(on, 100'000'000, term));
}
