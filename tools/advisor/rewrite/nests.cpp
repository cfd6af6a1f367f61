#include "rewrite/writers.hpp"

namespace tally::advisor {
namespace {

// Whether what the inner loop needs is already done for the outer one.
bool needs_nothing_more(const loop_job& job, const loop_advice& inner, const loop_syntax& written) {
  return std::ranges::all_of(inner.cares, [&](const care& need) {
    if (need.variable == written.counter && written.declares_counter) return true;
    return need.function != job.loop.function ||
           (!need.used_after && std::ranges::any_of(job.advised.cares, [&](const care& met) {
             return met.name == need.name && met.reduction == need.reduction;
           }));
  });
}

}  // namespace

int collapsible_depth(const loop_job& job) {
  if (job.written.counter_type.empty() ||
      std::ranges::any_of(job.privates, &private_variable::used_after)) {
    return 1;
  }
  int depth = 1;
  for (const loop_syntax* outer = &job.written; outer->only_child.file != none; ++depth) {
    const span& where = outer->only_child;
    const loop_syntax& written = job.function.loops.at(where);
    const auto inner = std::ranges::find(job.all.found.loops, where, &loop_advice::where);
    const auto range = std::ranges::find(
        job.print.counters, where, [&](const counter& c) { return job.all.at(c.loop).where; });
    const auto stands_between = [&](const directive& d) {
      return contains(outer->statement, d.where) && d.where.offset < where.offset;
    };
    if (inner == job.all.found.loops.end() || range == job.print.counters.end() ||
        inner->parallel != verdict::yes || !written.flaw.empty() || written.counter_type.empty() ||
        !job.print.is_invariant(range->low, job.names) ||
        !job.print.is_invariant(range->high, job.names) ||
        !needs_nothing_more(job, *inner, written) ||
        !std::ranges::includes(job.advised.assumptions, inner->assumptions) ||
        std::ranges::any_of(job.all.written.files.at(where.file).directives, stands_between)) {
      break;
    }
    outer = &written;
  }
  return depth;
}

}  // namespace tally::advisor
