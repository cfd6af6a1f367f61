// One sum, and a sum for each remainder of i / 3, with the same bits on any number of threads.
#include <stdio.h>
#include <tally.h>

int main(void) {
  tally_accumulator total;
  tally_accumulator_init(&total);
  tally_bins* bins = tally_bins_create(3);

#pragma omp parallel
  {
    tally_accumulator part;
    tally_accumulator_init(&part);
    tally_bins_writer* writer = tally_bins_open(bins);
#pragma omp for nowait
    for (int i = 1; i <= 1000000; i++) {
      tally_accumulator_add(&part, 1.0 / i);
      tally_bins_add(writer, i % 3, 1.0 / i);
    }
#pragma omp critical
    tally_accumulator_merge(&total, &part);
  }

  double sums[3] = {0, 0, 0};
  tally_bins_add_to(bins, sums);
  tally_bins_destroy(bins);
  printf("%.17g\n%.17g %.17g %.17g\n", tally_accumulator_value(&total), sums[0], sums[1], sums[2]);
  return 0;
}
