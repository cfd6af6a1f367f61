// What tally's kernels share: their block size and their launch.
#pragma once

#include <cuda_runtime.h>

#include <atomic>
#include <tally/detail/core/gpu_call.hpp>
#include <tally/detail/core/slices.hpp>

#define TALLY_DETAIL_DEVICE __device__ __forceinline__

namespace tally::detail {

inline constexpr int warp_lanes = 32;
inline constexpr unsigned all_lanes = 0xFFFFFFFFU;
// Enough for a thread on each word of a long accumulator, and few enough that barriers are cheap.
inline constexpr int block_threads = 256;
inline constexpr int block_warps = block_threads / warp_lanes;
// Bounds a launch's scratch memory. It is about eight waves on an H200.
inline constexpr int max_blocks = 8192;

TALLY_DETAIL_DEVICE int thread_in_block() { return static_cast<int>(threadIdx.x); }

// Launches one kernel. These calls go through the CUDA runtime of the program that owns the kernel.
template <auto Kernel>
struct launcher {
  // How many blocks the device runs at once.
  static int resident_blocks(const gpu_call& call) {
    constexpr int remembered_devices = 16;
    static std::atomic<int> remembered[remembered_devices];
    const bool remember = call.device() < remembered_devices;
    int blocks = remember ? remembered[call.device()].load(std::memory_order_relaxed) : 0;
    if (blocks == 0) {
      check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, Kernel, block_threads, 0),
                 "loading a kernel");
      blocks = lesser(greater(blocks, 1) * call.multiprocessors(), +max_blocks);
      if (remember) remembered[call.device()].store(blocks, std::memory_order_relaxed);
    }
    return blocks;
  }

  template <class... Arguments>
  static void launch(const gpu_call& call, int blocks, Arguments... arguments) {
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(blocks));
    config.blockDim = dim3(block_threads);
    config.stream = call.stream();
    check_cuda(cudaLaunchKernelEx(&config, Kernel, arguments...), "launching a kernel");
  }
};

}  // namespace tally::detail
