#include <fmt/core.h>

#include "rewrite/updates.hpp"
#include "rewrite/writers.hpp"

namespace tally::advisor {

std::vector<std::string> sharing_clauses::reductions() const {
  std::vector<std::string> all;
  all.reserve(reduced.size());
  for (const auto& [sign, names] : reduced) {
    all.push_back(clause(fmt::format("reduction({}: ", sign), names));
  }
  return all;
}

void add_privates(loop_job& job, sharing_clauses& clauses) {
  for (const auto& [variable, used_after] : job.privates) {
    clauses.variables.insert(variable->variable);
    const bool is_counter = variable->variable == job.written.counter;
    if (used_after) {
      clauses.lastprivate.push_back(variable->name);
    } else if (variable->kind == value_kind::record && !is_counter) {
      // A vector keeps its length, and a struct the members that are only read.
      clauses.firstprivate.push_back(variable->name);
    } else {
      clauses.plain_private.push_back(variable->name);
    }
  }
  if (clauses.lastprivate.empty() || job.written.counter == none) return;
  // With no iteration, `lastprivate` leaves a variable undefined.
  const std::string_view start = job.all.text(job.written.start);
  if (start.empty() || job.written.test.file == none) {
    throw cannot_rewrite(fmt::format("`{}` is used after it, so write its header out of its macro",
                                     clauses.lastprivate[0]));
  }
  job.before.push_back(fmt::format("{}{}", start, start.ends_with(';') ? "" : ";"));
  job.guard = fmt::format("if ({})", job.all.text(job.written.test));
}

std::string hindrance_to_clause(const loop_job& job, const reduction& r) {
  if (r.kind > value_kind::other_number) {
    return fmt::format("no clause reduces the type of `{}`", r.name);
  }
  return r.variable != nullptr ? "" : hindrance_to_copying(job, r);
}

std::string add_reduction_clause(loop_job& job, const reduction& r, sharing_clauses& clauses) {
  if (r.variable != nullptr) {
    clauses.variables.insert(r.variable->variable);
    return clauses.reduced[spelling(r.op)].emplace_back(r.variable->name);
  }
  const std::string place = place_of(job, r);
  const std::string part = job.fresh(r.name, "_part");
  job.before.push_back(fmt::format("{} {} = {};", type_of(job, r), part, start_of(r.op, place)));
  job.after.push_back(combined(r.op, place, part));
  redirect(job, r, part);
  return clauses.reduced[spelling(r.op)].emplace_back(part);
}

void refuse_strategy(const loop_job& job, const std::string& why) {
  if (job.options.to == target::tally) {
    throw cannot_rewrite(fmt::format("its sums cannot be exact, since {}: use --target omp", why));
  }
  throw cannot_rewrite(fmt::format("the strategy `{}` does not apply, since {}: use `auto`",
                                   name_of(job.options.by), why),
                       refusal::wrong_strategy);
}

}  // namespace tally::advisor
