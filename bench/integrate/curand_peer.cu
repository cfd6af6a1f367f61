#include <curand_kernel.h>

#include <cmath>
#include <cub/block/block_reduce.cuh>
#include <stdexcept>

#include "integrate/genz.hpp"
#include "peers.hpp"

namespace tally::bench {
namespace {

struct cuda_math {
  __host__ __device__ static double exp(double x) { return ::exp(x); }
  __host__ __device__ static double cos(double x) { return ::cos(x); }
};

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

constexpr int threads = 256;
// Samples in a turn, so that no random word goes unused.
constexpr int batch = 4;

__device__ double totals[2];

template <class F>
__global__ void __launch_bounds__(threads) sample(std::uint32_t batches) {
  double sum = 0;
  double squares = 0;
  for (std::uint32_t i = blockIdx.x * threads + threadIdx.x; i < batches;
       i += gridDim.x * threads) {
    double x[batch * F::dimensions];
#pragma unroll
    for (unsigned k = 0; k < F::dimensions; ++k) {
      const uint4 random = curand_Philox4x32_10(uint4{k, 0, i, 0}, uint2{1, 0});
      const unsigned words[] = {random.x, random.y, random.z, random.w};
#pragma unroll
      for (unsigned w = 0; w < 4; ++w) x[4 * k + w] = (words[w] + 0.5) * 0x1p-32;
    }
#pragma unroll
    for (std::ptrdiff_t s = 0; s < batch; ++s) {
      const double y = F()(x + s * F::dimensions);
      sum += y;
      squares += y * y;
    }
  }
  using reduce = cub::BlockReduce<double, threads>;
  __shared__ reduce::TempStorage storage[2];
  sum = reduce(storage[0]).Sum(sum);
  squares = reduce(storage[1]).Sum(squares);
  if (threadIdx.x != 0) return;
  atomicAdd(&totals[0], sum);
  atomicAdd(&totals[1], squares);
}

}  // namespace

peer_result curand_plain(std::size_t number, std::int64_t samples, int blocks_per_multiprocessor) {
  int multiprocessors = 0;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  double sums[2] = {};
  check(cudaMemcpyToSymbolAsync(totals, sums, sizeof(sums)));
  test::genz::for_each_case<cuda_math>([&]<class F>(F /*f*/) {
    if (number-- != 0) return;
    sample<F><<<blocks_per_multiprocessor * multiprocessors, threads>>>(
        static_cast<std::uint32_t>(samples / batch));
  });
  check(cudaGetLastError());
  check(cudaMemcpyFromSymbol(sums, totals, sizeof(sums)));
  const auto n = static_cast<double>(samples);
  const double mean = sums[0] / n;
  return {mean, std::sqrt((sums[1] / n - mean * mean) / n)};
}

}  // namespace tally::bench
