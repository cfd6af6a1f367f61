// What the NVSHMEM examples share. They use nothing of tally's, and build against NVSHMEM too.
#pragma once

#include <nvshmem.h>
#include <nvshmemx.h>

#include <cstdint>
#include <cstdio>
#include <vector>

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  (void)std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  nvshmem_global_exit(1);
}

// Starts this PE, on a GPU of its own if there are enough.
inline void start() {
  nvshmem_init();
  int gpus = 0;
  check(cudaGetDeviceCount(&gpus));
  check(cudaSetDevice(nvshmem_team_my_pe(NVSHMEMX_TEAM_NODE) % gpus));
}

template <class T>
T* symmetric_zeros(int count) {
  void* const memory = nvshmem_calloc(static_cast<std::size_t>(count), sizeof(T));
  if (memory == nullptr) check(cudaErrorMemoryAllocation);
  return static_cast<T*>(memory);
}

// Waits for the kernels before it.
template <class T>
std::vector<T> to_host(const T* values, int count) {
  std::vector<T> copy(static_cast<std::size_t>(count));
  check(cudaGetLastError());
  check(cudaMemcpy(copy.data(), values, copy.size() * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}

// Number k of the SplitMix64 sequence with that seed.
__device__ inline std::uint64_t random_bits(std::uint64_t seed, std::uint64_t k) {
  std::uint64_t bits = seed + ((k + 1) * 0x9E3779B97F4A7C15);
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}
