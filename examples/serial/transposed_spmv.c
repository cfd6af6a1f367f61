// A random walk on a graph. Row i of a sparse matrix holds the chances of leaving node i by each of
// its links, so one step of the walk is the product of the matrix's transpose with a vector.
// Usage: transposed_spmv [ROWS]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const long max_rows = 50000000;  // so that the number of entries fits an int
static const int longest_row = 24;
static const int steps = 200;

// Compressed sparse rows: row i has the entries from row_start[i] up to row_start[i + 1].
struct matrix {
  int rows;
  int* row_start;
  int* column;
  double* value;
};

static void lay_out_rows(struct matrix* a) {
  a->row_start[0] = 0;
  for (int i = 0; i < a->rows; i++) a->row_start[i + 1] = a->row_start[i] + longest_row - i % 17;
}

// Link m of node i leads m^2 nodes on from i, or back from it if i is odd. Each row adds up to 1.
static void fill_rows(struct matrix* a) {
  for (int i = 0; i < a->rows; i++) {
    const int first = a->row_start[i];
    const int links = a->row_start[i + 1] - first;
    const int direction = i % 2 == 0 ? 1 : -1;
    for (int m = 0; m < links; m++) {
      a->column[first + m] = abs(i + direction * m * m) % a->rows;
      a->value[first + m] = 2.0 * (m + 1) / (links * (links + 1));
    }
  }
}

// y = A^T x
static void multiply_transposed(const struct matrix* a, const double* x, double* y) {
  for (int j = 0; j < a->rows; j++) y[j] = 0;
  for (int i = 0; i < a->rows; i++)
    for (int k = a->row_start[i]; k < a->row_start[i + 1]; k++)
      y[a->column[k]] += a->value[k] * x[i];
}

static void report(const double* x, int n) {
  double total = 0;
  double moment = 0;
  double largest = 0;
  for (int i = 0; i < n; i++) {
    total += x[i];
    moment += i * x[i];
    largest = fmax(largest, x[i]);
  }
  printf("total %.15g\n", total);
  printf("mean_node %.15g\n", moment / total);
  printf("largest %.15g\n", largest);
}

// Starts with one walker on each node.
static void walk(const struct matrix* a, double* x, double* y) {
  for (int i = 0; i < a->rows; i++) x[i] = 1;
  for (int step = 0; step < steps; step++) {
    multiply_transposed(a, x, y);
    for (int i = 0; i < a->rows; i++) x[i] = y[i];
  }
}

int main(int argc, char** argv) {
  char* rest = NULL;
  const long rows = argc > 1 ? strtol(argv[1], &rest, 10) : 200000;
  if (argc > 2 || (rest && *rest) || rows < 1 || rows > max_rows) {
    fprintf(stderr, "usage: transposed_spmv [ROWS], where ROWS is a whole number from 1 to %ld\n",
            max_rows);
    return 2;
  }
  const size_t n = (size_t)rows;
  struct matrix a;
  a.rows = (int)rows;
  a.row_start = calloc(n + 1, sizeof(int));
  a.column = calloc(n * (size_t)longest_row, sizeof(int));
  a.value = calloc(n * (size_t)longest_row, sizeof(double));
  double* x = calloc(n, sizeof(double));
  double* y = calloc(n, sizeof(double));

  int status = 0;
  if (a.row_start && a.column && a.value && x && y) {
    lay_out_rows(&a);
    fill_rows(&a);
    walk(&a, x, y);
    report(x, a.rows);
  } else {
    fprintf(stderr, "transposed_spmv: out of memory, so try fewer ROWS\n");
    status = 1;
  }
  free(a.row_start);
  free(a.column);
  free(a.value);
  free(x);
  free(y);
  return status;
}
