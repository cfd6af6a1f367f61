// Monte Carlo pi. Each PE throws its share of the darts with its own seed, and a reduction adds the
// hits.
#include "common.hpp"

namespace {

constexpr int darts = 1000003;

__global__ void throw_darts(int count, int* hits) {
  const unsigned k = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (k >= static_cast<unsigned>(count)) return;
  const std::uint64_t bits = random_bits(static_cast<std::uint64_t>(nvshmem_my_pe()), k);
  const std::uint64_t x = bits >> 40;
  const std::uint64_t y = bits & 0xFFFFFF;
  if ((x * x) + (y * y) < std::uint64_t{1} << 48) atomicAdd(hits, 1);
}

}  // namespace

int main() {
  start();
  const int pe = nvshmem_my_pe();
  const int pes = nvshmem_n_pes();
  const int share = (darts / pes) + (pe < darts % pes ? 1 : 0);
  int* const hits = symmetric_zeros<int>(1);

  throw_darts<<<(static_cast<unsigned>(share) / 256) + 1, 256>>>(share, hits);
  check(cudaDeviceSynchronize());
  nvshmem_int_sum_reduce(NVSHMEM_TEAM_WORLD, hits, hits, 1);

  const int total = to_host(hits, 1)[0];
  if (pe == 0) std::printf("%d hits of %d: pi is about %.6f\n", total, darts, 4.0 * total / darts);
  nvshmem_free(hits);
  nvshmem_finalize();
}
