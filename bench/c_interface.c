// Times tally.h on one thread, beside the plain loops that it replaces. Each time covers all the
// calls that one run of a loop makes, from creating the sums to freeing them.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tally.h>
#include <time.h>

enum { most_terms = 3200000, most_bins = 200000 };
static const int repeats = 20;

static int bin_of[most_terms];
static double term[most_terms];
static double out[most_bins];

struct size {
  int terms;
  int bins;
};

static double integrand(int i, int steps) {
  const double x = (i + 0.5) * (1.0 / steps);
  return 4 / (1 + x * x);
}

static void plain_pi(struct size size) {
  double sum = 0;
  for (int i = 0; i < size.terms; i++) sum += integrand(i, size.terms);
  out[0] = sum;
}

static void exact_pi(struct size size) {
  tally_accumulator sum;
  tally_accumulator_init(&sum);
  for (int i = 0; i < size.terms; i++) tally_accumulator_add(&sum, integrand(i, size.terms));
  out[0] = tally_accumulator_value(&sum);
}

static void plain_scatter(struct size size) {
  for (int i = 0; i < size.terms; i++) out[bin_of[i]] += term[i];
}

static void exact_scatter(struct size size) {
  tally_bins* const bins = tally_bins_create(size.bins);
  tally_bins_writer* const writer = tally_bins_open(bins);
  for (int i = 0; i < size.terms; i++) tally_bins_add(writer, bin_of[i], term[i]);
  tally_bins_add_to(bins, out);
  tally_bins_destroy(bins);
}

static double nanoseconds(void) {
  struct timespec now;
  if (timespec_get(&now, TIME_UTC) == 0) abort();
  return 1e9 * (double)(now.tv_sec % 1000000) + (double)now.tv_nsec;
}

// The volatile keeps a compiler from moving the loop out from between the two looks at the clock.
static double time_for_a_term(void (*volatile loop)(struct size), struct size size) {
  double best = INFINITY;
  for (int repeat = 0; repeat < repeats; repeat++) {
    const double start = nanoseconds();
    loop(size);
    best = fmin(best, nanoseconds() - start);
  }
  return best / size.terms;
}

static void compare(const char* name, struct size size) {
  const int one_sum = size.bins == 1;
  const double plain = time_for_a_term(one_sum ? plain_pi : plain_scatter, size);
  const double exact = time_for_a_term(one_sum ? exact_pi : exact_scatter, size);
  printf("%-26s%9d%8d%8.1f%8.1f\n", name, size.terms, size.bins, plain, exact);
}

// Knuth's linear congruential generator, whose upper bits are good enough here.
static double uniform(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (double)(state >> 11) * 0x1p-53;
}

static void compare_at_random(const char* name, int bins) {
  for (int i = 0; i < most_terms; i++) bin_of[i] = (int)(uniform() * bins);
  compare(name, (struct size){most_terms, bins});
}

int main(void) {
  printf("%-26s%9s%8s%8s%8s\n", "nanoseconds for a term", "terms", "bins", "plain", "tally");
  compare("midpoint rule", (struct size){most_terms, 1});
  compare("midpoint rule", (struct size){100, 1});

  for (int i = 0; i < most_terms; i++) term[i] = uniform() - 0.5;
  for (int i = 0; i < 4 * 64 * 64; i++) bin_of[i] = i / 4 + i / 256 + i % 2 + i % 4 / 2 * 65;
  compare("corners of a mesh", (struct size){4 * 64 * 64, 65 * 65});
  for (int i = 0; i < most_terms; i++) bin_of[i] = (i / 16 + i % 16 * (i % 16)) % most_bins;
  compare("banded matrix", (struct size){most_terms, most_bins});
  compare_at_random("random bins", 16);
  compare_at_random("random bins", most_bins);

  for (int i = 0; i < most_terms; i++) term[i] = ldexp(term[i], (int)(300 * uniform()));
  compare_at_random("random bins, 300 binades", 16);
  compare_at_random("random bins, 300 binades", most_bins);
  return 0;
}
