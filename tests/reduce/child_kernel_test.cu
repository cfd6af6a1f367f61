// Sums in kernels that the GPU itself launches, and beside them, in relocatable device code.
#include "support/back_ends.hpp"
#include "support/groups.hpp"

namespace tally::test {
namespace {

using gpu_child_kernels = needs_gpu;

constexpr unsigned threads = 29;

struct results {
  double* of_warps;
  double* of_blocks;
  accumulator<double>* merged;
};

__global__ void child(const double* x, unsigned group, results out) {
  const double term = x[group * threads + threadIdx.x];
  const double of_warp = warp_sum(term);
  __shared__ block_accumulator<double>::storage shared;
  block_accumulator<double> sum(shared);
  sum += term;
  const double of_block = sum.value();
  sum.merge_into(out.merged + group);
  if (threadIdx.x != threads - 1) return;
  out.of_warps[group] = of_warp;
  out.of_blocks[group] = of_block;
}

// NOLINTNEXTLINE(modernize-use-nullptr): Clang itself writes a 0 into a launch from a kernel
__global__ void parent(const double* x, results out) { child<<<1, threads>>>(x, threadIdx.x, out); }

TALLY_GPU_TEST(gpu_child_kernels, match_mpfr) {
  constexpr unsigned children = 200;
  groups<double> all;
  for (unsigned k = 0; k < children; ++k) all.push_back(random_group<double>(k, threads));
  const buffer x(gpu{}, ragged_terms(all).values);
  buffer<double> of_warps(gpu{}, children);
  buffer<double> of_blocks(gpu{}, children);
  buffer<accumulator<double>> merged(gpu{}, children);
  parent<<<1, children>>>(x.data(), {of_warps.data(), of_blocks.data(), merged.data()});
  EXPECT_TRUE(are_sums_of(of_warps.to_host(), all));
  EXPECT_TRUE(are_sums_of(of_blocks.to_host(), all));
  std::vector<double> rounded;
  for (const accumulator<double>& sum : merged.to_host()) rounded.push_back(sum.value());
  EXPECT_TRUE(are_sums_of(rounded, all));
}

TALLY_GPU_TEST(gpu_child_kernels, leave_segments_and_plans_working) {
  const gpu on;
  buffer<double> out(on, 2);
  segmented_sum(on, 2, 3, TALLY_LAMBDA((index_t, index_t) { return 1.0; }), out);
  EXPECT_THAT(out.to_host(), testing::Each(3));
  const auto quarter = TALLY_LAMBDA((index_t) { return product(0.5, 0.5); });
  segmented_sum(on, 8, quarter, buffer<int>(on, {0, 4, 8}), out);
  scatter_plan(on, buffer<int>(on, {1, 0}), 2).add(quarter, out);
  EXPECT_THAT(out.to_host(), testing::Each(1.25));
}

}  // namespace
}  // namespace tally::test
