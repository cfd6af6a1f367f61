// What a command hands back when it has run to its end.
#pragma once

#include <string>

namespace tally::advisor {

struct outcome {
  std::string text;  // for standard output
  int status = 0;
};

}  // namespace tally::advisor
