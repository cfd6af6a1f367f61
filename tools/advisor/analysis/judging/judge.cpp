#include "analysis/judging/judge.hpp"

namespace tally::advisor {
namespace {

std::string_view spelling(operation op) {
  switch (op) {
    case operation::add:
      return "+";
    case operation::multiply:
      return "*";
    case operation::minimum:
      return "min";
    case operation::maximum:
      return "max";
    case operation::logical_and:
      return "&&";
    case operation::logical_or:
      return "||";
    case operation::bit_and:
      return "&";
    case operation::bit_or:
      return "|";
    case operation::bit_xor:
      return "^";
    default:
      return "";
  }
}

void classify(loop_case& c, group& g) {
  const bool is_counter = g.root == c.shape.counter;
  if (is_counter || c.t.is_born_in(g.root, c.loop)) {
    g.use = pattern::private_copy;
    g.used_after = is_counter && c.rules.later.after(c.loop, g.root) == later_use::seen;
    return;
  }
  if (g.first_write == none) return;
  const bool is_whole_variable = c.location_of(g.first_write) == g.root;
  if ((is_whole_variable && make_private(c, g)) || make_scalar_reduction(c, g)) return;
  g.use = pattern::forall;
  for (group* other : c.kin_of(g)) find_conflicts(c, g, *other);
  const bool iterations_meet = g.obstacle || g.op != operation::plain;
  if (iterations_meet && !is_whole_variable && make_private(c, g)) return;
  if (g.has_conflict()) doubt_scratch(c, g);
}

void add_variable(const loop_case& c, const group& g, loop_advice& found) {
  const std::string& name = c.rules.names.text(g.name);
  if (name.empty() || name == "this") return;
  if (g.obstacle) {
    found.variables.push_back({name, pattern::recurrence, "", g.has_conflict(), false, {}});
  } else {
    found.variables.push_back({name, g.use, spelling(g.op), true, g.used_after, {}});
  }
}

void add_assumptions(const loop_case& c, group& g, loop_advice& found) {
  if (g.assumes_rows_apart) found.assumptions.push_back(c.words.rows_apart(g.name));
  std::vector<id>& others = g.assumed_apart;
  std::ranges::sort(others, {},
                    [&](id name) -> std::string_view { return c.rules.names.text(name); });
  others.erase(std::ranges::unique(others).begin(), others.end());
  if (!others.empty()) found.assumptions.push_back(c.words.apart(others, g.name));
}

}  // namespace

loop_advice judge(function_rules& rules, id loop) {
  loop_case c(rules, loop);
  for (group& g : c.groups) classify(c, g);
  for (group& g : c.groups) {
    if (g.first_write != none) check_overlaps(c, g);
  }
  loop_advice found;
  found.reasons = check_control(c);
  found.variables.reserve(c.groups.size());
  for (group& g : c.groups) {
    add_variable(c, g, found);
    add_assumptions(c, g, found);
    if (g.obstacle) found.reasons.push_back(std::move(*g.obstacle));
  }
  return found;
}

}  // namespace tally::advisor
