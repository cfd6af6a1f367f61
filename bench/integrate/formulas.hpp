#pragma once

#include <tally/core.hpp>

namespace tally::bench {

// Enters each Genz case as a formula, against the same integrand compiled, by plain Monte Carlo.
void enter_formula_contests(any on, double samples, int rounds);

}  // namespace tally::bench
