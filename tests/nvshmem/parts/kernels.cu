// The GPU's half of a program. Its first lines are what many programs have, and nvcc then takes
// some members of a struct for std's templates.
#include <algorithm>
#include <type_traits>
using namespace std;
#include <nvshmem.h>
#include <nvshmemx.h>

namespace {

__global__ void put(int* word) {
  nvshmem_int_p(word, nvshmem_my_pe(), (nvshmem_my_pe() + 1) % nvshmem_n_pes());
  nvshmemx_barrier_all_block();
  nvshmemx_int_max_reduce_block(NVSHMEM_TEAM_WORLD, word, word, 1);
}

}  // namespace

extern "C" void put_own_number(int* word) { put<<<1, 1024>>>(word); }
