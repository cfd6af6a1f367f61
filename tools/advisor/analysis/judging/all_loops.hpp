// Judges every loop of a program, on several threads.
#pragma once

#include "analysis/analyze.hpp"
#include "analysis/tracing/traces.hpp"

namespace tally::advisor {

struct loop_of_function {
  id function = none;
  id loop = none;
};

// By function, and then in the order of its trace.
table<loop_of_function> loops_in(const traces& all);

// One for each, and a parent is an index here. The number of threads changes nothing in it.
table<loop_advice> judge_all(const traces& all, const table<loop_of_function>& loops,
                             extras wanted);

}  // namespace tally::advisor
