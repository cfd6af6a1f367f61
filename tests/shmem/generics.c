/* C11's type-generic calls, one of each family. It prints how many of its checks hold. */
#include <complex.h>
#include <shmem.h>
#include <stdio.h>

static short narrow[2];
static double real;
static unsigned long long counter;
static volatile int flag;
static float complex number;
static long sync_array[SHMEM_BARRIER_SYNC_SIZE];

int main(void) {
  shmem_init();
  const int me = shmem_my_pe();
  const int pes = shmem_n_pes();
  const int next = (me + 1) % pes;
  const short pair[] = {-1, (short)me};
  shmem_ctx_t ctx = SHMEM_CTX_INVALID;
  int right = shmem_ctx_create(0, &ctx) == 0;

  shmem_put(narrow, pair, 2, next);
  shmem_p(ctx, &real, me + 0.5, next);
  shmem_atomic_add(&counter, 1ULL << 40, next);
  shmem_inc(&counter, next);
  shmem_ctx_quiet(ctx);
  shmem_quiet();
  shmem_int_p((int*)&flag, 1, next);
  shmem_wait_until((int*)&flag, SHMEM_CMP_EQ, 1);
  right += shmem_g(&narrow[1], next) == me;
  right += shmem_atomic_fetch(ctx, (const double*)&real, next) == me + 0.5;
  right += shmem_atomic_fetch_or(&counter, 0, next) == (1ULL << 40) + 1;
  right += shmem_sync(SHMEM_TEAM_WORLD) == 0;
  shmem_sync(0, 0, pes, sync_array);

  number = 1 + 2 * I;
  shmem_sum_reduce(SHMEM_TEAM_WORLD, &number, &number, 1);
  right += number == (float)pes * (1 + 2 * I);
  shmem_max_reduce(SHMEM_TEAM_WORLD, narrow, narrow, 2);
  right += narrow[0] == -1 && narrow[1] == pes - 1;
  printf("%d of 7\n", right);
  shmem_finalize();
  return 0;
}
