#include "analysis/rules/rows.hpp"

#include "analysis/rules/iteration_pair.hpp"

namespace tally::advisor {
namespace {

constexpr std::int64_t far = 1 << 30;
// A subscript that leaves its row when no input exceeds this is meant to, as `k < n * COLUMNS` is.
constexpr std::int64_t small_input = 2;
// In a shorter row, such an input may simply be one too large.
constexpr std::int64_t least_long_row = 4;

}  // namespace

bool strays(const trace& t, const location& step, id guard) {
  iteration_pair one(t, none);
  const polynomial index = one.in(iteration_pair::first, step.which);
  const polynomial extent = one.in(iteration_pair::first, step.extent);
  one.assume(iteration_pair::first, guard);
  short_list<id> unknowns;
  one.add_unknowns(index, unknowns);
  if (!unknowns.empty()) return false;
  const auto is_possible = [&](const polynomial& excess) {
    return one.allows(formula::at_least_zero(excess)) == solvable::yes;
  };
  const auto exceeds = [&](const polynomial& excess) {
    return is_possible(excess) && one.proves_at_least_zero(polynomial(far) - excess);
  };
  if (exceeds(index * -1 - 1)) return true;
  const polynomial past_end = index - extent;
  if (!is_possible(past_end)) return false;
  if (one.proves_at_least_zero(polynomial(far) - past_end)) return true;
  if (!extent.is_constant() || extent.constant() < small_input) return false;
  one.limit_inputs(small_input);
  return exceeds(extent.constant() < least_long_row ? past_end - 1 : past_end);
}

bool strays(const trace& t, const call_site& call) {
  for (id i = call.first_access; i < call.end_access; ++i) {
    const access& a = t.accesses[i];
    if (!a.touches_memory()) continue;
    for (const id at : t.path_of(a.location)) {
      const location& step = t.locations[at];
      if (step.kind == step_kind::index && step.extent != none && strays(t, step, a.guard)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace tally::advisor
