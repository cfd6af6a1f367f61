// What a user would write without tally, compiled with -O3 -march=native and free to fuse.
#pragma once

#include <cstdint>

namespace tally::bench {

double plain_sum(const double* x, std::int64_t size, int threads);
double openmp_midpoint_pi(int steps, int threads);
std::int64_t mersenne_dart_hits(std::int64_t darts);

}  // namespace tally::bench
