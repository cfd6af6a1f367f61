// What the engine asks of this PE's CPU or GPU.
#pragma once

#include "integrate/problem.hpp"
#include "integrate/totals.hpp"

namespace tally::detail {

// Uses only as many threads as a piece of work is worth. Waking them for every short pass would
// cost more than the pass, and on busy cores a thousand times more.
struct paced_cpu {
  cpu on;
  double seconds_each = 1;  // for a sample, as last measured
};

// Adds these pairs to `totals`. The task's tables are in host memory. A GPU takes up to 2^30.
void sample_on(paced_cpu& on, const problem& p, const task& pass, range pairs, pass_totals& totals);
void sample_on(gpu on, const problem& p, const task& pass, range pairs, pass_totals& totals);

// From [point][axis] to [point][value].
void evaluate_on(paced_cpu& on, const problem& p, std::span<const double> points,
                 std::span<double> out);
void evaluate_on(gpu on, const problem& p, std::span<const double> points, std::span<double> out);

}  // namespace tally::detail
