// Each PE's kernel puts numbers to the next PE, and another kernel checks what came.
#include "common.hpp"

namespace {

constexpr int count = 1000;

__global__ void pass_on(int* outbox, int* inbox) {
  const int pe = nvshmem_my_pe();
  const int k = static_cast<int>(threadIdx.x);
  outbox[k] = (pe * count) + k;
  nvshmemx_int_put_block(inbox, outbox, count, (pe + 1) % nvshmem_n_pes());
}

__global__ void verify(const int* inbox, int* right) {
  const int previous = (nvshmem_my_pe() + nvshmem_n_pes() - 1) % nvshmem_n_pes();
  const int k = static_cast<int>(threadIdx.x);
  if (inbox[k] == (previous * count) + k) atomicAdd(right, 1);
}

}  // namespace

int main() {
  start();
  int* const outbox = symmetric_zeros<int>(count);
  int* const inbox = symmetric_zeros<int>(count);
  int* const right = symmetric_zeros<int>(1);

  pass_on<<<1, count>>>(outbox, inbox);
  nvshmemx_barrier_all_on_stream(nullptr);
  verify<<<1, count>>>(inbox, right);

  std::printf("PE %d has %d of %d right, from PE %d\n", nvshmem_my_pe(), to_host(right, 1)[0],
              count, to_host(inbox, 1)[0] / count);
  nvshmem_free(right);
  nvshmem_free(inbox);
  nvshmem_free(outbox);
  nvshmem_finalize();
}
