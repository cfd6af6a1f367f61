#include "c_interface/failure.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace tally::detail::c_interface {

void fail(const char* call, const char* message) {
  static std::mutex first;
  const std::scoped_lock only(first);
  // Formatting with fmt could need the memory that has run out.
  // NOLINTNEXTLINE(modernize-use-std-print)
  std::fprintf(stderr, "%s: %s\n", call, message);
  std::fflush(stderr);
  std::abort();
}

void require_count(const char* call, index_t count) {
  if (count >= 0) return;
  or_fail(call, [&] {
    fail(call, fmt::format("the count {} is negative: pass 0 or more", count).c_str());
  });
}

void require_array(const char* call, const void* array, index_t count) {
  require_count(call, count);
  if (array == nullptr && count > 0) or_fail(call, [&] { throw_null_array(count); });
}

}  // namespace tally::detail::c_interface
