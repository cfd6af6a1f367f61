// Rewrites the statements that update a reduction.
#pragma once

#include "rewrite/loop_job.hpp"

namespace tally::advisor {

constexpr bool is_extreme(operation op) {
  return op == operation::minimum || op == operation::maximum;
}

// What a partial result of `whole` starts from. For most operators that is `whole` itself.
std::string start_of(operation op, const std::string& whole);
bool starts_from_whole(operation op);
// A statement.
std::string combined(operation op, const std::string& whole, const std::string& part);

// Why the loop could not work on a copy of the reduction, or nothing.
std::string hindrance_to_copying(const loop_job& job, const reduction& r);

// A scalar reduction's place, as it is spelt just before the loop.
std::string place_of(const loop_job& job, const reduction& r);
// The type of what is accumulated.
std::string type_of(const loop_job& job, const reduction& r);
// Makes the loop accumulate a scalar reduction into another variable.
void redirect(loop_job& job, const reduction& r, const std::string& variable);

// Turns each addition into a call of `function(sink, term)`. With `base`, the element's distance
// from it comes before the term.
void call_for_terms(loop_job& job, const reduction& r, const std::string& function,
                    const std::string& sink, const std::string& base);

// atomics.cpp: protects the updates of those reductions, and the job's strays.
void make_atomic(loop_job& job, const std::vector<const reduction*>& chosen);

// The loads of the old value, in an update such as `s = a + s + b`.
std::vector<span> accumulators_of(const subject& all, site update);

}  // namespace tally::advisor
