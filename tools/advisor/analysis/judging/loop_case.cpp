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
