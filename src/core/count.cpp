#include <fmt/core.h>

#include <tally/core.hpp>

namespace tally::detail {

index_t whole_count::checked(long double count) {
  if (count >= 0 && count < 0x1p63L) {
    const auto whole = static_cast<index_t>(count);
    if (static_cast<long double>(whole) == count) return whole;
  }
  throw exception(failure::invalid_argument,
                  fmt::format("the count {:.20g} is not a whole number from 0 to 2^63 - 1", count));
}

}  // namespace tally::detail
