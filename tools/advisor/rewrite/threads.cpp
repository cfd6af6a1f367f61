#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rewrite/region.hpp"
#include "rewrite/updates.hpp"

namespace tally::advisor {
namespace {

// Fewer iterations than this leave the threads of a large machine unevenly loaded.
constexpr std::int64_t few_iterations = 32;

// A copy of a number or a pointer that is only read can stay in a register.
void share_the_rest(region& team) {
  for (const outer_variable& each : team.job.written.outer) {
    if (team.clauses.variables.contains(each.variable) || each.is_static_member) continue;
    const variable& v = team.job.all.code.variables[each.variable];
    const bool is_steady = v.function == team.job.loop.function && !v.is_reference &&
                           !team.job.all.shared.variables[each.variable].is_pointed_to &&
                           !team.job.is_written(team.job.names.of_variable(each.variable));
    const bool is_copied = is_steady && each.kind <= value_kind::pointer;
    (is_copied ? team.clauses.firstprivate : team.shared).push_back(each.name);
  }
}

int depth(const region& team) {
  const bool is_short =
      team.job.names.number(team.job.print.trips(0)).value_or(few_iterations) < few_iterations;
  return is_short ? collapsible_depth(team.job) : 1;
}

// Rows of a triangle are dealt out in turn.
std::vector<std::string> loop_clauses(const region& team) {
  const footprint& print = team.job.print;
  bool is_triangle = false;
  for (id c = 1; c < print.counters.count(); ++c) {
    is_triangle = is_triangle || print.trips(c).has(print.counters[0].symbol);
  }
  return {depth(team) > 1 ? fmt::format("collapse({})", depth(team)) : "",
          is_triangle && !team.keeps_order ? "schedule(static, 1)" : "schedule(static)"};
}

// A variable that no iteration sets keeps its value.
std::vector<std::string> kept_clauses(const region& team) {
  std::vector<std::string> copied;
  for (const auto& [variable, used_after] : team.job.privates) {
    if (used_after && variable->variable != team.job.written.counter)
      copied.push_back(variable->name);
  }
  return {clause("firstprivate(", copied), clause("lastprivate(", team.clauses.lastprivate)};
}

std::vector<std::string> region_clauses(const region& team) {
  std::vector<std::string> all{
      team.threads.empty() ? "" : fmt::format("num_threads({})", team.threads), "default(none)",
      clause("shared(", team.shared), clause("firstprivate(", team.clauses.firstprivate),
      clause("private(", team.clauses.plain_private)};
  append(all, team.clauses.reductions());
  return all;
}

void write_combined(region& team) {
  std::vector<std::string> all = region_clauses(team);
  append(all, kept_clauses(team));
  append(all, loop_clauses(team));
  team.job.finish(directive_lines("omp parallel for", all), {});
}

void write_region(region& team) {
  append(team.shared, team.clauses.lastprivate);
  lines head = directive_lines("omp parallel", region_clauses(team));
  head.emplace_back("{");
  append(head, team.start);
  std::vector<std::string> all = kept_clauses(team);
  append(all, loop_clauses(team));
  append(head, directive_lines("omp for", all));
  team.end.emplace_back("}");
  team.job.finish(head, team.end);
}

}  // namespace

void write_for_threads(loop_job& job) {
  region team(job);
  add_privates(job, team.clauses);
  for (const scratch& each : job.scratches) add_scratch(team, each);
  for (const reduction& each : job.reductions) {
    if (job.options.to == target::tally) {
      reduce_exactly(team, each);
    } else if (each.is_scalar) {
      reduce_scalar(team, each);
    } else {
      reduce_array(team, each);
    }
  }
  make_atomic(job, team.atomic);
  if (team.has_array_copy && team.atomic.empty() && job.strays.empty() && depth(team) == 1) {
    hoist_outer_elements(job);
  }
  share_the_rest(team);
  if (!team.copies.empty()) {
    job.before.push_back(
        fmt::format("if (!{}) {} = 1;", fmt::join(team.copies, " || !"), team.threads));
  }
  if (team.start.empty()) {
    write_combined(team);
  } else {
    write_region(team);
  }
}

}  // namespace tally::advisor
