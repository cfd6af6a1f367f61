// Names a formula, whatever its spelling. Checkpoints hold this text, so it must never change.
#include <fmt/core.h>

#include <bit>
#include <cstdint>

#include "formula/tree.hpp"

namespace tally::cli {

// 4/(1+x) is "t0=add(#3ff0000000000000,x0);t1=divide(#4010000000000000,t0);t1". A constant is
// written as its bits, which no library can print in another way.
std::string write_canonical(const tree& parsed) {
  std::string text;
  std::vector<std::string> names;
  const auto list = [&](std::span<const node_id> ids) {
    std::string joined;
    for (const node_id id : ids) joined.append(joined.empty() ? "" : ",").append(names[id]);
    return joined;
  };
  int steps = 0;
  for (const node& n : parsed.nodes) {
    if (n.is_constant()) {
      names.push_back(fmt::format("#{:016x}", std::bit_cast<std::uint64_t>(n.value)));
    } else if (n.is_leaf()) {
      names.push_back(fmt::format("x{}", n.dimension));
    } else {
      names.push_back(fmt::format("t{}", steps++));
      text += fmt::format("{}={}({});", names.back(), traits(n.op).name, list(n.operands()));
    }
  }
  return text + list(parsed.results);
}

}  // namespace tally::cli
