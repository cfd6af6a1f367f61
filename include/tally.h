/* Exact sums for C, from the caller's own threads. It compiles as C89 or later, and as C++.
 *
 * A result is the true sum of the terms, rounded once to nearest with ties to even. It has the bits
 * that tally::sum and tally::scatter_add give, however the terms are shared among threads, and in
 * any rounding or flush mode. Any NaN, or infinities of both signs, gives the positive quiet NaN.
 * An exact zero is -0.0 only when every term is, and an empty sum is +0.0.
 *
 * No call returns an error. A bin out of range, a negative count, a null array or a lack of memory
 * prints one line on standard error, and aborts. */
#ifndef TALLY_H
#define TALLY_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */
#include <stddef.h>
#include <stdint.h>

/* Programs are compiled with these, so they never change. */
#define TALLY_DETAIL_ACCUMULATOR_TERMS 1024
#define TALLY_DETAIL_ACCUMULATOR_WORDS 5119
#define TALLY_DETAIL_WRITER_TERMS 256

#ifdef __cplusplus
extern "C" {
#endif

/* A sum that has not been rounded, of up to 2^63 terms, for one thread at a time. It takes 48 KiB
 * and owns nothing else, so it may be copied, and needs no call to end it. Its members are private,
 * and its bytes are no storage format. */
typedef struct tally_accumulator {
  size_t detail_waiting;
  double detail_terms[TALLY_DETAIL_ACCUMULATOR_TERMS];
  uint64_t detail_state[TALLY_DETAIL_ACCUMULATOR_WORDS];
} tally_accumulator;

/* Many such sums, numbered from 0. Each thread adds to them through a writer of its own. */
typedef struct tally_bins tally_bins;
typedef struct tally_bins_writer tally_bins_writer;

#pragma GCC visibility push(default)

/* Makes it the empty sum. Every accumulator starts with this call, or as a copy of one that did. */
void tally_accumulator_init(tally_accumulator* sum);

static __inline__ void tally_accumulator_add(tally_accumulator* sum, double term);
void tally_accumulator_add_array(tally_accumulator* sum, const double* terms, int64_t count);

/* Adds all the terms of `from`. Merges into one accumulator must take turns. */
void tally_accumulator_merge(tally_accumulator* into, const tally_accumulator* from);

/* The sum so far, rounded straight to the result's type. Adding may go on. */
double tally_accumulator_value(const tally_accumulator* sum);
float tally_accumulator_value_float(const tally_accumulator* sum);

/* `count` empty sums. Memory is taken as terms arrive. */
tally_bins* tally_bins_create(int64_t count);
/* Frees the bins and all their writers. A null pointer is ignored. */
void tally_bins_destroy(tally_bins* bins);
int64_t tally_bins_count(const tally_bins* bins);

/* Any number of threads may open writers at once, while others add. The bins own the writer. */
tally_bins_writer* tally_bins_open(tally_bins* bins);
/* Hands a writer back for a later `open`. Its terms stay in the bins. Only bins that are opened
 * again and again need this, or they would grow by a writer each time. */
void tally_bins_close(tally_bins_writer* writer);

/* Terms wait in a batch, so a bin out of range may be reported by a later call. */
static __inline__ void tally_bins_add(tally_bins_writer* writer, int64_t bin, double term);

/* No thread may be adding during the calls from here on. Adding may go on after them, through the
 * same writers. `out` has an element for each bin. */

/* Takes `out[j]` as one more term of bin j, and stores the rounded sum there. The element of a bin
 * with no terms keeps its bits. The bins do not change. */
void tally_bins_add_to(const tally_bins* bins, double* out);
void tally_bins_add_to_float(const tally_bins* bins, float* out);

/* Overwrites `out` with the rounded sums. */
void tally_bins_round_to(const tally_bins* bins, double* out);
void tally_bins_round_to_float(const tally_bins* bins, float* out);

/* Empties every bin. */
void tally_bins_clear(tally_bins* bins);

/* The rest is private. Inline code only stores terms: the library does all the arithmetic, out of
 * reach of the caller's compiler flags. Each count is stored last and on both paths, which lets a
 * compiler keep it in a register through a loop. */

struct tally_bins_writer {
  size_t detail_waiting;
  int64_t detail_bins[TALLY_DETAIL_WRITER_TERMS];
  double detail_terms[TALLY_DETAIL_WRITER_TERMS];
};

void tally_detail_accumulator_full(tally_accumulator* sum);
void tally_detail_writer_full(tally_bins_writer* writer);

static __inline__ void tally_accumulator_add(tally_accumulator* sum, double term) {
  size_t waiting = sum->detail_waiting;
  sum->detail_terms[waiting] = term;
  if (++waiting == TALLY_DETAIL_ACCUMULATOR_TERMS) {
    tally_detail_accumulator_full(sum);
    waiting = 0;
  }
  sum->detail_waiting = waiting;
}

static __inline__ void tally_bins_add(tally_bins_writer* writer, int64_t bin, double term) {
  size_t waiting = writer->detail_waiting;
  writer->detail_bins[waiting] = bin;
  writer->detail_terms[waiting] = term;
  if (++waiting == TALLY_DETAIL_WRITER_TERMS) {
    tally_detail_writer_full(writer);
    waiting = 0;
  }
  writer->detail_waiting = waiting;
}

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
