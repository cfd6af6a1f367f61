// What `tally verify` prints.
#pragma once

#include "verify/verify.hpp"

namespace tally::cli {

void print_verification(const verify::result& checked, const verify::options& settings);
void print_verification_as_json(const verify::result& checked, const verify::options& settings);

}  // namespace tally::cli
