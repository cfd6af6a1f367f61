// Prints 0 for each vector unit and each device, unless a*a+b was fused on one of them.
#include <cstdio>
#include <tally/tally.hpp>

int main(int argc, char** /*argv*/) {
  const double a = argc + 0x1p-30;  // unknown to the compiler
  const double b = -(1 + 0x1p-29);
  const auto term = TALLY_LAMBDA((tally::index_t) { return a * a + b; });
  for (const std::string& unit : tally::vector_units()) {
    tally::use_vector_unit(unit);
    std::printf("%g\n", tally::sum(tally::cpu{}, 5000, term));
  }
#ifdef __CUDACC__
  std::printf("%g\n", tally::sum(tally::best_device(), 5000, term));
#endif
}
