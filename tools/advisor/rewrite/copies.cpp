// Gives each thread its own copy of a reduction, or of scratch.
#include <fmt/core.h>

#include "rewrite/region.hpp"
#include "rewrite/updates.hpp"

namespace tally::advisor {
namespace {

// A clause puts each thread's copy of an array on its stack, which may be as small as 2 MiB.
constexpr std::int64_t largest_array_on_stack = 200'000;

std::string pointer_to(const region& team, const reduction& r, const std::string& name) {
  if (!r.uses[0]->is_inside) return fmt::format("{} *{}", type_of(team.job, r), name);
  return fmt::format("__typeof__(&{}[0]) {}", team.job.names.spell(r.uses[0]->area), name);
}

// The first thread needs no copy, so the loop can still run if there is no memory for any.
std::string declare_copies(region& team, std::string_view name, const std::string& type,
                           const std::string& count) {
  if (team.threads.empty()) {
    team.job.include("omp.h");
    team.job.include("stdlib.h");
    team.threads = team.job.fresh("threads");
    team.thread = team.job.fresh("thread");
    team.job.before.push_back(fmt::format("int {} = omp_get_max_threads();", team.threads));
    team.start.insert(team.start.begin(),
                      fmt::format("const int {} = omp_get_thread_num();", team.thread));
  }
  std::string copies = team.copies.emplace_back(team.job.fresh(name, "_copies"));
  team.job.before.push_back(fmt::format("{0} *{1} = ({0} *)malloc(sizeof({0}) * {2}({3} - 1));",
                                        type, copies, count.empty() ? "" : count + " * ",
                                        team.threads));
  team.job.after.push_back(fmt::format("free({});", copies));
  team.clauses.firstprivate.push_back(copies);
  if (!count.empty()) team.clauses.firstprivate.push_back(count);
  return copies;
}

// Begins a loop over the threads that have a copy.
std::string each_copy(region& team) {
  if (team.copy.empty()) {
    team.copy = team.job.fresh("copy");
    team.copy_count = team.job.fresh("copies");
    team.start.push_back(fmt::format("const int {} = omp_get_num_threads() - 1;", team.copy_count));
  }
  return fmt::format("for (int {0} = 0; {0} < {1}; {0}++)", team.copy, team.copy_count);
}

}  // namespace

std::string declare_count(region& team, const reduction& r, const extent& size) {
  std::string count = team.job.fresh(r.name, "_count");
  const std::string array = team.job.names.spell(r.uses[0]->area);
  const std::string value = r.uses[0]->is_inside ? fmt::format("({}) * (sizeof {}[0] / sizeof({}))",
                                                               size.count, array, r.type)
                                                 : size.count;
  team.job.before.push_back(fmt::format("const long {} = {};", count, value));
  return count;
}

std::string first_number(const region& team, const reduction& r) {
  std::string first = team.job.first_element(r.uses[0]->area);
  return r.uses[0]->is_inside ? fmt::format("({} *){}", r.type, first) : first;
}

std::string hindrance_to_array(const region& team, const reduction& r) {
  if (std::string why = hindrance_to_copying(team.job, r); !why.empty()) return why;
  return team.job.hindrance_to_renaming(team.job.holder_of(r.uses[0]->area));
}

void reduce_section(region& team, const reduction& r) {
  const id area = r.uses[0]->area;
  const id holder = team.job.holder_of(area);
  const extent size = require_extent(team.job, area, true);
  if (r.kind > value_kind::other_number)
    refuse_strategy(team.job, hindrance_to_clause(team.job, r));
  if (size.fixed > largest_array_on_stack) {
    refuse_strategy(team.job,
                    fmt::format("a copy of `{}` would overflow a thread's stack", r.name));
  }
  if (!size.fixed) {
    team.job.assumptions.push_back(
        fmt::format("a copy of `{}` fits on each thread's stack", r.name));
  }
  std::string name = team.job.names.spell(area);
  const bool is_variable = team.job.names.areas[area].parent == holder &&
                           !team.job.has_class_type(holder) &&
                           team.job.names.areas[holder].shape == area::form::variable &&
                           !team.job.is_static_member(team.job.names.variable_of(area));
  if (is_variable && team.job.names.areas[area].shape == area::form::elements) {
    team.clauses.variables.insert(team.job.names.variable_of(area));
  } else {
    // A section may not be empty.
    const std::string count =
        team.clauses.firstprivate.emplace_back(team.job.fresh(r.name, "_count"));
    const std::string spare = team.job.fresh(r.name, "_spare");
    name = team.job.fresh(r.name, "_all");
    append(team.job.before,
           {fmt::format("const long {} = {};", count, size.count),
            r.uses[0]->is_inside
                ? fmt::format("__typeof__({}[0]) {}[1];", team.job.names.spell(area), spare)
                : fmt::format("{} {}[1] = {{0}};", type_of(team.job, r), spare),
            fmt::format("{} = {} > 0 ? {} : {};", pointer_to(team, r, name), count,
                        team.job.first_element(area), spare)});
    team.job.rename(holder, name);
    name += fmt::format("[0:({0} > 0 ? {0} : 1)]", count);
  }
  team.clauses.reduced[spelling(r.op)].push_back(name);
}

void copy_scalar(region& team, const reduction& r) {
  const std::string place = place_of(team.job, r);
  const std::string type = type_of(team.job, r);
  const std::string copies = declare_copies(team, r.name, type, "");
  const std::string own = team.job.fresh(r.name, "_own");
  team.start.push_back(fmt::format("{} {} = {};", type, own, start_of(r.op, place)));
  redirect(team.job, r, own);
  append(team.end,
         {fmt::format("if ({} > 0) {}[{} - 1] = {};", team.thread, copies, team.thread, own),
          "#pragma omp barrier", fmt::format("if ({} == 0) {{", team.thread),
          "  " + combined(r.op, place, own)});
  const std::string loop = each_copy(team);
  append(team.end, {fmt::format("  {} {}", loop,
                                combined(r.op, place, fmt::format("{}[{}]", copies, team.copy))),
                    "}"});
}

void copy_array(region& team, const reduction& r) {
  const id area = r.uses[0]->area;
  const std::string type = type_of(team.job, r);
  const std::string count = declare_count(team, r, require_extent(team.job, area, true));
  const std::string whole = team.job.fresh(r.name, "_all");
  team.job.before.push_back(fmt::format("{} *{} = {};", type, whole, first_number(team, r)));
  team.clauses.firstprivate.push_back(whole);
  const std::string copies = declare_copies(team, r.name, type, count);
  const std::string own = team.job.fresh(r.name, "_own");
  if (team.element.empty()) team.element = team.job.fresh("element");
  const std::string each = fmt::format("for (long {0} = 0; {0} < {1}; {0}++)", team.element, count);
  const std::string target = fmt::format("{}[{}]", whole, team.element);
  append(team.start,
         {fmt::format("{0} *{1} = {2} == 0 ? {3} : {4} + ({2} - 1) * {5};", type, own, team.thread,
                      whole, copies, count),
          fmt::format("if ({} > 0)", team.thread),
          fmt::format("  {} {}[{}] = {};", each, own, team.element, start_of(r.op, target))});
  if (starts_from_whole(r.op)) team.start.emplace_back("#pragma omp barrier");
  std::string name = own;
  if (r.uses[0]->is_inside) {
    name = team.job.fresh(r.name, "_rows");
    team.start.push_back(
        fmt::format("{} = (__typeof__({})){};", pointer_to(team, r, name), name, own));
  }
  team.job.rename(team.job.holder_of(area), name);
  const std::string loop = each_copy(team);
  const std::string part = fmt::format("{}[{} * {} + {}]", copies, team.copy, count, team.element);
  append(team.end, {"#pragma omp for schedule(static)", each, "  " + loop,
                    "    " + combined(r.op, target, part)});
}

void add_scratch(region& team, const scratch& s) {
  const std::string place = team.job.names.spell(s.area);
  const std::string own = team.job.fresh(s.name, "_own");
  if (!team.job.names.areas[s.area].has_elements()) {
    team.start.push_back(fmt::format("__typeof__({}) {};", place, own));
    team.job.rename(s.area, own);
    return;
  }
  const std::string count = team.job.fresh(s.name, "_count");
  team.job.before.push_back(
      fmt::format("const long {} = {};", count, require_extent(team.job, s.area, true).count));
  const std::string type = fmt::format("__typeof__({}[0])", place);
  const std::string copies = declare_copies(team, s.name, type, count);
  team.start.push_back(fmt::format("{0} *{1} = {2} == 0 ? {3} : {4} + ({2} - 1) * {5};", type, own,
                                   team.thread, team.job.first_element(s.area), copies, count));
  team.job.rename(team.job.holder_of(s.area), own);
}

}  // namespace tally::advisor
