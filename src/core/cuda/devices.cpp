#include "core/cuda/devices.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/cuda/runtime.hpp"
#include "core/gpu_memory.hpp"

namespace tally {
namespace {

constexpr int least_compute_capability = 75;

struct survey {
  std::vector<gpu_info> usable;
  std::string why_none;
};

std::string explain(cudaError_t status) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return "no NVIDIA driver is installed; install one";
  }
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("the NVIDIA driver is too old for CUDA {}; update it", cuda_version());
  }
  return fmt::format("{}; check nvidia-smi and CUDA_VISIBLE_DEVICES", cudaGetErrorString(status));
}

survey take_survey() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return {{}, explain(status)};
  survey found{{}, explain(cudaErrorNoDevice)};
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    detail::check_cuda(cudaGetDeviceProperties(&properties, device), "reading its properties");
    const gpu_info info{device, properties.name, (10 * properties.major) + properties.minor,
                        properties.multiProcessorCount,
                        static_cast<index_t>(properties.totalGlobalMem)};
    if (info.compute_capability >= least_compute_capability) {
      found.usable.push_back(info);
    } else {
      found.why_none =
          fmt::format("the {} is older than compute capability 7.5; find a newer GPU", info.name);
    }
  }
  if (!found.usable.empty()) found.why_none.clear();
  return found;
}

const survey& surveyed() {
  // Never destroyed: the destructor of a user's static buffer may run later.
  static const survey* const once = new survey(take_survey());
  return *once;
}

}  // namespace

std::vector<gpu_info> gpus() { return surveyed().usable; }
std::string why_no_gpu() { return surveyed().why_none; }

std::string cuda_version() {
  return fmt::format("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

const gpu_info& detail::usable_gpu(int device) {
  const std::vector<gpu_info>& usable = surveyed().usable;
  if (usable.empty()) throw_no_gpu();
  const auto found = std::ranges::find(usable, device, &gpu_info::device);
  if (found == usable.end()) {
    throw exception(failure::no_gpu,
                    fmt::format("no GPU {}: `tally info` lists the {} that tally can use", device,
                                usable.size()));
  }
  return *found;
}

}  // namespace tally
