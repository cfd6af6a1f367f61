// scatter_add on the CPU.
//
// The terms are cut into parts, each with a short sum of its own for every target. Merged, those
// settle nearly every target. The terms of the rest are then sorted, and summed as a plan's are.
#include <atomic>
#include <cmath>
#include <tally/detail/exact/short_sum.hpp>

#include "core/chunks.hpp"
#include "reduce/element_types.hpp"
#include "scatter/cpu_groups.hpp"

namespace tally::detail {
namespace {

template <class Sum>
struct target_sum {
  short_sum<Sum> held;
  doubt spilled{0, -0.0};  // the bound's sign marks a sum with no terms, and keeps it to 32 bytes

  [[nodiscard]] bool has_terms() const { return !std::signbit(spilled.bound); }

  template <class Term>
  void add(const Term& term) {
    held.add(term, spilled);
    spilled.bound = std::fabs(spilled.bound);
  }
};

// Writes the targets that it can, and marks the others. Returns whether there are any.
template <class T>
bool settle_targets(cpu on, const T* values, const target_list& list, sum_t<T>* out,
                    span<bool> unsettled) {
  using sum_type = target_sum<sum_t<T>>;
  // Starting and merging a sum costs about what two terms do.
  part_table<sum_type> sums(on, list, 2 * list.out_size, {});
  sums.for_each_term([values](sum_type& sum, index_t i) { sum.add(values[i]); });

  std::atomic<bool> any_unsettled = false;
  std::atomic<bool> fits = true;
  sums.for_each_target([&](index_t target) {
    sum_type total;
    for (index_t part = 0; part < sums.parts(); ++part) {
      const sum_type& of_part = sums.at(part, target);
      if (!of_part.has_terms()) continue;
      total.add(of_part.held);
      total.spilled.merge(of_part.spilled);
    }
    if (!total.has_terms()) return;
    total.add(out[target]);
    const auto [result, settled] = total.held.settle(total.spilled);
    if (!settled || (list.targets.size > doubt::most_parts && total.spilled.bound != 0)) {
      unsettled[target] = true;
      if (!any_unsettled) any_unsettled = true;
    } else if (!store_if_it_fits(result, out[target])) {
      fits = false;
    }
  });
  if (!fits) fail_integer_overflow();
  return any_unsettled;
}

}  // namespace

template <class T>
void scatter_on_cpu(cpu on, const T* values, const target_list& list, sum_t<T>* out) {
  require_good_targets(on, list);
  // Untouched pages cost nothing, and running short of memory later would leave `out` half done.
  // The sort's own table then reuses what the short sums had.
  buffer<bool> unsettled(on, list.out_size);
  const allocation offsets(on, list.out_size + 1, list.position_size(), 1, nullptr);
  const allocation order(on, list.targets.size, list.position_size(), 1, nullptr);
  if (!settle_targets(on, values, list, out, unsettled.view())) return;
  group_some_on_cpu(on, list, unsettled.data(), offsets.data(), order.data());
  // Only floating-point sums are ever unsettled, and those always fit.
  static_cast<void>(
      add_groups_on_cpu(on, list.groups_in(offsets.data(), order.data()), values, out));
}

#define TALLY_INSTANTIATE(T) \
  template void scatter_on_cpu(cpu, const T*, const target_list&, sum_t<T>*);
TALLY_FOR_EACH_ELEMENT(TALLY_INSTANTIATE)

}  // namespace tally::detail
