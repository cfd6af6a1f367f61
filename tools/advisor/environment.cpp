#include "environment.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

namespace tally::advisor {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any
  return value == nullptr ? "" : value;
}

terminal_style style_of(int descriptor) {
  if (isatty(descriptor) == 0) return {0, false};
  winsize size{};
  const bool has_size = ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return {has_size ? size.ws_col : 80,
          environment("NO_COLOR").empty() && environment("TERM") != "dumb"};
}

}  // namespace tally::advisor
