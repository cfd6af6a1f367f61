// Gives each loop of a program its verdict, and each of its variables a pattern.
#pragma once

#include "model/advice.hpp"
#include "model/program.hpp"

namespace tally::advisor {

// The parts of the advice that only some runs need.
struct extras {
  bool mentions = false;   // for a report that colours the source
  bool functions = false;  // for a profile
  bool cares = false;      // for a rewriter
};

// It takes the program's files, and gives its reductions one form.
advice analyze(program& code, extras wanted);

}  // namespace tally::advisor
