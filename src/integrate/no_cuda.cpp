// A build without CUDA.
#include "core/gpu_memory.hpp"
#include "integrate/back_ends.hpp"

namespace tally::detail {

void sample_on(gpu, const problem&, const task&, range, pass_totals&) { throw_no_gpu(); }

void evaluate_on(gpu, const problem&, std::span<const double>, std::span<double>) {
  throw_no_gpu();
}

decltype(integrand::on_gpu) kernels_from_source(const std::string& /*source*/, int, int) {
  return [](const gpu_call&, int, const kernel_arguments&) { throw_no_gpu(); };
}

std::string compile_kernel(const std::string& /*source*/, sampler, int, int, int) {
  throw_no_gpu();
}

}  // namespace tally::detail
