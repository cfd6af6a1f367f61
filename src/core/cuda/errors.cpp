#include <fmt/core.h>

#include "core/cuda/runtime.hpp"

namespace tally::detail {
namespace {

const char* remedy_for(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation:
      return "use less GPU memory, or end what else is using it";
    case cudaErrorIllegalAddress:
      return "a lambda may have indexed out of range or used host memory, which must first go "
             "into a tally::buffer; compute-sanitizer finds the line";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorInvalidDeviceFunction:
      return "build tally and this program for this GPU, with CMAKE_CUDA_ARCHITECTURES or -arch";
    case cudaErrorLaunchTimeout:
      return "the display's watchdog ended a long launch; pass a shorter range";
    case cudaErrorLaunchFailure:
      return "a kernel stopped itself, as accumulator::value() does when an integer total does "
             "not fit";
    case cudaErrorInvalidResourceHandle:
      return "check that the stream is alive, and belongs to the executor's device";
    default:
      return "an earlier CUDA call may be the cause; compute-sanitizer can tell";
  }
}

}  // namespace

void check_cuda(int status, const char* doing) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // reported here, so it should not surface again
  const auto error = static_cast<cudaError_t>(status);
  throw exception(error == cudaErrorMemoryAllocation ? failure::out_of_memory : failure::gpu_error,
                  fmt::format("{} on the GPU while {}: {}", cudaGetErrorString(error), doing,
                              remedy_for(error)));
}

}  // namespace tally::detail
