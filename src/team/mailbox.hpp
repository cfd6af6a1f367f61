// Messages from one PE to another on its machine, through shared memory.
#pragma once

#include <algorithm>
#include <atomic>
#include <tally/team.hpp>

namespace tally::detail {

// A ring with one writer and one reader. All zeros is empty. A cell's number shares a cache line
// with its first bytes, so a short message costs one transfer between cores.
class mailbox {
 public:
  // Writes as much of a message as there is room for, and returns the rest. It is not empty.
  byte_view push(byte_view rest) {
    while (!rest.empty() && has_room()) {
      cell& next = cells_[sent_ % cell_count];
      const std::size_t size = std::min(rest.size(), sizeof(next.data));
      std::memcpy(next.data, rest.data(), size);
      rest = rest.subspan(size);
      next.size = static_cast<std::uint16_t>(size);
      next.is_last = rest.empty();
      next.number.store(++sent_, std::memory_order_release);
    }
    return rest;
  }

  // Appends what has come of a message, and returns whether that was its end.
  bool pull(byte_string& message) {
    for (std::uint32_t taken = taken_.load(std::memory_order_relaxed);;) {
      const cell& next = cells_[taken % cell_count];
      if (next.number.load(std::memory_order_acquire) != ++taken) return false;
      message.insert(message.end(), next.data, next.data + next.size);
      const bool is_last = next.is_last;
      taken_.store(taken, std::memory_order_release);
      if (is_last) return true;
    }
  }

  // For the reader.
  [[nodiscard]] bool has_mail() const {
    const std::uint32_t taken = taken_.load(std::memory_order_relaxed);
    return cells_[taken % cell_count].number.load(std::memory_order_acquire) == taken + 1;
  }

 private:
  static constexpr std::uint32_t cell_count = 16;
  static constexpr std::size_t apart = 128;  // cores fetch cache lines in pairs

  struct alignas(apart) cell {
    std::atomic<std::uint32_t> number;
    std::uint16_t size;
    bool is_last;
    alignas(8) std::byte data[1272];  // a double's long sum fits
  };

  bool has_room() {
    if (sent_ - seen_taken_ == cell_count) seen_taken_ = taken_.load(std::memory_order_acquire);
    return sent_ - seen_taken_ < cell_count;
  }

  alignas(apart) std::uint32_t sent_;
  std::uint32_t seen_taken_;
  alignas(apart) std::atomic<std::uint32_t> taken_;
  cell cells_[cell_count];
};

}  // namespace tally::detail
