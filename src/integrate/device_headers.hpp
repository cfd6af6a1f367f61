// The text of the headers that NVRTC compiles. cmake/embed_headers.cmake writes the definition.
#pragma once

#include <span>

namespace tally::detail {

struct device_header {
  const char* name;
  const char* text;
};

std::span<const device_header> device_headers();

}  // namespace tally::detail
