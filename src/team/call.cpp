#include "team/call.hpp"

#include <fmt/core.h>

namespace tally::detail {

std::string call::text() const {
  std::string list;
  for (const argument& each : arguments) {
    if (each.label == nullptr) continue;
    list += fmt::format("{}{} = {}", list.empty() ? "" : ", ", each.label,
                        each.is_signed ? std::to_string(each.value)
                                       : std::to_string(static_cast<std::uint64_t>(each.value)));
  }
  return fmt::format("{}{}{}", name.text, list.empty() ? "" : "(" + list + ")",
                     remark != nullptr ? (*remark)() : "");
}

}  // namespace tally::detail
