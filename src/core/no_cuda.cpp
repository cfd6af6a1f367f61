// A build without CUDA: it has no GPUs, and says so to whatever asks for one.
#include "core/gpu_memory.hpp"

namespace tally {

std::vector<gpu_info> gpus() { return {}; }
std::string cuda_version() { return {}; }

std::string why_no_gpu() {
  return "this tally was built without CUDA; build it again with nvcc on the PATH";
}

void synchronize(any on) {
  if (on.is_gpu()) detail::throw_no_gpu();
}

}  // namespace tally

namespace tally::detail {

void* allocate_on_gpu(gpu /*on*/, std::size_t /*bytes*/, const void* /*values*/) { throw_no_gpu(); }
void free_on_gpu(gpu /*on*/, void* /*address*/) noexcept {}

void copy_with_gpu(gpu /*on*/, const char* /*name*/, void* /*destination*/, const void* /*source*/,
                   std::size_t /*bytes*/) {
  throw_no_gpu();
}

void require_reachable_from_gpu(gpu /*on*/, const void* /*address*/, const char* /*call*/) {
  throw_no_gpu();
}

bool is_only_on_gpu(const void* /*address*/) { return false; }

}  // namespace tally::detail
