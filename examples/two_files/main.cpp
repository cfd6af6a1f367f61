// Pi by the midpoint rule, with the integrand in another file. For a GPU that needs -rdc=true:
//
//     tally c++ -x cu -rdc=true main.cpp integrand.cpp -o two_files
#include <cstdio>
#include <tally/tally.hpp>

#include "integrand.hpp"

int main() {
  constexpr tally::index_t steps = 1 << 26;
  const auto height =
      TALLY_LAMBDA((tally::index_t i) { return integrand((double(i) + 0.5) / steps); });
  std::printf("%.15f\n", tally::sum(tally::best_device(), steps, height) / steps);
}
