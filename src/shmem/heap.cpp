#include "shmem/heap.hpp"

#include "team/system.hpp"

namespace tally::detail::shmem {

heap_blocks::heap_blocks(std::size_t capacity) : capacity_(capacity) { add_gap(0, capacity); }

std::size_t heap_blocks::take_gap(std::size_t offset) {
  const auto gap = gaps_.extract(offset);
  if (gap.empty()) return 0;
  gaps_by_size_.erase({gap.mapped(), offset});
  return gap.mapped();
}

void heap_blocks::add_gap(std::size_t offset, std::size_t size) {
  if (size == 0) return;
  size += take_gap(offset + size);
  if (const auto after = gaps_.lower_bound(offset); after != gaps_.begin()) {
    const auto [before, its_size] = *std::prev(after);
    if (before + its_size == offset) {
      size += take_gap(before);
      offset = before;
    }
  }
  gaps_.emplace(offset, size);
  gaps_by_size_.emplace(size, offset);
}

std::optional<std::size_t> heap_blocks::allocate(std::size_t size, std::size_t alignment) {
  if (size > capacity_) return std::nullopt;
  size = round_up(size, granule);
  for (auto gap = gaps_by_size_.lower_bound({size, 0}); gap != gaps_by_size_.end(); ++gap) {
    const auto [room, start] = *gap;
    const std::size_t offset = round_up(start, alignment);
    if (offset - start > room - size) continue;
    take_gap(start);
    add_gap(start, offset - start);
    add_gap(offset + size, start + room - offset - size);
    blocks_.emplace(offset, size);
    return offset;
  }
  return std::nullopt;
}

bool heap_blocks::resize(std::size_t offset, std::size_t size) {
  if (size > capacity_) return false;
  std::size_t& current = blocks_.at(offset);
  const std::size_t room = current + take_gap(offset + current);
  const bool fits = size <= room;
  if (fits) current = round_up(size, granule);
  add_gap(offset + current, room - current);
  return fits;
}

void heap_blocks::free(std::size_t offset) { add_gap(offset, blocks_.extract(offset).mapped()); }

std::optional<std::size_t> heap_blocks::size_of(std::size_t offset) const {
  const auto block = blocks_.find(offset);
  if (block == blocks_.end()) return std::nullopt;
  return block->second;
}

std::size_t heap_blocks::largest_gap() const {
  return gaps_by_size_.empty() ? 0 : gaps_by_size_.rbegin()->first;
}

}  // namespace tally::detail::shmem
