#include "cpu_peers.hpp"

#include <omp.h>

#include <cstring>
#include <random>

namespace tally::bench {
namespace {

#ifdef __AVX512F__
constexpr int lanes = 8;
#elif defined(__AVX__)
constexpr int lanes = 4;
#else
constexpr int lanes = 2;
#endif

using doubles = double __attribute__((vector_size(lanes * sizeof(double))));

double sum_with_eight_accumulators(const double* x, std::int64_t size) {
  doubles sums[8] = {};
  std::int64_t i = 0;
  while (i + (std::int64_t{8} * lanes) <= size) {
    for (doubles& sum : sums) {
      doubles next;
      std::memcpy(&next, x + i, sizeof next);
      sum += next;
      i += lanes;
    }
  }
  double total = 0;
  for (; i < size; ++i) total += x[i];
  for (const doubles& sum : sums) {
    for (int lane = 0; lane < lanes; ++lane) total += sum[lane];
  }
  return total;
}

}  // namespace

double plain_sum(const double* x, std::int64_t size, int threads) {
  double total = 0;
#pragma omp parallel for num_threads(threads) reduction(+ : total)
  for (int part = 0; part < threads; ++part) {
    const std::int64_t first = size * part / threads;
    total += sum_with_eight_accumulators(x + first, (size * (part + 1) / threads) - first);
  }
  return total;
}

// An int index, since with a 64-bit one the loop does not vectorize before AVX-512.
double openmp_midpoint_pi(int steps, int threads) {
  const double width = 1.0 / steps;
  double total = 0;
#pragma omp parallel for simd num_threads(threads) reduction(+ : total)
  for (int i = 0; i < steps; ++i) {
    const double x = (i + 0.5) * width;
    total += 4 / (1 + (x * x));
  }
  return total * width;
}

std::int64_t mersenne_dart_hits(std::int64_t darts) {
  std::mt19937 engine(1);
  std::uniform_real_distribution<double> uniform;
  std::int64_t hits = 0;
  for (std::int64_t i = 0; i < darts; ++i) {
    const double x = uniform(engine);
    const double y = uniform(engine);
    hits += (x * x) + (y * y) < 1 ? 1 : 0;
  }
  return hits;
}

}  // namespace tally::bench
