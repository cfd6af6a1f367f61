// Sums inside kernels of the test's own. One with a single sum must fit any block without launch
// bounds.
#include "support/back_ends.hpp"
#include "support/groups.hpp"
#include "support/oracle.hpp"
#include "support/samples.hpp"

namespace tally::test {
namespace {

using testing::Each;
using gpu_kernels = needs_gpu;

__device__ index_t rank_in_grid() {
  const unsigned rank = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  return index_t{blockIdx.x} * blockDim.x * blockDim.y * blockDim.z + rank;
}

template <class T>
__global__ void sum_warps(const T* x, T* out) {
  out[rank_in_grid()] = warp_sum(x[rank_in_grid()]);
}

template <class T>
__global__ void sum_blocks(const T* x, T* out) {
  out[rank_in_grid()] = block_sum(x[rank_in_grid()]);
}

// One call must leave nothing behind for the next.
template <class T>
__global__ void __launch_bounds__(1024) sum_blocks_twice(const T* x, T* out) {
  out[rank_in_grid()] = block_sum(-x[rank_in_grid()]);
  out[rank_in_grid()] = block_sum(x[rank_in_grid()]);
}

// Each of `together` threads must get the sum of their terms.
template <class T>
void check_shape(dim3 shape, std::size_t together, void (*kernel)(const T*, T*)) {
  constexpr unsigned blocks = 24;
  const std::size_t threads = std::size_t{shape.x} * shape.y * shape.z;
  groups<T> all;
  for (unsigned block = 0; block < blocks; ++block) {
    for (std::size_t first = 0; first < threads; first += together) {
      all.push_back(random_group<T>(threads + all.size(), std::min(together, threads - first)));
    }
  }
  const buffer x(gpu{}, ragged_terms(all).values);
  buffer<T> out(gpu{}, x.size());
  kernel<<<blocks, shape>>>(x.data(), out.data());
  ASSERT_EQ(cudaGetLastError(), cudaSuccess);
  const std::vector<T> got = out.to_host();
  auto next = got.begin();
  for (const std::vector<T>& group : all) {
    const T expected = true_sum(group);
    for (std::size_t k = 0; k < group.size(); ++k) {
      ASSERT_TRUE(same_bits(*next++, expected))
          << threads << " threads, " << together << " together";
    }
  }
}

TALLY_GPU_TEST(gpu_kernels, sum_warps_and_blocks_of_any_shape) {
  for (const dim3 shape : {dim3(1), dim3(2), dim3(7), dim3(31), dim3(32), dim3(33), dim3(96),
                           dim3(257), dim3(1000), dim3(1024), dim3(5, 7), dim3(3, 9, 11)}) {
    const std::size_t threads = std::size_t{shape.x} * shape.y * shape.z;
    check_shape<double>(shape, 32, sum_warps<double>);
    check_shape<float>(shape, 32, sum_warps<float>);
    check_shape<double>(shape, threads, sum_blocks<double>);
    check_shape<float>(shape, threads, sum_blocks<float>);
    check_shape<double>(shape, threads, sum_blocks_twice<double>);
  }
}

// Each block also rounds halfway, which must lose nothing.
template <class T>
__global__ void merge_products(span<const T> x, span<const T> y, accumulator<T>* total) {
  __shared__ typename block_accumulator<T>::storage shared;
  block_accumulator<T> sum(shared);
  const index_t threads = index_t{gridDim.x} * blockDim.x;
  index_t i = rank_in_grid();
  for (; i < x.size() / 2; i += threads) sum += product(x[i], y[i]);
  static_cast<void>(sum.value());
  for (; i < x.size(); i += threads) sum += product(x[i], y[i]);
  sum.merge_into(total);
}

template <class T>
void check_merge(std::uint64_t seed) {
  const auto [a, b] = random_factors<T>(seed);
  const buffer x(gpu{}, a);
  const buffer y(gpu{}, b);
  buffer<accumulator<T>> total(gpu{}, 1);
  const auto threads = static_cast<unsigned>(1 + (seed * 37 % 300));
  merge_products<T><<<1 + threads % 9, threads>>>(x.view(), y.view(), total.data());
  EXPECT_TRUE(same_bits(total.to_host()[0].value(), true_dot(a, b))) << seed;
}

TALLY_GPU_TEST(gpu_kernels, merge_blocks_into_one_accumulator) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    check_merge<double>(seed);
    check_merge<float>(seed);
  }
}

// Some threads' terms are past the range of a double, and cancel only with their neighbours'.
__global__ void __launch_bounds__(1024) sum_accumulators(double* out) {
  accumulator<double> mine;
  mine += threadIdx.x;
  if (threadIdx.x % 16 < 2) mine += product(threadIdx.x % 16 == 0 ? 1e300 : -1e300, 1e300);
  const double of_warp = warp_sum(mine);
  const double of_block = block_sum(mine);
  out[threadIdx.x] = of_warp - warp_sum(product(1.0, 1.0 * threadIdx.x)) + of_block;
}

TALLY_GPU_TEST(gpu_kernels, sum_the_threads_own_accumulators) {
  for (const unsigned threads : {20U, 1024U}) {
    buffer<double> out(gpu{}, threads);
    sum_accumulators<<<1, threads>>>(out.data());
    ASSERT_EQ(cudaGetLastError(), cudaSuccess);
    EXPECT_THAT(out.to_host(), Each(threads * (threads - 1) / 2));
  }
}

// Partial sums pass 2^64 and come back.
__global__ void sum_integers(std::int64_t* out, accumulator<std::int64_t>* total) {
  const std::int64_t term = threadIdx.x % 32 < 16 ? INT64_MAX : INT64_MIN;
  __shared__ block_accumulator<std::int64_t>::storage shared;
  block_accumulator<std::int64_t> sum(shared);
  sum += product(term, std::int64_t{1} << 40);
  sum.merge_into(total);
  out[threadIdx.x] = 1000 * warp_sum(term) + block_sum(term);
}

TALLY_GPU_TEST(gpu_kernels, sum_integers_to_64_bits) {
  buffer<std::int64_t> out(gpu{}, 96);
  buffer<accumulator<std::int64_t>> total(gpu{}, 1);
  sum_integers<<<1, 96>>>(out.data(), total.data());
  EXPECT_THAT(out.to_host(), Each(-16'048));
  EXPECT_EQ(total.to_host()[0].value(), -48 * (std::int64_t{1} << 40));
}

__global__ void sum_nothing(double* out, accumulator<double>* total) {
  __shared__ block_accumulator<double>::storage shared;
  block_accumulator<double> sum(shared);
  const double of_block = sum.value();
  const double of_warp = warp_sum(accumulator<double>());
  out[threadIdx.x] = threadIdx.x % 2 == 0 ? of_block : of_warp;
  sum.merge_into(total);
}

TALLY_GPU_TEST(gpu_kernels, with_no_terms_give_zero_and_merge_nothing) {
  buffer<double> out(gpu{}, 50);
  accumulator<double> negative_zero;
  negative_zero += -0.0;
  buffer<accumulator<double>> total(gpu{}, {negative_zero});
  sum_nothing<<<1, 50>>>(out.data(), total.data());
  for (const double got : out.to_host()) EXPECT_TRUE(same_bits(got, 0.0));
  EXPECT_TRUE(same_bits(total.to_host()[0].value(), -0.0));
}

}  // namespace
}  // namespace tally::test
