// Works out, once a loop's body is traced, what varies in it and how often it runs.
#pragma once

#include "analysis/tracing/arithmetic.hpp"

namespace tally::advisor {

// An integer variable that a loop assigns, or the index of a pointer that it steps.
struct carried_number {
  id root = none;
  id symbol = none;   // its value at the top
  id initial = none;  // a number
  id final = none;    // at the end of an iteration: a number, or none
  id step = none;     // a number, if it is the same in every iteration
};

// Fills in the steps, the notes of the loop's symbols, and its counter, bounds and count.
// `goes_on` is its test, and `tests_last` whether that comes after the body.
void count_loop(trace& t, id loop, std::span<carried_number> carried, const test& goes_on,
                bool tests_last);

}  // namespace tally::advisor
