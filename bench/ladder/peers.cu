#include <cub/device/device_reduce.cuh>
#include <new>
#include <type_traits>

#include "peers.hpp"

namespace tally::bench {
namespace {

// On an H200, no rung is faster with 128, 512 or 1,024, beyond the noise.
constexpr unsigned block_threads = 256;
constexpr unsigned warp_threads = 32;

// Each kernel writes the sum of block b's terms to sums[b]. The first three take the block's size
// from blockDim, so the compiler cannot unroll their tree.

// Folds the upper half of the block's values onto the lower, until one is left.
template <class T>
__device__ void sum_by_halving(T mine, T* sums) {
  __shared__ T values[block_threads];
  values[threadIdx.x] = mine;
  __syncthreads();
  for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) values[threadIdx.x] += values[threadIdx.x + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = values[0];
}

// For a thread of the last block, which has fewer than eight terms.
template <class T>
__device__ T sum_to_end(const T* x, unsigned size, unsigned first) {
  T sum = 0;
#pragma unroll 1
  for (unsigned i = first; i < size; i += blockDim.x) sum += x[i];
  return sum;
}

template <class T>
__device__ T eight_named_loads(const T* x, unsigned size, unsigned stride) {
  const unsigned i = (blockIdx.x * 8 * stride) + threadIdx.x;
  if (i + (7 * stride) >= size) return sum_to_end(x, size, i);
  const T a = x[i];
  const T b = x[i + stride];
  const T c = x[i + (2 * stride)];
  const T d = x[i + (3 * stride)];
  const T e = x[i + (4 * stride)];
  const T f = x[i + (5 * stride)];
  const T g = x[i + (6 * stride)];
  const T h = x[i + (7 * stride)];
  return a + b + c + d + e + f + g + h;
}

template <class T>
__device__ T eight_loads_in_loop(const T* x, unsigned size, unsigned stride) {
  const unsigned i = (blockIdx.x * 8 * stride) + threadIdx.x;
  if (i + (7 * stride) >= size) return sum_to_end(x, size, i);
  const T* term = x + i;
  T sum = 0;
  for (int k = 0; k < 8; ++k, term += stride) sum += *term;
  return sum;
}

// Lane 0 gets the sum of the first `Lanes` lanes.
template <unsigned Lanes, class T>
__device__ T sum_by_shuffles(T mine) {
#pragma unroll
  for (unsigned stride = Lanes / 2; stride > 0; stride /= 2) {
    mine += __shfl_down_sync(~0U, mine, stride);
  }
  return mine;
}

template <class T>
__global__ void interleaved(const T* x, unsigned size, T* sums) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  sum_by_halving(i < size ? x[i] : T{0}, sums);
}

template <class T>
__global__ void named_loads(const T* x, unsigned size, T* sums) {
  sum_by_halving(eight_named_loads(x, size, blockDim.x), sums);
}

template <class T>
__global__ void pointer_loop(const T* x, unsigned size, T* sums) {
  sum_by_halving(eight_loads_in_loop(x, size, blockDim.x), sums);
}

template <class T>
__global__ void complete_unrolling(const T* x, unsigned size, T* sums) {
  constexpr unsigned warps = block_threads / warp_threads;
  __shared__ T of_warps[warps];
  const T of_warp = sum_by_shuffles<warp_threads>(eight_named_loads(x, size, block_threads));
  if (threadIdx.x % warp_threads == 0) of_warps[threadIdx.x / warp_threads] = of_warp;
  __syncthreads();
  if (threadIdx.x >= warp_threads) return;
  const T of_block = sum_by_shuffles<warps>(of_warps[threadIdx.x % warps]);
  if (threadIdx.x == 0) sums[blockIdx.x] = of_block;
}

// Signed overflow is undefined, so `int` is added as `unsigned`, which wraps to the same bits.
template <class T>
using wrapping = std::conditional_t<std::is_same_v<T, int>, unsigned, T>;

// Runs the kernel over the terms, and then over its own sums, until one block takes them all.
template <class T, auto Kernel, unsigned TermsPerThread>
void sum_in_passes(workspace w, const T* x, int size, T* result) {
  constexpr unsigned terms_per_block = TermsPerThread * block_threads;
  const auto* terms = reinterpret_cast<const wrapping<T>*>(x);
  auto* sums = static_cast<wrapping<T>*>(w.scratch);
  auto count = static_cast<unsigned>(size);
  std::size_t bytes_used = 0;
  while (count > terms_per_block) {
    const unsigned blocks = (count + terms_per_block - 1) / terms_per_block;
    bytes_used += blocks * sizeof(T);
    if (bytes_used > w.scratch_bytes) throw std::bad_alloc();
    Kernel<<<blocks, block_threads, 0, w.stream>>>(terms, count, sums);
    check(cudaGetLastError());
    terms = sums;
    sums += blocks;
    count = blocks;
  }
  Kernel<<<1, block_threads, 0, w.stream>>>(terms, count, reinterpret_cast<wrapping<T>*>(result));
  check(cudaGetLastError());
}

template <class T>
void sum_with_cub(workspace w, const T* x, int size, T* result) {
  check(cub::DeviceReduce::Sum(w.scratch, w.scratch_bytes, reinterpret_cast<const wrapping<T>*>(x),
                               reinterpret_cast<wrapping<T>*>(result), size, w.stream));
}

}  // namespace

template <class T>
std::vector<peer_rung<T>> peer_rungs() {
  return {{"interleaved", sum_in_passes<T, interleaved<wrapping<T>>, 1>},
          {"by 8, named loads", sum_in_passes<T, named_loads<wrapping<T>>, 8>},
          {"by 8, pointer loop", sum_in_passes<T, pointer_loop<wrapping<T>>, 8>},
          {"complete, shuffles", sum_in_passes<T, complete_unrolling<wrapping<T>>, 8>},
          {"CUB", sum_with_cub<T>}};
}

template std::vector<peer_rung<int>> peer_rungs();
template std::vector<peer_rung<float>> peer_rungs();

}  // namespace tally::bench
