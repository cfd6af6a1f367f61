/* A profiling tool's way to stand between a program and the library. */
#include <pshmem.h>
#include <stdio.h>

static long value;

void shmem_long_p(long* dest, long given, int pe) { pshmem_long_p(dest, given + 1, pe); }

int main(void) {
  shmem_init();
  shmem_long_p(&value, 41, shmem_my_pe());
  shmem_quiet();
  printf("%ld\n", value);
  shmem_finalize();
  return 0;
}
