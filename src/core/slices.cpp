#include <algorithm>
#include <tally/detail/core/slices.hpp>

namespace tally::detail {

slice slicer::next() {
  const auto first = static_cast<std::uint64_t>(rest_.first);
  const auto low = static_cast<std::uint32_t>(first);
  const index_t until_upper_half_changes = (index_t{1} << 32) - low;
  last_size_ = std::min({rest_.size(), size_, until_upper_half_changes});
  rest_.first += last_size_;
  return {static_cast<std::uint32_t>(first >> 32), low, static_cast<std::uint32_t>(last_size_)};
}

void slicer::took(double seconds) {
  // A fortieth of a display watchdog's limit, in case later terms cost more than earlier ones, and
  // thousands of times the gap between two launches.
  constexpr double target_seconds = 0.05;
  constexpr double most_growth = 32;
  // Under this a launch leaves much of the GPU idle, and takes no less time for it.
  constexpr double least_size = 1 << 16;
  // A slice that was cut short at a boundary mostly measures the launch itself.
  if (last_size_ < size_ && seconds < target_seconds) return;
  const double growth = std::min(target_seconds / seconds, most_growth);
  size_ = static_cast<index_t>(std::clamp(static_cast<double>(last_size_) * growth, least_size,
                                          static_cast<double>(slice::max_size)));
}

}  // namespace tally::detail
