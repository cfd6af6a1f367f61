/* A program from before OpenSHMEM 1.2: it is C89, and never finalizes. */
#include <mpp/shmem.h>
#include <stdio.h>

static long sync_array[_SHMEM_REDUCE_SYNC_SIZE];
static double work[_SHMEM_REDUCE_MIN_WRKDATA_SIZE];
static double term;
static double total;

int main(void) {
  long* count = NULL;
  start_pes(0);
  count = (long*)shmalloc(sizeof(long));
  *count = 0;
  shmem_barrier_all();
  shmem_long_add(count, _my_pe(), 0);
  term = 0.25;
  shmem_barrier_all();
  shmem_double_sum_to_all(&total, &term, 1, 0, 0, _num_pes(), work, sync_array);
  /* By now PE 0 may be exiting. */
  if (_my_pe() == _num_pes() - 1) printf("%ld %g\n", shmem_long_g(count, 0), total);
  return 0;
}
