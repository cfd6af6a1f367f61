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

__device__ uint4 four_words(curandStatePhilox4_32_10_t& state) { return curand4(&state); }

__device__ uint4 four_words(curandStateXORWOW_t& state) {
  return {curand(&state), curand(&state), curand(&state), curand(&state)};
}

// The test that `tally pi` uses, which is cheaper than one on curand_uniform's values.
__device__ unsigned lands_in_circle(unsigned a, unsigned b) {
  const auto x = static_cast<float>(static_cast<int>(a));
  const auto y = static_cast<float>(static_cast<int>(b));
  return __float_as_uint(fmaf(x, x, fmaf(y, y, -0x1p62F))) >> 31;
}

template <class State>
__global__ void __launch_bounds__(threads)
    throw_darts(const State* states, int pairs, unsigned long long* hits) {
  State state = states[(blockIdx.x * threads) + threadIdx.x];
  // Philox's state costs nothing to seed, and the compiler can fold what it then knows.
  if constexpr (std::is_same_v<State, curandStatePhilox4_32_10_t>) {
    curand_init(1, (blockIdx.x * threads) + threadIdx.x, 0, &state);
  }
  unsigned mine = 0;
#pragma unroll 4
  for (int pair = 0; pair < pairs; ++pair) {
    const uint4 words = four_words(state);
    mine += lands_in_circle(words.x, words.y);
    mine += lands_in_circle(words.z, words.w);
  }
  using block_reduce = cub::BlockReduce<unsigned long long, threads>;
  __shared__ typename block_reduce::TempStorage shared;
  const unsigned long long of_block = block_reduce(shared).Sum(mine);
  if (threadIdx.x == 0) atomicAdd(hits, of_block);
}

// One full wave of blocks.
template <class State>
int dart_blocks() {
  static const int blocks = [] {
    int multiprocessors = 0;
    int each = 0;
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, throw_darts<State>, threads, 0));
    return multiprocessors * each;
  }();
  return blocks;
}

template <class State>
void seed(workspace w) {
  if (sizeof(State) * threads * static_cast<std::size_t>(dart_blocks<State>()) > w.scratch_bytes) {
    throw std::bad_alloc();
  }
  seed_states<<<dart_blocks<State>(), threads, 0, w.stream>>>(static_cast<State*>(w.scratch));
  check(cudaGetLastError());
}

template <class State>
std::int64_t darts_with(workspace w, std::int64_t darts, unsigned long long* hits) {
  const std::int64_t in_round = std::int64_t{2} * threads * dart_blocks<State>();
  const auto pairs = static_cast<int>((darts + in_round - 1) / in_round);
  check(cudaMemsetAsync(hits, 0, sizeof *hits, w.stream));
  throw_darts<<<dart_blocks<State>(), threads, 0, w.stream>>>(static_cast<State*>(w.scratch), pairs,
                                                              hits);
  check(cudaGetLastError());
  return pairs * in_round;
}

}  // namespace

void cub_midpoint_heights(workspace w, std::int64_t steps, double* result) {
  check(cub::DeviceReduce::TransformReduce(
      w.scratch, w.scratch_bytes, thrust::counting_iterator<std::int64_t>(0), result, steps,
      cuda::std::plus<>{}, height{1 / static_cast<double>(steps)}, 0.0, w.stream));
}

void seed_curand(workspace w, generator kind) {
  if (kind == generator::philox) {
    seed<curandStatePhilox4_32_10_t>(w);
  } else {
    seed<curandStateXORWOW_t>(w);
  }
}

std::int64_t curand_darts(workspace w, generator kind, std::int64_t darts,
                          unsigned long long* hits) {
  return kind == generator::philox ? darts_with<curandStatePhilox4_32_10_t>(w, darts, hits)
                                   : darts_with<curandStateXORWOW_t>(w, darts, hits);
}

}  // namespace tally::bench
