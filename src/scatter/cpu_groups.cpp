// The counting sort on the CPU.
#include "scatter/cpu_groups.hpp"

#include <sys/mman.h>

#include <memory>
#include <numeric>
#include <utility>

namespace tally::detail {
namespace {

template <class Position, class IsWanted>
void counting_sort(cpu on, const target_list& list, const IsWanted& is_wanted, Position* offsets,
                   Position* order) {
  part_table<Position> counts(on, list, list.out_size / 2, 0);
  counts.for_each_term([](Position& count, index_t /*i*/) { ++count; });
  offsets[0] = 0;
  counts.for_each_target([&](index_t target) {
    Position total = 0;
    for (index_t part = 0; part < counts.parts(); ++part) total += counts.at(part, target);
    offsets[target + 1] = is_wanted(target) ? total : 0;
  });
  std::inclusive_scan(offsets, offsets + list.out_size + 1, offsets);
  counts.for_each_target([&](index_t target) {
    Position next = offsets[target];
    for (index_t part = 0; part < counts.parts(); ++part) {
      next += std::exchange(counts.at(part, target), next);
    }
  });
  counts.for_each_term([=, targets = list.targets](Position& next, index_t i) {
    if (is_wanted(targets[i])) order[next++] = static_cast<Position>(i);
  });
}

template <class IsWanted>
void group_wanted(cpu on, const target_list& list, const IsWanted& is_wanted, void* offsets,
                  void* order) {
  list.with_position_type([&]<class Position>(Position) {
    counting_sort(on, list, is_wanted, static_cast<Position*>(offsets),
                  static_cast<Position*>(order));
  });
}

}  // namespace

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, memory, bytes) == nullptr) return;
  // It is only advice, which a system without them refuses.
  static_cast<void>(madvise(memory, bytes - (bytes % huge_page), MADV_HUGEPAGE));
}

void require_good_targets(cpu on, const target_list& list) {
  const auto bad = first_index(on, list.targets.size, array_grain,
                               [list](index_t i) { return !list.is_good(list.targets[i]); });
  if (bad) throw_fault(list.fault_at(*bad));
}

void group_on_cpu(cpu on, const target_list& list, void* offsets, void* order) {
  require_good_targets(on, list);
  group_wanted(on, list, [](index_t /*target*/) { return true; }, offsets, order);
}

void group_some_on_cpu(cpu on, const target_list& list, const bool* wanted, void* offsets,
                       void* order) {
  group_wanted(on, list, [wanted](index_t target) { return wanted[target]; }, offsets, order);
}

}  // namespace tally::detail
