// What a user would write without tally, compiled with -O3 -march=native and free to fuse.
#pragma once

#include <cstdint>
#include <vector>

namespace tally::bench {

double plain_sum(const double* x, std::int64_t size, int threads);
double openmp_midpoint_pi(int steps, int threads);
std::int64_t mersenne_dart_hits(std::int64_t darts);

void openmp_segments(const double* x, const int* offsets, int segments, double* out, int threads);

enum class sharing : std::uint8_t { atomics, private_copies };

// It allocates any private copies ahead.
class openmp_scatter {
 public:
  openmp_scatter(sharing way, std::int64_t out_size, int threads);

  void add(const double* x, const int* targets, std::int64_t size, double* out);
  // `out` holds the three axes in turn.
  void add_forces(const double* pressure, const int* nodes, int elements, double* out);

 private:
  // Calls `body(i, add)`, which calls `add(target, term)`.
  template <class Body>
  void run(std::int64_t items, double* out, const Body& body);

  sharing way_;
  std::int64_t out_size_;
  int threads_;
  std::vector<double> copies_;
};

}  // namespace tally::bench
