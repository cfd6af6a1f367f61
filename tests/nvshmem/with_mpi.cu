// The even and the odd ranks of MPI each make a job, with their ranks reversed.
#include <mpi.h>
#include <nvshmem.h>

#include <cstdio>

namespace {

__global__ void add_up(int* number) {
  nvshmem_int_sum_reduce(NVSHMEM_TEAM_WORLD, number, number, 1);
}

}  // namespace

int main() {
  int level = 0;
  int rank = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (cudaSetDevice(rank) != cudaSuccess) return 2;
  MPI_Comm some = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &some);
  nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
  attributes.mpi_comm = static_cast<void*>(&some);
  nvshmemx_init_attr(NVSHMEMX_INIT_WITH_MPI_COMM, &attributes);

  int* const number = static_cast<int*>(nvshmem_malloc(sizeof(int)));
  nvshmem_int_p(number, rank, nvshmem_my_pe());
  add_up<<<1, 1>>>(number);
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  std::printf("rank %d is PE %d of %d, with the sum %d\n", rank, nvshmem_my_pe(), nvshmem_n_pes(),
              nvshmem_int_g(number, nvshmem_my_pe()));
  nvshmem_finalize();
  MPI_Finalize();
}
