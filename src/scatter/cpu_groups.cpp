// The counting sort on the CPU.
//
// The terms are cut into parts, each with a count of its own for every target, so no thread waits
// on another. There are only as many parts as keep those counts within the size of the input.
#include <algorithm>

#include "core/chunks.hpp"
#include "reduce/element_types.hpp"
#include "scatter/groups.hpp"

namespace tally::detail {
namespace {

template <class Position>
class counting_sort {
 public:
  counting_sort(cpu on, const target_list& list)
      : on_(on), list_(list), parts_(parts_for(on, list)), counts_(on, parts_ * row_length()) {}

  // Fills `offsets`, and sets `sorted[k]` to `payload(i)` for the term i that lands at k.
  template <class Item, class Payload>
  void run(Position* offsets, Item* sorted, const Payload& payload) {
    for_each_term([](Position& count, index_t /*i*/) { ++count; });
    for_each_target([&](index_t target) {
      Position total = 0;
      for (index_t part = 0; part < parts_; ++part) total += row(part)[target];
      offsets[target + 1] = total;
    });
    offsets[0] = 0;
    for (index_t target = 0; target < list_.out_size; ++target) offsets[target + 1] += offsets[target];
    for_each_target([&](index_t target) {
      Position next = offsets[target];
      for (index_t part = 0; part < parts_; ++part) next += std::exchange(row(part)[target], next);
    });
    for_each_term([=](Position& next, index_t i) { sorted[next++] = payload(i); });
  }

 private:
  static index_t parts_for(cpu on, const target_list& list) {
    const index_t terms_for_part = std::max(array_grain, list.out_size / 2);
    return std::clamp<index_t>(list.targets.size / terms_for_part, 1, thread_count(on));
  }

  // The padding keeps two parts' counts out of one cache line.
  [[nodiscard]] index_t row_length() const { return list_.out_size + 16; }
  Position* row(index_t part) { return counts_.data() + (part * row_length()); }

  template <class Visit>
  void for_each_term(const Visit& visit) {
    const index_t each = (list_.targets.size / parts_) + 1;
    for_each_chunk(on_, parts_, 1, [&](range parts) {
      const index_array targets = list_.targets;
      for (index_t part = parts.first; part < parts.last; ++part) {
        Position* const counts = row(part);
        const index_t last = std::min(targets.size, (part + 1) * each);
        for (index_t i = part * each; i < last; ++i) visit(counts[targets[i]], i);
      }
    });
  }

  template <class Visit>
  void for_each_target(const Visit& visit) {
    for_each_chunk(on_, list_.out_size, array_grain, [&](range targets) {
      for (index_t target = targets.first; target < targets.last; ++target) visit(target);
    });
  }

  cpu on_;
  target_list list_;
  index_t parts_;
  buffer<Position> counts_;
};

void require_good_targets(cpu on, const target_list& list) {
  const auto bad = first_index(on, list.targets.size, array_grain,
                               [list](index_t i) { return !list.is_good(list.targets[i]); });
  if (bad) throw_fault(list.fault_at(*bad));
}

}  // namespace

void group_on_cpu(cpu on, const target_list& list, void* offsets, void* order) {
  require_good_targets(on, list);
  list.with_position_type([&]<class Position>(Position) {
    counting_sort<Position>(on, list).run(static_cast<Position*>(offsets),
                                          static_cast<Position*>(order),
                                          [](index_t i) { return static_cast<Position>(i); });
  });
}

// Used once, it is quicker to move the terms themselves than to gather them afterwards.
template <class T>
void scatter_on_cpu(cpu on, const T* values, const target_list& list, sum_t<T>* out) {
  require_good_targets(on, list);
  buffer<sum_t<T>> sorted(on, list.targets.size);
  const allocation offsets(on, list.out_size + 1, list.position_size(), 1, nullptr);
  list.with_position_type([&]<class Position>(Position) {
    counting_sort<Position>(on, list).run(static_cast<Position*>(offsets.data()), sorted.data(),
                                          [values](index_t i) -> sum_t<T> { return values[i]; });
  });
  const auto fetch = [&](range terms, sum_t<T>* /*block*/) { return sorted.data() + terms.first; };
  if (!cpu_segments<sum_t<T>>::sum(on, list.groups_in(offsets.data(), nullptr).segments,
                                   {fetch, array_grain}, {out, true})) {
    fail_integer_overflow();
  }
}

#define TALLY_INSTANTIATE(T) \
  template void scatter_on_cpu(cpu, const T*, const target_list&, sum_t<T>*);
TALLY_FOR_EACH_ELEMENT(TALLY_INSTANTIATE)

}  // namespace tally::detail
