// Cuts a range into GPU launches.
#pragma once

#include <tally/core.hpp>

namespace tally::detail {

// The indices of one launch. They share their upper 32 bits, so a kernel counts in 32 bits, and
// whatever a lambda computes from the upper half leaves its loop.
struct slice {
  // 2^30 digits of 32 bits fit in a limb, and 2^30 elements stream from any GPU's memory in well
  // under a display watchdog's two seconds.
  static constexpr index_t max_size = index_t{1} << 30;

  std::uint32_t high = 0;
  std::uint32_t low = 0;
  std::uint32_t size = 0;

  [[nodiscard]] TALLY_DETAIL_INLINE index_t index(std::uint32_t offset) const {
    return static_cast<index_t>((std::uint64_t{high} << 32) | (low + offset));
  }
};

class TALLY_API slicer {
 public:
  // The first slice has at most `first_size` indices, and so do the others until `took` is called.
  explicit slicer(range indices, index_t first_size = slice::max_size)
      : rest_(indices), size_(first_size) {}

  [[nodiscard]] bool done() const { return rest_.first == rest_.last; }
  slice next();
  // Sizes the next slice from the time that the last one took.
  void took(double seconds);

 private:
  range rest_;
  index_t size_;
  index_t last_size_ = 0;
};

}  // namespace tally::detail
