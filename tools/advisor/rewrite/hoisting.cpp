// In `for (k...) y[column[k]] += a[k] * x[i]`, a compiler that sees where `x` and `y` were
// allocated loads `x[i]` once. It loses sight of that in a parallel region, which slows such a loop
// by 15%.
#include <fmt/core.h>

#include "rewrite/writers.hpp"

namespace tally::advisor {
namespace {

bool has_effect(const loop_job& job, site root) {
  bool found = false;
  job.all.walk(root, [&](site n) { found = found || job.all.at(n).kind >= node_kind::allocate; });
  return found;
}

// The inner loop around a read, if its first test can be made again just before it.
const loop_syntax* plain_inner_loop(const loop_job& job, const use& read) {
  if (read.counter <= 0 || job.print.counters[read.counter].parent != 0) return nullptr;
  const site loop = job.print.counters[read.counter].loop;
  const auto found = job.function.loops.find(job.all.at(loop).where);
  if (job.all.at(loop).kind != node_kind::loop || found == job.function.loops.end()) return nullptr;
  const loop_syntax& written = found->second;
  const auto stands_before = [&](const directive& d) { return d.next == written.statement.offset; };
  if (!written.flaw.empty() || written.first.file == none || written.end.file == none ||
      std::ranges::any_of(job.all.written.files.at(written.first.file).directives, stands_before)) {
    return nullptr;
  }
  const site start = job.all.result_of(job.all.child(loop, 0));
  const bool is_quiet = job.all.at(start).kind == node_kind::assign &&
                        !has_effect(job, job.all.child(start, 1)) &&
                        !has_effect(job, job.all.child(loop, 1));
  return is_quiet ? &written : nullptr;
}

// Whether it is spelt as `x[i]`, with the outer loop's counter.
bool is_outer_element(const loop_job& job, const use& read) {
  const node& place = job.all.at(read.place);
  const std::string plain = fmt::format("{}[{}]", job.names.spell(read.area),
                                        job.all.code.variables[job.written.counter].name);
  return read.kind == use_kind::read && read.is_certain && !read.is_in_callee && !read.is_inside &&
         read.index == polynomial::of(job.print.counters[0].symbol) &&
         job.all.code.types[place.type].kind == type_kind::floating &&
         job.all.text(place.where) == plain && !job.is_written(read.area);
}

}  // namespace

void hoist_outer_elements(loop_job& job) {
  const auto is_in_reduction = [&](const use& u) {
    return std::ranges::any_of(
        job.reductions, [&](const reduction& r) { return std::ranges::count(r.uses, &u) > 0; });
  };
  const auto may_change_it = [&](const use& u) {
    return u.writes() && job.names.areas[u.area].shape != area::form::variable &&
           !is_in_reduction(u);
  };
  if (job.written.counter == none || !job.print.lost.empty() ||
      std::ranges::any_of(job.print.uses, may_change_it)) {
    return;
  }
  std::map<const loop_syntax*, lines> declarations;
  std::map<std::pair<const loop_syntax*, id>, std::string> names;
  for (const use& each : job.print.uses) {
    const loop_syntax* inner = is_outer_element(job, each) ? plain_inner_loop(job, each) : nullptr;
    const span& where = job.all.at(each.place).where;
    if (inner == nullptr || contains(inner->header, where) ||
        std::ranges::count(inner->outer, job.names.variable_of(each.area),
                           &outer_variable::variable) == 0) {
      continue;
    }
    std::string& name = names[{inner, each.area}];
    if (name.empty()) {
      name = job.fresh(each.name, "_here");
      declarations[inner].push_back(fmt::format(
          "__typeof__({1}) {0} = ({2})({3}) < ({4}) ? {1} : 0;", name, job.all.text(where),
          inner->counter_type, job.all.text(inner->first), job.all.text(inner->end)));
    }
    job.changes.replace(where, name);
  }
  for (auto& [inner, code] : declarations) {
    code.insert(code.begin(), "{");
    job.changes.insert_before(inner->statement, code);
    job.changes.insert_after(inner->statement, {"}"});
  }
}

}  // namespace tally::advisor
