// C's operators on symbolic numbers and pointers.
#pragma once

#include "analysis/trace.hpp"

namespace tally::advisor {

// What is known when a test passes, and when it fails.
struct test {
  id if_true = none;
  id if_false = none;
  bool is_exact = false;  // each holds only when the test has that outcome

  [[nodiscard]] test negated() const { return {if_false, if_true, is_exact}; }
};

// Numbers are taken not to overflow. `op` is no comparison, and not logical.
id calculate(trace& t, operation op, id left, id right);
id floor_divide(trace& t, id dividend, std::int64_t positive_divisor);
// Where `guard` holds. A quotient of known sign is simpler to reason about.
id divide(trace& t, id dividend, id divisor, id guard);
test compare(trace& t, operation op, const polynomial& left_minus_right);
test conjoin(trace& t, const test& a, const test& b);
id choose(trace& t, const test& outcome, id if_true, id if_false);

// These take and give locations.
id advance(trace& t, id pointer, id elements);
id recast(trace& t, id pointer, id element_type);
id somewhere_in(trace& t, id whole);
// All that arithmetic on a pointer could reach.
id array_around(trace& t, id pointer);
// `to - from`, as a number.
id pointer_difference(trace& t, id to, id from);

}  // namespace tally::advisor
