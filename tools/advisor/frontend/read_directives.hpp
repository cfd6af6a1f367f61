// Finds the pragmas, includes and words of files. It reads their text, so it also sees what #if
// leaves out.
#pragma once

#include "model/syntax.hpp"

namespace tally::advisor {

void read_directives(const table<source_file>& files, syntax& written);

}  // namespace tally::advisor
