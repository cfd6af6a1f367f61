// Which bytes of the symmetric heap are in use. PEs that make the same calls get the same offsets.
// The records are private, so no stray put can damage them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>

namespace tally::detail::shmem {

class heap_blocks {
 public:
  // No two blocks share a cache line.
  static constexpr std::size_t granule = 64;

  explicit heap_blocks(std::size_t capacity);

  // From the smallest gap that serves. `alignment` is a power of two.
  std::optional<std::size_t> allocate(std::size_t size, std::size_t alignment);
  // Returns false, and changes nothing, if the block cannot have that size where it is.
  bool resize(std::size_t offset, std::size_t size);
  void free(std::size_t offset);

  // Nothing, unless a block starts there.
  [[nodiscard]] std::optional<std::size_t> size_of(std::size_t offset) const;
  [[nodiscard]] std::size_t largest_gap() const;

 private:
  void add_gap(std::size_t offset, std::size_t size);
  // Returns its size, or 0 if none starts there.
  std::size_t take_gap(std::size_t offset);

  std::size_t capacity_;
  std::map<std::size_t, std::size_t> blocks_;  // sizes by offset
  std::map<std::size_t, std::size_t> gaps_;
  std::set<std::pair<std::size_t, std::size_t>> gaps_by_size_;
};

}  // namespace tally::detail::shmem
