// Every PE of a test makes all the data and the true answer, and hands tally only its own part.
#pragma once

#include <algorithm>
#include <random>

#include "support/back_ends.hpp"

namespace tally::test {

inline bool is_last() { return world().rank() == world().size() - 1; }

// This PE's part of `count` terms. The seed chooses the cuts, and leaves some parts empty.
inline range part_of(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<index_t> cuts{0, static_cast<index_t>(count)};
  for (int pe = 1; pe < world().size(); ++pe) {
    const bool again = random() % 4 == 0;
    cuts.push_back(again ? cuts[random() % cuts.size()]
                         : static_cast<index_t>(random() % (count + 1)));
  }
  std::ranges::sort(cuts);
  const auto rank = static_cast<std::size_t>(world().rank());
  return {cuts[rank], cuts[rank + 1]};
}

template <class T>
buffer<T> part_on(any on, const std::vector<T>& all, range part) {
  return buffer<T>(on, span<const T>(all.data() + part.first, part.size()));
}

// Matches a call in which only the last PE fails: the others' message names it.
inline auto fails_from_last(failure cause, const std::string& text) {
  const std::string source = is_last() ? "" : "on PE " + std::to_string(world().size() - 1) + ": ";
  return testing::Throws<exception>(testing::AllOf(
      testing::Property(&exception::cause, cause),
      testing::Property(&exception::what,
                        testing::AllOf(testing::StartsWith(source), testing::HasSubstr(text)))));
}

}  // namespace tally::test
