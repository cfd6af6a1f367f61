// A grid of two blocks, in which one thread launches a child grid with half the threads, and so on
// down to one. Each depth sums its own threads' terms inside the kernel.
#include <cstdio>
#include <tally/tally.hpp>

namespace {

constexpr unsigned blocks = 2;
constexpr unsigned most_threads = 200;  // which halves to sizes that are no multiple of a warp
constexpr int depths = 8;

struct report {
  unsigned threads;
  double of_first_block;
  tally::accumulator<double> of_grid;
  cudaError_t launch_status;
};

// NOLINTNEXTLINE(misc-no-recursion): it launches itself, and does not call itself
__global__ void descend(int depth, report* reports, tally::accumulator<double>* total) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  __shared__ tally::block_accumulator<double>::storage shared;
  tally::block_accumulator<double> sum(shared);
  sum += 1.0 / (thread + 1);
  const double of_block = sum.value();
  sum.merge_into(&reports[depth].of_grid);
  sum.merge_into(total);

  if (thread != 0) return;
  reports[depth].threads = blockDim.x;
  reports[depth].of_first_block = of_block;
  if (blockDim.x == 1) return;
  // NOLINTNEXTLINE(modernize-use-nullptr): Clang itself writes a 0 into a launch from a kernel
  descend<<<blocks, blockDim.x / 2>>>(depth + 1, reports, total);
  reports[depth].launch_status = cudaGetLastError();
}

}  // namespace

int main() {
  if (tally::gpus().empty()) {
    std::printf("skipped: %s\n", tally::why_no_gpu().c_str());
    return 0;
  }
  tally::buffer<report> reports(tally::gpu{}, depths);
  tally::buffer<tally::accumulator<double>> total(tally::gpu{}, 1);
  descend<<<blocks, most_threads>>>(0, reports.data(), total.data());
  cudaError_t status = cudaGetLastError();

  // A grid ends only once its children have.
  int depth = 0;
  for (const report& r : reports.to_host()) {
    if (status != cudaSuccess) {
      std::printf("depth %d was not launched: %s\n", depth, cudaGetErrorString(status));
      return 1;
    }
    std::printf("depth %d: %u blocks of %3u threads, first block %.17g, grid %.17g\n", depth++,
                blocks, r.threads, r.of_first_block, r.of_grid.value());
    status = r.launch_status;
  }
  std::printf("all depths: %.17g\n", total.to_host()[0].value());
}
