// Gives one loop its verdict, and each of its variables a pattern.
#pragma once

#include "analysis/explanation.hpp"
#include "analysis/rules/liveness.hpp"

namespace tally::advisor {

// What the loops of one function share.
struct function_rules {
  const trace& t;
  const sharing& shared;
  aliasing& pointers;
  dependence_tester dependences;
  liveness later;
  namer names;
};

// All but its place among the other loops, and where its variables are mentioned.
loop_advice judge(function_rules& rules, id loop);

}  // namespace tally::advisor
