// Guesses which numbers tell how fast a program ran, from the words around them.
#pragma once

#include "verify/pieces.hpp"

namespace tally::verify {

// Marks those of the line's numbers as timings, and stretches each over its unit, which may change
// with the speed. In doubt a number stays a result: a false alarm is seen, and a lost result is
// not.
void mark_timings(std::string_view line, std::vector<piece>& numbers);

}  // namespace tally::verify
