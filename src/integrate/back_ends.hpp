// What the engine asks of this PE's CPU or GPU.
#pragma once

#include "integrate/problem.hpp"
#include "integrate/totals.hpp"

namespace tally::detail {

// Adds these pairs to `totals`. The task's tables are in host memory. A GPU takes up to 2^30.
void sample_on(cpu on, const problem& p, const task& pass, range pairs, pass_totals& totals);
void sample_on(gpu on, const problem& p, const task& pass, range pairs, pass_totals& totals);

// From [point][axis] to [point][value].
void evaluate_on(cpu on, const problem& p, std::span<const double> points, std::span<double> out);
void evaluate_on(gpu on, const problem& p, std::span<const double> points, std::span<double> out);

}  // namespace tally::detail
