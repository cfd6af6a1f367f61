// How tally's kernels are launched.
#pragma once

#include <cuda_runtime.h>

#include <atomic>
#include <tally/detail/core/block_shape.hpp>
#include <tally/detail/core/gpu_call.hpp>
#include <tally/detail/core/slices.hpp>

namespace tally::detail {

// Bounds a launch's scratch memory. It is about eight waves on an H200.
inline constexpr int max_blocks = 8192;

TALLY_DETAIL_DEVICE int thread_in_block() { return static_cast<int>(threadIdx.x); }

// From Hopper on, a kernel that launch_early started may run beside the one before it, from when
// that one allows it. It must wait before it reads what that one writes.
TALLY_DETAIL_DEVICE void allow_next_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

TALLY_DETAIL_DEVICE void wait_for_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Launches one kernel. These calls go through the CUDA runtime of the program that owns the kernel.
template <auto Kernel>
struct launcher {
  // How many blocks the device runs at once.
  static int resident_blocks(const gpu_call& call) {
    return remembered(call, [&] {
      int blocks = 0;
      check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, Kernel, block_threads, 0),
                 "loading a kernel");
      return lesser(greater(blocks, 1) * call.multiprocessors(), +max_blocks);
    });
  }

  template <class... Arguments>
  static void launch(const gpu_call& call, int blocks, Arguments... arguments) {
    launch_with(call, blocks, nullptr, arguments...);
  }

  // A kernel that was compiled for an older GPU has no wait in it, and so starts as any other does.
  // So does one in a graph, since those cannot record this before CUDA 12.3.
  template <class... Arguments>
  static void launch_early(const gpu_call& call, int blocks, Arguments... arguments) {
    const int compiled_for = remembered(call, [] {
      cudaFuncAttributes kernel{};
      check_cuda(cudaFuncGetAttributes(&kernel, Kernel), "loading a kernel");
      return kernel.ptxVersion;
    });
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    launch_with(call, blocks, compiled_for >= 90 && !call.capturing() ? &early : nullptr,
                arguments...);
  }

 private:
  // Asks once for each device. The answer is not zero.
  template <class Ask>
  static int remembered(const gpu_call& call, const Ask& ask) {
    constexpr int remembered_devices = 16;
    static std::atomic<int> answers[remembered_devices];
    if (call.device() >= remembered_devices) return ask();
    std::atomic<int>& answer = answers[call.device()];
    if (answer.load(std::memory_order_relaxed) == 0) answer.store(ask(), std::memory_order_relaxed);
    return answer.load(std::memory_order_relaxed);
  }

  template <class... Arguments>
  static void launch_with(const gpu_call& call, int blocks, cudaLaunchAttribute* attribute,
                          Arguments... arguments) {
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(blocks));
    config.blockDim = dim3(block_threads);
    config.stream = call.stream();
    config.attrs = attribute;
    config.numAttrs = attribute != nullptr ? 1 : 0;
    check_cuda(cudaLaunchKernelEx(&config, Kernel, arguments...), "launching a kernel");
  }
};

}  // namespace tally::detail
