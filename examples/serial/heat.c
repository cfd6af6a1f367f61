// Heat diffuses into a square plate of N by N points until its temperature settles. One edge is
// held at sin(pi x), and the others at 0. Usage: heat [N]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const long max_points = 20000;  // so that n * n fits an int
static const double diffusion = 0.24;  // diffusivity * dt / dx^2, which is stable up to 1/4
static const double tolerance = 1e-8;  // on the largest change in one step

static void initialize(double* grid, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) grid[i * n + j] = 0;
  for (int j = 1; j < n - 1; j++) grid[j] = sin(M_PI * j / (n - 1));
}

// Takes one explicit step, and returns the largest change.
static double diffuse(const double* old, double* next, int n) {
  double change = 0;
  for (int i = 1; i < n - 1; i++) {
    for (int j = 1; j < n - 1; j++) {
      const double around =
          old[(i - 1) * n + j] + old[(i + 1) * n + j] + old[i * n + j - 1] + old[i * n + j + 1];
      next[i * n + j] = old[i * n + j] + diffusion * (around - 4 * old[i * n + j]);
      const double difference = fabs(next[i * n + j] - old[i * n + j]);
      if (difference > change) change = difference;
    }
  }
  return change;
}

static double mean(const double* grid, int n) {
  double sum = 0;
  for (int k = 0; k < n * n; k++) sum += grid[k];
  return sum / (n * n);
}

int main(int argc, char** argv) {
  char* rest = NULL;
  const long points = argc > 1 ? strtol(argv[1], &rest, 10) : 131;
  if (argc > 2 || (rest && *rest) || points < 3 || points > max_points) {
    fprintf(stderr, "usage: heat [N], where N is a whole number from 3 to %ld\n", max_points);
    return 2;
  }
  const int n = (int)points;
  double* grid = malloc(sizeof(double) * (size_t)n * (size_t)n);
  double* next = malloc(sizeof(double) * (size_t)n * (size_t)n);
  if (!grid || !next) {
    fprintf(stderr, "heat: out of memory, so try a smaller N\n");
    free(grid);
    free(next);
    return 1;
  }
  initialize(grid, n);
  initialize(next, n);

  long steps = 0;
  double change = INFINITY;
  while (change > tolerance) {
    change = diffuse(grid, next, n);
    double* const spare = grid;
    grid = next;
    next = spare;
    steps++;
  }

  printf("steps %ld\n", steps);
  printf("centre %.15g\n", grid[n / 2 * n + n / 2]);
  printf("mean %.15g\n", mean(grid, n));
  free(grid);
  free(next);
  return 0;
}
