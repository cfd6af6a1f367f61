// Gives one loop its verdict, and each of its variables a pattern.
#pragma once

#include "analysis/judging/loop_case.hpp"

namespace tally::advisor {

// All but its place among the other loops, and where its variables are mentioned.
loop_advice judge(function_rules& rules, id loop, bool lists_cares);

}  // namespace tally::advisor
