// g++ compiles this, and nvcc the tests.
#include <gtest/gtest.h>
#include <nvshmem.h>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  int level = 0;
  nvshmem_init_thread(NVSHMEM_THREAD_MULTIPLE, &level);
  if (cudaSetDevice(nvshmem_team_my_pe(NVSHMEMX_TEAM_NODE)) != cudaSuccess) return 2;
  const int status = RUN_ALL_TESTS();
  nvshmem_finalize();
  return status;
}
