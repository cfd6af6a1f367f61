// What the files that call CUDA share.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <tally/detail/core/gpu_call.hpp>

namespace tally::detail {

// Looked up at run time, so that the library loads on a machine with no driver.
template <class Function>
Function driver_function(const char* name) {
  void* address = nullptr;
  constexpr unsigned cuda_12 = 12000;
#if CUDART_VERSION >= 12050
  const cudaError_t status =
      cudaGetDriverEntryPointByVersion(name, &address, cuda_12, cudaEnableDefault);
#else
  static_assert(CUDART_VERSION >= cuda_12);
  const cudaError_t status = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault);
#endif
  check_cuda(address == nullptr && status == cudaSuccess ? cudaErrorInsufficientDriver : status,
             "loading the driver");
  return reinterpret_cast<Function>(address);
}

// Whether any gpu_call has begun.
bool gpu_in_use();

// Tells the current context from every other that the process has had, also after cudaDeviceReset.
std::uint64_t current_context_id();

// If kernels on the stream have reported faults, forgets them and throws one.
void throw_reported_fault(const gpu_call& call);

// Lets this thread allocate and query while some stream is being captured.
class relaxed_capture {
 public:
  relaxed_capture() { check_cuda(cudaThreadExchangeStreamCaptureMode(&mode_), "finding memory"); }
  ~relaxed_capture() { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace tally::detail
