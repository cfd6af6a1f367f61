// Prints how many PEs have joined, once.
#include <cstdio>
#include <tally/team.hpp>

int main() {
  try {
    const tally::team team = tally::world();
    if (team.rank() == 0) std::printf("%d\n", team.size());
  } catch (const tally::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
