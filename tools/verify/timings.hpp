// Guesses which numbers tell how fast a program ran, from the words around them.
#pragma once

#include "verify/pieces.hpp"

namespace tally::verify {

// How surely its words make a number a timing.
enum class certainty : std::uint8_t {
  none,
  weak,   // "sorting time 1 s", which is worded as "cooling time 1 s" is
  usual,  // "time = 1 s"
  sure    // "wall time 1 s"
};

// Marks those of the line's numbers as timings, and stretches each over its unit, which may change
// with the speed. In doubt a number stays a result: a false alarm is seen, and a lost result is
// not. Guesses no surer than `dropped` are not made.
//
// Returns the surest guess that its value refutes, by being no finite number, or a longer time than
// the `longest` seconds that the run could have measured. No value refutes a sure one.
certainty mark_timings(std::string_view line, std::vector<piece>& numbers, double longest,
                       certainty dropped = certainty::none);

}  // namespace tally::verify
