/* OpenSHMEM: each PE puts its data into the next one's memory, so each ends up with its
 * predecessor's. Try `tally cc ring.c -o ring && tally run -np 4 ./ring`. */
#include <shmem.h>
#include <stdio.h>

enum { length = 3 };

static int inbox[length]; /* a static is symmetric: every PE has one, which the others can reach */

int main(void) {
  shmem_init();
  const int me = shmem_my_pe();
  const int successor = (me + 1) % shmem_n_pes();

  int mine[length];
  for (int k = 0; k < length; ++k) mine[k] = 100 * me + k;
  shmem_put(inbox, mine, length, successor);
  shmem_barrier_all(); /* completes every PE's put */

  printf("PE %d holds %d %d %d\n", me, inbox[0], inbox[1], inbox[2]);
  shmem_finalize();
  return 0;
}
