// The order of loops in a report, and what each could gain.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "model/advice.hpp"

namespace tally::advisor {

// The slowest first. Ties stay in source order, which puts a loop before those inside it.
inline std::vector<id> ranked_loops(const advice& found) {
  std::vector<id> order(found.loops.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](id loop) {
    return std::pair(-found.loops[loop].time_share.value_or(0), loop);
  });
  return order;
}

// 1 for an outermost loop.
inline int depth_of(const advice& found, const loop_advice& loop) {
  int depth = 1;
  for (id outer = loop.parent; outer != none; outer = found.loops[outer].parent) ++depth;
  return depth;
}

// A profile cannot tell a rest of less than a hundredth from none, so no gain is put higher.
inline constexpr double greatest_speedup = 100;

// Amdahl's law: how many times faster the run would be if the loop took no time.
inline double max_speedup(double time_share) {
  return time_share >= 1 - 1 / greatest_speedup ? greatest_speedup : 1 / (1 - time_share);
}

inline std::string share_text(double time_share) {
  if (time_share > 0 && time_share < 0.0005) return "<0.1%";
  return fmt::format("{:.1f}%", 100 * time_share);
}

inline std::string gain_text(double time_share) {
  const double gain = max_speedup(time_share);
  if (gain >= greatest_speedup) return fmt::format(">{:.0f}x", gain);
  return gain < 10 ? fmt::format("{:.2f}x", gain) : fmt::format("{:.0f}x", gain);
}

}  // namespace tally::advisor
