// The file that --html names.
#pragma once

#include <string>

#include "model/source.hpp"

namespace tally::advisor {

// Throws usage_error if `name` cannot be written, is one of the inputs, or holds anything but an
// HTML page. It leaves the file as it was.
void check_page_file(const std::string& name, const table<source_file>& inputs);

// A failure leaves the old page whole.
void write_page_file(const std::string& name, const std::string& html);

}  // namespace tally::advisor
