/* Sums a file of terms on OpenMP's threads, and prints the bits of the total and of each bin.
 * Usage: threads FILE TERMS BINS. It is written in C89, to show that the header serves there. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tally.h>

struct term {
  int64_t bin;
  double value;
};

static void print_bits(double x) {
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  printf("%08lx%08lx\n", (unsigned long)(bits >> 32), (unsigned long)(bits & 0xFFFFFFFFU));
}

static void add_up(const struct term* terms, long count, double* sums, long bin_count) {
  tally_bins* const bins = tally_bins_create(bin_count);
  tally_accumulator total;
  long i = 0;
  tally_accumulator_init(&total);
#pragma omp parallel
  {
    tally_bins_writer* const writer = tally_bins_open(bins);
    tally_accumulator part;
    tally_accumulator_init(&part);
#pragma omp for schedule(dynamic, 100) nowait
    for (i = 0; i < count; i++) {
      tally_accumulator_add(&part, terms[i].value);
      tally_bins_add(writer, terms[i].bin, terms[i].value);
    }
#pragma omp critical
    tally_accumulator_merge(&total, &part);
  }
  tally_bins_add_to(bins, sums);
  tally_bins_destroy(bins);
  print_bits(tally_accumulator_value(&total));
  for (i = 0; i < bin_count; i++) print_bits(sums[i]);
}

static int run(const char* path, long count, long bin_count) {
  struct term* const terms = (struct term*)calloc((size_t)count, sizeof(struct term));
  double* const sums = (double*)calloc((size_t)bin_count, sizeof(double));
  FILE* const file = fopen(path, "rb");
  const int ready =
      terms && sums && file && fread(terms, sizeof *terms, (size_t)count, file) == (size_t)count;
  if (ready) add_up(terms, count, sums, bin_count);
  if (file) fclose(file);
  free(terms);
  free(sums);
  return ready ? 0 : 1;
}

int main(int argc, char** argv) {
  return argc == 4 ? run(argv[1], strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10)) : 2;
}
