// Pi as the integral of 4 / (1 + x^2) from 0 to 1, by the midpoint rule. Usage: pi [STEPS]
#include <stdio.h>
#include <stdlib.h>

static const long max_steps = 1000000000000;

static double integrand(double x) { return 4 / (1 + x * x); }

static double midpoint_rule(long steps) {
  const double width = 1 / (double)steps;
  double sum = 0;
  for (long i = 0; i < steps; i++) {
    const double x = ((double)i + 0.5) * width;
    sum += integrand(x);
  }
  return sum * width;
}

int main(int argc, char** argv) {
  char* rest = NULL;
  const long steps = argc > 1 ? strtol(argv[1], &rest, 10) : 600000000;
  if (argc > 2 || (rest && *rest) || steps < 1 || steps > max_steps) {
    fprintf(stderr, "usage: pi [STEPS], where STEPS is a whole number from 1 to %ld\n", max_steps);
    return 2;
  }
  printf("steps %ld\n", steps);
  printf("pi %.15g\n", midpoint_rule(steps));
  return 0;
}
