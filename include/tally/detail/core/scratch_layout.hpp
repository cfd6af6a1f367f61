// Lays several arrays out in one scratch allocation.
#pragma once

#include <tally/detail/core/bits.hpp>

namespace tally::detail {

class scratch_layout {
 public:
  template <class T>
  struct part {
    std::size_t offset;
    T* in(void* memory) const { return reinterpret_cast<T*>(static_cast<char*>(memory) + offset); }
  };

  template <class T>
  part<T> add(index_t count) {
    constexpr std::size_t alignment = 128;  // a cache line
    const std::size_t offset = (bytes_ + alignment - 1) / alignment * alignment;
    bytes_ = offset + static_cast<std::size_t>(count) * sizeof(T);
    return {offset};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_ = 0;
};

}  // namespace tally::detail
