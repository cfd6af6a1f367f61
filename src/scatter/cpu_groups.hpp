// Scatters on the CPU's threads, with no atomics.
#pragma once

#include <algorithm>

#include "core/chunks.hpp"
#include "scatter/groups.hpp"

namespace tally::detail {

// Throws for the first bad target.
void require_good_targets(cpu on, const target_list& list);

// As group_on_cpu for good targets, but it leaves empty each group that is not `wanted`.
void group_some_on_cpu(cpu on, const target_list& list, const bool* wanted, void* offsets,
                       void* order);

// For fresh memory that is used once and at random, where page faults and TLB misses would
// dominate.
void prefer_huge_pages(void* memory, std::size_t bytes);

// Cuts the terms into parts, and gives each part a cell for every target. A part has at least
// `least_terms`, which bounds the memory whatever the thread count.
template <class Cell>
class part_table {
 public:
  part_table(cpu on, const target_list& list, index_t least_terms, const Cell& start)
      : on_(on),
        list_(list),
        parts_(std::clamp<index_t>(list.targets.size / std::max(array_grain, least_terms), 1,
                                   thread_count(on))),
        cells_(on, parts_ * row_length()) {
    prefer_huge_pages(cells_.data(), static_cast<std::size_t>(cells_.size()) * sizeof(Cell));
    for_each_chunk(on, cells_.size(), array_grain, [&](range cells) {
      std::fill_n(cells_.data() + cells.first, cells.size(), start);
    });
  }

  [[nodiscard]] index_t parts() const { return parts_; }
  Cell& at(index_t part, index_t target) { return cells_.data()[(part * row_length()) + target]; }

  // Calls `visit(cell, i)` for each term, in order within a part.
  template <class Visit>
  void for_each_term(const Visit& visit) {
    const index_t each = (list_.targets.size / parts_) + 1;
    for_each_chunk(on_, parts_, 1, [&](range parts) {
      const index_array targets = list_.targets;
      const Visit local = visit;
      for (index_t part = parts.first; part < parts.last; ++part) {
        Cell* const cells = &at(part, 0);
        const index_t last = std::min(targets.size, (part + 1) * each);
        for (index_t i = part * each; i < last; ++i) {
          __builtin_prefetch(cells + targets[std::min(i + look_ahead, last - 1)], 1);
          local(cells[targets[i]], i);
        }
      }
    });
  }

  template <class Visit>
  void for_each_target(const Visit& visit) const {
    for_each_index(on_, list_.out_size, (array_grain / parts_) + 1, visit);
  }

 private:
  // About as many cache misses as a core can wait for at once.
  static constexpr index_t look_ahead = 24;

  // The padding keeps two parts' cells out of one cache line.
  [[nodiscard]] index_t row_length() const { return list_.out_size + 16; }

  cpu on_;
  target_list list_;
  index_t parts_;
  buffer<Cell> cells_;
};

}  // namespace tally::detail
