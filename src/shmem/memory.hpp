// The symmetric memory of every PE of this machine, mapped into this one.
#pragma once

#include "shmem/program_data.hpp"
#include "team/group.hpp"

namespace tally::detail::shmem {

// Where an object is, in the same terms on every PE: its offset in the heap followed by the
// variables. Addresses themselves differ, since the system places each process at random.
using location = std::uint64_t;

class symmetric_memory {
 public:
  static constexpr location nowhere = ~location{0};
  // Marks a constant of the program. They are alike on all PEs, so each reads its own.
  static constexpr location constant = location{1} << 62;
  // Marks an offset in the symmetric memory of a GPU.
  static constexpr location on_gpu = location{1} << 61;

  // It is collective, and there is one for the life of the process.
  explicit symmetric_memory(group& everyone);

  // Makes the program's variables symmetric. No PE may use another's before a barrier.
  void share_variables(const job& pes);
  [[nodiscard]] bool shares_variables() const { return !variables_.empty(); }

  // In the heap or among the variables, or else nowhere.
  [[nodiscard]] location find(const void* address, std::size_t bytes) const {
    if (heap_.holds(address, bytes)) return heap_.distance_to(address);
    for (const segment& part : variables_) {
      if (part.holds(address, bytes)) return heap_.size + part.offset + part.distance_to(address);
    }
    return nowhere;
  }

  // It may also be a constant.
  [[nodiscard]] location find_readable(const void* address, std::size_t bytes) const;

  // Null for a PE of another machine.
  [[nodiscard]] std::byte* start_of(int pe) const { return starts_[static_cast<std::size_t>(pe)]; }
  [[nodiscard]] const std::vector<std::byte*>& starts() const { return starts_; }
  [[nodiscard]] std::byte* address_of(location at, int pe) const;

  [[nodiscard]] const segment& heap() const { return heap_; }
  // Every PE's heap starts at a multiple of this.
  [[nodiscard]] std::size_t heap_alignment() const { return heap_alignment_; }

  // Gives the whole pages among these bytes of the heap back to the system. They then read as zero.
  // It returns which bytes those were.
  [[nodiscard]] std::span<std::byte> release(std::span<std::byte> bytes) const;

 private:
  segment heap_;
  program_data data_;
  std::span<const segment> variables_;  // those that are shared
  std::vector<std::byte*> starts_;
  std::size_t heap_alignment_;
  shared_mapping mapping_;
};

}  // namespace tally::detail::shmem
