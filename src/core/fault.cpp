#include <fmt/format.h>

#include <tally/core.hpp>
#include <tally/detail/core/fault.hpp>

namespace tally::detail {
namespace {

std::string describe(const fault& what) {
  switch (what.kind) {
    case fault_kind::target:
      return fmt::format(
          "the target at position {} is {}, outside an output of {} elements: targets count from 0",
          what.position, what.value, what.limit);
    case fault_kind::offset:
      return fmt::format(
          "the offset at position {} is {}, outside the {} values: offsets run from 0 to that "
          "count",
          what.position, what.value, what.limit);
    case fault_kind::falling_offset:
      return fmt::format(
          "the offset at position {} is {}, below the {} before it: offsets must not fall",
          what.position, what.value, what.limit);
    case fault_kind::bin:
      return fmt::format("a term was added to bin {} of {}, and left out: bins count from 0",
                         what.position, what.limit);
    default:
      return "an integer sum does not fit in 64 bits: sum the terms as double, or in parts";
  }
}

}  // namespace

void throw_fault(const fault& what) {
  throw exception(what.kind == fault_kind::overflow ? failure::overflow : failure::invalid_argument,
                  describe(what));
}

}  // namespace tally::detail
