#include <cuda.h>
#include <fmt/core.h>
#include <nvtx3/nvToolsExt.h>

#include <atomic>

#include "core/cuda/devices.hpp"
#include "core/cuda/runtime.hpp"

namespace tally::detail {
namespace {

std::atomic<bool> any_call_begun = false;

struct context_functions {
  decltype(&cuCtxGetCurrent) get = driver_function<decltype(get)>("cuCtxGetCurrent");
  decltype(&cuCtxSetCurrent) set = driver_function<decltype(set)>("cuCtxSetCurrent");
  decltype(&cuCtxGetId) id = driver_function<decltype(id)>("cuCtxGetId");
};

const context_functions& contexts() {
  static const context_functions functions;
  return functions;
}

// The driver and the runtime number their errors alike.
void check_driver(CUresult status) { check_cuda(static_cast<int>(status), "reading its context"); }

// Whether the context is the device's own, and still the one that tally last started there. A
// device past these is always set anew.
constexpr int remembered_devices = 16;
std::atomic<std::uint64_t> started_contexts[remembered_devices];  // each id plus one

bool is_started(CUcontext context, int device) {
  unsigned long long id = 0;
  return context != nullptr && device < remembered_devices &&
         contexts().id(context, &id) == CUDA_SUCCESS &&
         id + 1 == started_contexts[device].load(std::memory_order_relaxed);
}

void start(int device) {
  check_cuda(cudaSetDevice(device), "starting CUDA");
  if (device < remembered_devices) started_contexts[device] = current_context_id() + 1;
}

}  // namespace

bool gpu_in_use() { return any_call_begun.load(std::memory_order_relaxed); }

std::uint64_t current_context_id() {
  unsigned long long id = 0;
  check_driver(contexts().id(nullptr, &id));
  return id;
}

gpu_call::gpu_call(gpu on, const char* name)
    : on_{on.device, on.stream != nullptr ? on.stream : cudaStreamLegacy},
      name_(name),
      multiprocessors_(usable_gpu(on.device).multiprocessors) {
  check_driver(contexts().get(&previous_context_));
  if (!is_started(previous_context_, on.device)) start(on.device);
  if (!gpu_in_use()) any_call_begun = true;
  nvtxRangePushA(name);
}

gpu_call::~gpu_call() {
  nvtxRangePop();
  // A thread with no context is on device 0 already, so there it keeps the one that it now has.
  // Setting a context that was current a moment ago fails only while the process exits.
  if (previous_context_ == nullptr && on_.device == 0) return;
  CUcontext current = nullptr;
  static_cast<void>(contexts().get(&current));
  if (current != previous_context_) static_cast<void>(contexts().set(previous_context_));
}

bool gpu_call::capturing() const {
  if (on_.stream == cudaStreamLegacy) return false;  // which cannot be captured
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_cuda(cudaStreamIsCapturing(on_.stream, &status), "checking the stream");
  return status != cudaStreamCaptureStatusNone;
}

void gpu_call::require_can_wait() const {
  if (!capturing()) return;
  throw exception(failure::invalid_argument,
                  fmt::format("{} waits for the GPU, so a CUDA graph cannot capture it: capture "
                              "tally::sum_into or tally::for_each",
                              name_));
}

void gpu_call::wait() const {
  const cudaError_t status = cudaStreamSynchronize(on_.stream);
  if (status != cudaSuccess) check_cuda(status, fmt::format("{} waited", name_).c_str());
}

}  // namespace tally::detail

void tally::synchronize(any on) {
  if (!on.is_gpu()) return;
  const detail::gpu_call call(*on.as_gpu(), "tally::synchronize");
  call.require_can_wait();
  call.wait();
  detail::throw_reported_fault(call);
}
