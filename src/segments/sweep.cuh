// A pass over arrays that the GPU itself may decide to skip, at the cost of one wave of blocks.
//
// A pass has `bool begin()`, `load(i)`, `apply(i, loaded)` and `end()`. Each thread has its own
// copy, and makes several loads before it applies any.
#pragma once

#include <tally/reduce/segments.hpp>

namespace tally::detail {

inline constexpr int sweep_batch = 4;

// What a pass does unless it says otherwise.
struct plain_pass {
  [[nodiscard]] TALLY_DETAIL_DEVICE static bool begin() { return true; }
  TALLY_DETAIL_DEVICE static void end() {}
};

template <class Pass>
__global__ void __launch_bounds__(block_threads) sweep_kernel(Pass pass, index_t count) {
  if (!pass.begin()) return;
  constexpr index_t tile = index_t{sweep_batch} * block_threads;
  for (index_t i = blockIdx.x * tile + threadIdx.x; i < count; i += gridDim.x * tile) {
    decltype(pass.load(i)) loaded[sweep_batch];
    TALLY_DETAIL_UNROLL
    for (index_t k = 0; k < sweep_batch; ++k) {
      loaded[k] = pass.load(lesser(i + k * block_threads, count - 1));
    }
    TALLY_DETAIL_UNROLL
    for (index_t k = 0; k < sweep_batch; ++k) {
      if (i + k * block_threads < count) pass.apply(i + k * block_threads, loaded[k]);
    }
  }
  pass.end();
}

// Launches a kernel that strides over its work, with that many threads, or as many as run at once.
template <auto Kernel, class... Arguments>
void launch_one_wave(const gpu_call& call, index_t threads, Arguments... arguments) {
  using kernel = launcher<Kernel>;
  const auto blocks =
      std::clamp<index_t>(divide_up(threads, block_threads), 1, kernel::resident_blocks(call));
  kernel::launch(call, static_cast<int>(blocks), arguments...);
}

template <class Pass>
void sweep(const gpu_call& call, index_t count, const Pass& pass) {
  launch_one_wave<sweep_kernel<Pass>>(call, divide_up(count, sweep_batch), pass, count);
}

inline void clear_on_gpu(const gpu_call& call, void* memory, std::size_t bytes) {
  check_cuda(cudaMemsetAsync(memory, 0, bytes, call.stream()), "clearing memory");
}

}  // namespace tally::detail
