#include "analysis/judging/loop_case.hpp"

namespace tally::advisor {

loop_case::loop_case(function_rules& shared_rules, id which)
    : rules(shared_rules),
      t(rules.t),
      loop(which),
      shape(t.loops[loop]),
      words(t, rules.names, loop) {
  std::vector<std::tuple<id, id, id>> keyed;
  keyed.reserve(static_cast<std::size_t>(shape.end_access - shape.first_access));
  for (id i = shape.first_access; i < shape.end_access; ++i) {
    const access& a = t.accesses[i];
    if (!a.touches_memory() || t.locations[a.location].kind == step_kind::hidden) continue;
    keyed.emplace_back(t.root_of(a.location), rules.names.name_of(a.location, a.handle, loop), i);
  }
  std::ranges::sort(keyed);
  groups.reserve(std::min<std::size_t>(keyed.size(), 16));
  for (const auto& [root, name, position] : keyed) {
    if (groups.empty() || groups.back().root != root || groups.back().name != name) {
      groups.emplace_back().root = root;
      groups.back().name = name;
    }
    group& g = groups.back();
    g.accesses.push_back(position);
    if (g.first_write == none && t.accesses[position].writes()) g.first_write = position;
  }
  part_namesakes();
}

bool loop_case::is_named_in_callee(id access) const {
  const auto& a = t.accesses[access];
  const id variable = t.variable_of(a.location);
  return variable != none && a.is_in_callee() && a.handle == none &&
         (t.code->variables[variable].function != t.function ||
          rules.shared.variables[variable].is_captured);
}

void loop_case::part_namesakes() {
  short_map<id, int> counts;
  for (group& g : groups) {
    const auto is_hidden = [&](id i) { return is_named_in_callee(i); };
    const auto is_namesake = [&](const group& other) {
      return other.name == g.name && other.root != g.root && !t.is_born_in(other.root, loop);
    };
    if (std::ranges::all_of(g.accesses, is_hidden) && std::ranges::any_of(groups, is_namesake)) {
      g.name = rules.names.of_capture(g.name, ++counts[g.name]);
    }
  }
}

std::span<group> loop_case::groups_of(id root) {
  return std::ranges::equal_range(groups, root, {}, &group::root);
}

short_list<group*> loop_case::kin_of(const group& g) {
  short_list<group*> kin;
  const bool is_loaded = t.pointer_behind(g.root, symbol_kind::load) != none;
  for (group& other : is_loaded ? std::span(groups) : groups_of(g.root)) {
    if (rules.dependences.in_one_structure(g.root, other.root)) kin.push_back(&other);
  }
  return kin;
}

}  // namespace tally::advisor
