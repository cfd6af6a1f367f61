// Ten trials of pi as an integral from 0 to 1, over STEPS cells. Each trial samples the cells at a
// place of its own, from near their left ends to near their right. Usage: pi_trials [STEPS]
#include <stdio.h>
#include <stdlib.h>

#include "integrand.h"

enum { trials = 10 };
static const long max_steps = 1000000000000;

static void run_trials(long steps) {
  const double width = 1 / (double)steps;
  double estimate[trials];
  for (int trial = 0; trial < trials; trial++) {
    const double shift = (trial + 0.5) / trials;
    double sum = 0;
    for (long i = 0; i < steps; i++) {
      const double x = ((double)i + shift) * width;
      sum += integrand(x);
    }
    estimate[trial] = sum * width;
  }
  for (int trial = 0; trial < trials; trial++) printf("pi_%d %.15g\n", trial, estimate[trial]);
}

int main(int argc, char** argv) {
  char* rest = NULL;
  const long steps = argc > 1 ? strtol(argv[1], &rest, 10) : 30000000;
  if (argc > 2 || (rest && *rest) || steps < 1 || steps > max_steps) {
    fprintf(stderr, "usage: pi_trials [STEPS], where STEPS is a whole number from 1 to %ld\n",
            max_steps);
    return 2;
  }
  printf("steps %ld\n", steps);
  run_trials(steps);
  return 0;
}
