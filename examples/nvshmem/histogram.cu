// A histogram of the sum of two dice. The PEs take turns at holding its bins, and each adds its
// throws to them with atomics.
#include "common.hpp"

namespace {

constexpr int throws = 100000;
constexpr int bins = 11;

__global__ void count_throws(int* own_bins) {
  const int pes = nvshmem_n_pes();
  const int k = (static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x) * pes) + nvshmem_my_pe();
  if (k >= throws) return;
  const std::uint64_t bits = random_bits(0, static_cast<std::uint64_t>(k));
  const int bin = static_cast<int>((bits % 6) + (bits / 6 % 6));
  nvshmem_int_atomic_inc(&own_bins[bin / pes], bin % pes);
}

}  // namespace

int main() {
  start();
  const int pes = nvshmem_n_pes();
  int* const own_bins = symmetric_zeros<int>((bins / pes) + 1);

  count_throws<<<static_cast<unsigned>(throws / pes / 256) + 1, 256>>>(own_bins);
  nvshmemx_barrier_all_on_stream(nullptr);
  check(cudaDeviceSynchronize());

  for (int bin = 0; nvshmem_my_pe() == 0 && bin < bins; ++bin) {
    std::printf("%2d: %d\n", bin + 2, nvshmem_int_g(&own_bins[bin / pes], bin % pes));
  }
  nvshmem_free(own_bins);
  nvshmem_finalize();
}
