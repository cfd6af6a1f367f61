// Mistakes, and a long run, each of which needs a process of its own. Usage: scenes NAME
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <tally.h>

// One term is found when the bins are read, and a thousand while they are added.
static void add_to_bin(int64_t bin, int terms) {
  tally_bins* const bins = tally_bins_create(10);
#pragma omp parallel num_threads(4)
  {
    tally_bins_writer* const writer = tally_bins_open(bins);
    for (int i = 0; i < terms; i++) tally_bins_add(writer, bin, 1);
  }
  double out[10] = {0};
  tally_bins_add_to(bins, out);
}

static void limit_memory(rlim_t megabytes) {
  const struct rlimit limit = {megabytes << 20, megabytes << 20};
  if (setrlimit(RLIMIT_DATA, &limit) != 0) perror("setrlimit");
}

static void touch_many_bins(void) {
  const int64_t count = 1000000000;
  limit_memory(64);
  tally_bins_writer* const writer = tally_bins_open(tally_bins_create(count));
  for (int64_t bin = 0; bin < count; bin += 100) tally_bins_add(writer, bin, 1);
}

// Hardly any of these terms fits beside the last, so keeping them would take over 100 MB.
static void add_wide_terms(void) {
  limit_memory(32);
  tally_bins* const bins = tally_bins_create(1);
  tally_bins_writer* const writer = tally_bins_open(bins);
  for (int i = 0; i < 16000000; i++) {
    tally_bins_add(writer, 0, ldexp(i % 32 < 16 ? 0.1 : -0.1, 120 * (i % 16) - 900));
  }
  tally_bins_add(writer, 0, 0x1p-1000);
  double sum = 0;
  tally_bins_add_to(bins, &sum);
  tally_bins_destroy(bins);
  printf("%a\n", sum);
}

int main(int argc, char** argv) {
  const char* const name = argc == 2 ? argv[1] : "";
  tally_accumulator sum;
  tally_accumulator_init(&sum);
  if (strcmp(name, "one_past_the_end") == 0) add_to_bin(10, 1);
  if (strcmp(name, "many_past_the_end") == 0) add_to_bin(10, 1000);
  if (strcmp(name, "negative_bin") == 0) add_to_bin(-1, 1000);
  if (strcmp(name, "negative_count") == 0) tally_bins_create(-3);
  if (strcmp(name, "negative_length") == 0) tally_accumulator_add_array(&sum, NULL, -3);
  if (strcmp(name, "null_output") == 0) tally_bins_round_to(tally_bins_create(3), NULL);
  if (strcmp(name, "too_many_bins") == 0) tally_bins_open(tally_bins_create(INT64_MAX));
  if (strcmp(name, "too_many_pages") == 0) touch_many_bins();
  if (strcmp(name, "wide_terms") == 0) add_wide_terms();
  return 0;
}
