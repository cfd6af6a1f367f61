// Other integrators, on the Genz case of a number.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tally::bench {

struct peer_result {
  double value = 0;
  double error = 0;
};

struct gsl_plan {
  double samples;
  double warmup_share;  // in ten iterations, which the result leaves out
  int iterations;
};

// With taus2, GSL's fastest generator of simulation quality, and the system's math library.
peer_result gsl_plain(std::size_t number, double samples);
peer_result gsl_vegas(std::size_t number, gsl_plan plan, unsigned seed);

// One inexact kernel. It takes only 32 bits for a coordinate, and is launched in its fastest shape.
peer_result curand_plain(std::size_t number, std::int64_t samples, int blocks_per_multiprocessor);

}  // namespace tally::bench
