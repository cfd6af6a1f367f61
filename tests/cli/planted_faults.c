// A right OpenMP program, which -DWRONG_REDUCTION and -DRACE each break.
#include <stdio.h>
#include <time.h>

enum { steps = 1000000, rounds = 12 };

static double pi(void) {
  double sum = 0;
#ifdef WRONG_REDUCTION
#pragma omp parallel for schedule(static) firstprivate(sum) lastprivate(sum)
#else
#pragma omp parallel for schedule(static) reduction(+ : sum)
#endif
  for (int i = 0; i < steps; ++i) {
    const double x = (i + 0.5) / steps;
    sum += 4 / (1 + x * x);
  }
  return sum / steps;
}

static int count(void) {
  int total = 0;
#ifdef RACE
  // The loop's barrier forces the order that loses updates: all threads read before any writes.
#pragma omp parallel
  {
    const int before = total;
    int share = 0;
#pragma omp for schedule(static)
    for (int i = 0; i < rounds; ++i) ++share;
    total = before + share;
  }
#else
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < rounds; ++i) ++total;
#endif
  return total;
}

int main(void) {
  printf("pi = %.15f\ncount = %d\n", pi(), count());
  printf("took %.3f ms\n", 1e3 * (double)clock() / CLOCKS_PER_SEC);
  return 0;
}
