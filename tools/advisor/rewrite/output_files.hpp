// The file or the folder that -o names.
#pragma once

#include "rewrite/rewrite.hpp"

namespace tally::advisor {

struct destination {
  std::string name;
  bool overwrites = false;
};

// A folder gets the whole program, so that it builds there. The first `given_count` files are the
// user's own choice. If it throws usage_error, it has written nothing. Returns what to print.
std::string write_outputs(const destination& output, const table<source_file>& files,
                          id given_count, const std::vector<changed_file>& changed);

}  // namespace tally::advisor
