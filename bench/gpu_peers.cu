#include <curand_kernel.h>
#include <thrust/iterator/counting_iterator.h>

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_reduce.cuh>
#include <stdexcept>

#include "gpu_peers.hpp"

namespace tally::bench {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

int cccl_version() { return CCCL_VERSION; }

template <class T>
void cub_sum(workspace w, const T* x, int size, T* result) {
  check(cub::DeviceReduce::Sum(w.scratch, w.scratch_bytes, x, result, size, w.stream));
}

#if CCCL_VERSION >= 3002000

namespace {

// Hands CUB the workspace, in place of its allocation on each call.
struct ready_memory {
  workspace w;

  [[nodiscard]] void* allocate(cuda::stream_ref /*stream*/, std::size_t bytes,
                               std::size_t /*alignment*/ = 0) const {
    if (bytes > w.scratch_bytes) throw std::bad_alloc();
    return w.scratch;
  }
  void deallocate(cuda::stream_ref /*stream*/, void* /*address*/, std::size_t /*bytes*/,
                  std::size_t /*alignment*/ = 0) const {}
};

}  // namespace

template <class T>
void cub_reproducible_sum(workspace w, const T* x, int size, T* result) {
  const cuda::std::execution::env settings{
      cuda::stream_ref{w.stream},
      cuda::execution::require(cuda::execution::determinism::gpu_to_gpu),
      cuda::std::execution::prop{cuda::mr::__get_memory_resource, ready_memory{w}}};
  check(cub::DeviceReduce::Sum(x, result, size, settings));
}

#else

template <class T>
void cub_reproducible_sum(workspace /*w*/, const T* /*x*/, int /*size*/, T* /*result*/) {
  throw std::logic_error("CUB's gpu_to_gpu sum needs CCCL 3.2");
}

#endif

template void cub_sum(workspace, const float*, int, float*);
template void cub_sum(workspace, const double*, int, double*);
template void cub_reproducible_sum(workspace, const float*, int, float*);
template void cub_reproducible_sum(workspace, const double*, int, double*);

namespace {

struct height {
  double width;
  __device__ double operator()(std::int64_t i) const {
    const double x = (static_cast<double>(i) + 0.5) * width;
    return 4 / (1 + (x * x));
  }
};

constexpr int threads = 256;

template <class State>
__global__ void seed_states(State* states) {
  const unsigned id = (blockIdx.x * threads) + threadIdx.x;
  curand_init(1, id, 0, &states[id]);
}

__device__ unsigned hits_among(float4 u) {
  return (u.x * u.x + u.y * u.y < 1 ? 1 : 0) + (u.z * u.z + u.w * u.w < 1 ? 1 : 0);
}

// Each way throws two darts.
struct philox_uniforms {
  using state = curandStatePhilox4_32_10_t;
  __device__ static unsigned hits(state& s) { return hits_among(curand_uniform4(&s)); }
};

// Raw words with the cheaper test that `tally pi` uses.
struct philox_words {
  using state = curandStatePhilox4_32_10_t;
  __device__ static unsigned lands(unsigned a, unsigned b) {
    const auto x = static_cast<float>(static_cast<int>(a));
    const auto y = static_cast<float>(static_cast<int>(b));
    return __float_as_uint(fmaf(x, x, fmaf(y, y, -0x1p62F))) >> 31;
  }
  __device__ static unsigned hits(state& s) {
    const uint4 words = curand4(&s);
    return lands(words.x, words.y) + lands(words.z, words.w);
  }
};

struct xorwow_uniforms {
  using state = curandStateXORWOW_t;
  __device__ static unsigned hits(state& s) {
    return hits_among(
        {curand_uniform(&s), curand_uniform(&s), curand_uniform(&s), curand_uniform(&s)});
  }
};

template <class Way>
__global__ void __launch_bounds__(threads)
    throw_darts(const typename Way::state* states, int pairs, unsigned long long* hits) {
  auto state = states[(blockIdx.x * threads) + threadIdx.x];
  // Philox's state costs nothing to seed, and the compiler can fold what it then knows.
  if constexpr (std::is_same_v<typename Way::state, curandStatePhilox4_32_10_t>) {
    curand_init(1, (blockIdx.x * threads) + threadIdx.x, 0, &state);
  }
  unsigned mine = 0;
#pragma unroll 4
  for (int pair = 0; pair < pairs; ++pair) mine += Way::hits(state);
  using block_reduce = cub::BlockReduce<unsigned long long, threads>;
  __shared__ typename block_reduce::TempStorage shared;
  const unsigned long long of_block = block_reduce(shared).Sum(mine);
  if (threadIdx.x == 0) atomicAdd(hits, of_block);
}

// One full wave of blocks.
template <class Way>
int dart_blocks() {
  static const int blocks = [] {
    int multiprocessors = 0;
    int each = 0;
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, throw_darts<Way>, threads, 0));
    return multiprocessors * each;
  }();
  return blocks;
}

template <class Way>
void seed(workspace w) {
  if (sizeof(typename Way::state) * threads * static_cast<std::size_t>(dart_blocks<Way>()) >
      w.scratch_bytes) {
    throw std::bad_alloc();
  }
  seed_states<<<dart_blocks<Way>(), threads, 0, w.stream>>>(
      static_cast<typename Way::state*>(w.scratch));
  check(cudaGetLastError());
}

template <class Way>
std::int64_t darts_with(workspace w, std::int64_t darts, unsigned long long* hits) {
  const std::int64_t in_round = std::int64_t{2} * threads * dart_blocks<Way>();
  const auto pairs = static_cast<int>((darts + in_round - 1) / in_round);
  check(cudaMemsetAsync(hits, 0, sizeof *hits, w.stream));
  throw_darts<Way><<<dart_blocks<Way>(), threads, 0, w.stream>>>(
      static_cast<typename Way::state*>(w.scratch), pairs, hits);
  check(cudaGetLastError());
  return pairs * in_round;
}

}  // namespace

void cub_midpoint_heights(workspace w, std::int64_t steps, double* result) {
  check(cub::DeviceReduce::TransformReduce(
      w.scratch, w.scratch_bytes, thrust::counting_iterator<std::int64_t>(0), result, steps,
      cuda::std::plus<>{}, height{1 / static_cast<double>(steps)}, 0.0, w.stream));
}

dart_peer curand_peer(generator kind) {
  const dart_peer peers[] = {{seed<philox_uniforms>, darts_with<philox_uniforms>},
                             {seed<philox_words>, darts_with<philox_words>},
                             {seed<xorwow_uniforms>, darts_with<xorwow_uniforms>}};
  return peers[static_cast<int>(kind)];
}

}  // namespace tally::bench
