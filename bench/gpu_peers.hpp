// CUB and cuRAND, compiled free to fuse, with their scratch memory allocated ahead.
// Each call queues its work on the stream, and leaves its result in device memory.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace tally::bench {

struct workspace {
  cudaStream_t stream;
  void* scratch;
  std::size_t scratch_bytes;
};

// Throws on a failure.
void check(cudaError_t status);

// Such as 3002000 for 3.2.0.
int cccl_version();
inline constexpr int cccl_with_reproducible_sum = 3002000;

template <class T>
void cub_sum(workspace w, const T* x, int size, T* result);
template <class T>
void cub_reproducible_sum(workspace w, const T* x, int size, T* result);
void cub_midpoint_heights(workspace w, std::int64_t steps, double* result);

enum class generator : std::uint8_t { philox_uniforms, philox_words, xorwow_uniforms };

struct dart_peer {
  // Seeds a state in `w.scratch` for each thread, which the timing leaves out.
  void (*seed)(workspace w);
  // Throws at least `darts`, the same number from each thread, and returns how many.
  std::int64_t (*throw_darts)(workspace w, std::int64_t darts, unsigned long long* hits);
};

dart_peer curand_peer(generator kind);

}  // namespace tally::bench
