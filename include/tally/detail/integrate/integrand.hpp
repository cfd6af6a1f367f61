// An integrand without its type, which is all that the compiled library needs of it.
// Only <tally/integrate.hpp> includes it, at its end.
#pragma once

#include <tally/detail/core/gpu_call.hpp>
#include <tally/detail/integrate/task.hpp>

namespace tally::detail {

// Points in a block on the CPU. In 8 dimensions they fill half of a 32 KB L1 cache.
inline constexpr int block_points = 256;

// No count of samples in a run, or in a checkpoint, is greater.
inline constexpr index_t most_samples = index_t{1} << 60;
// Of trials, and of VEGAS's iterations.
inline constexpr int most_repeats = 1000;

struct integrand {
  int values = 1;
  // Coordinate d of point i is x[d * block_points + i], and likewise for the values. Both are
  // aligned to 64 bytes, and may be used past `count`. Many threads call it at once.
  std::function<void(const double* x, int count, double* out)> on_cpu;
  // Queues an integration_kernel.
  std::function<void(const gpu_call&, int blocks, const kernel_arguments&)> on_gpu;
  // Tells checkpoints apart, as the values at a few points also do.
  std::string identity;
  std::vector<std::string> names;  // of the axes, for messages; or none
};

// For `integrand::on_gpu`, from CUDA source that defines `formula(const double* x, double* out)`
// and may call tally::math. NVRTC compiles each kernel when it is first needed.
TALLY_API decltype(integrand::on_gpu) kernels_from_source(const std::string& source, int dimensions,
                                                          int values);

// What NVRTC makes of one such kernel, for a compute capability such as 90. It needs no GPU.
TALLY_API std::string compile_kernel(const std::string& source, sampler kind, int dimensions,
                                     int values, int compute_capability);

struct axis_limits {
  double lower;
  double upper;
};

TALLY_API integral<std::vector<double>> integrate_erased(const team& members, any on,
                                                         const integrand& f,
                                                         const std::vector<axis_limits>& limits,
                                                         const integration_options& options);

}  // namespace tally::detail
