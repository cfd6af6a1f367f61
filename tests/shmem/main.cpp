#include "shmem/pes.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  shmem_init();
  const int status = RUN_ALL_TESTS();
  shmem_finalize();
  return status;
}
