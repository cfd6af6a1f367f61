// What a caller needs to know of a function.
#pragma once

#include "analysis/trace.hpp"
#include "analysis/tracing/changes.hpp"

namespace tally::advisor {

// Its ids are those of the function's own trace.
struct summary {
  std::vector<access> accesses;  // to all but its own memory
  std::vector<cover> covers;     // at every return, with a value where no other write may follow
  value result;
  changes changed;
  std::vector<std::size_t> escaping;  // the parameters whose pointers it may keep or pass on
  bool changes_a_copy = false;        // of an aggregate that was passed by value
};

// From a finished trace, and the lists of covers at its returns. Where the function calls itself
// and writes nothing, this also removes those calls from the trace.
summary summarize(trace& t, std::span<const id> covers_at_return, const value& result,
                  changes changed);

}  // namespace tally::advisor
