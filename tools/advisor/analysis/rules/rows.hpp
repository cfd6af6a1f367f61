// Subscripts that run from one row of an array of arrays into the next.
#pragma once

#include "analysis/trace.hpp"

namespace tally::advisor {

// Whether the code itself takes a subscript outside its row, and not merely some unseen input.
bool strays(const trace& t, const location& step, id guard);
// Whether any subscript does that in a call.
bool strays(const trace& t, const call_site& call);

}  // namespace tally::advisor
