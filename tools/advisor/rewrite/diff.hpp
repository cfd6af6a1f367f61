// The unified diff of changes whose places are known.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tally::advisor {

// Whole lines of the old text, and what takes their place.
struct changed_lines {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;
};

// For `patch -p1` and `git apply`. The changes are in order.
std::string unified_diff(const std::string& name, std::string_view old_text,
                         const std::vector<changed_lines>& changes);

}  // namespace tally::advisor
