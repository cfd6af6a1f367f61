// What the user's shell and terminal have set.
#pragma once

#include <string_view>

#include "report/report.hpp"

namespace tally::advisor {

// Empty if it is not set.
std::string_view environment(const char* name);

// Of the terminal behind a descriptor, if there is one.
terminal_style style_of(int descriptor);

}  // namespace tally::advisor
