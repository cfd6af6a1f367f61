// A test compiles this, and reads the compiler's report. The loop vectorizes only if every
// function does.
#include <tally/reduce.hpp>

#include "math/functions.hpp"

namespace tally::test {

// NOLINTNEXTLINE(misc-use-internal-linkage): or no code would be generated
void call_every_function(index_t n, const double* x, double* results) {
  for_each(cpu{}, n, [=](index_t i) {
    double total = 0;
#define TALLY_TEST_ADD(name, bound) total += name##_function{}(x[i], x[i] + 1);
    TALLY_TEST_MATH_FUNCTIONS(TALLY_TEST_ADD, TALLY_TEST_ADD)
    results[i] = total;
  });
}

}  // namespace tally::test
