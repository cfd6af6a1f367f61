#include "analysis/judging/loop_case.hpp"

namespace tally::advisor {
namespace {

// The merged symbol of a pointer that each iteration chooses anew, or none.
id choice_behind(const loop_case& c, id location) {
  const id merged = c.t.pointer_behind(location, symbol_kind::merged);
  const bool is_chosen =
      merged != none && c.t.symbol_varies(merged, c.loop) && c.t.chosen_handles.contains(merged);
  return is_chosen ? merged : none;
}

// Lists all that a pointer such as `q > 0 ? ions : electrons` may lead to.
void add_choices(const loop_case& c, id merged, const variable_advice& like,
                 std::vector<variable_advice>& variables) {
  short_list<id> choices{merged};
  for (std::size_t next = 0; next < choices.size(); ++next) {
    const std::vector<id>& sources = c.t.notes[choices[next]].sources;
    const short_list<id>& handles = c.t.chosen_handles.at(choices[next]);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i] == none || c.t.is_born_in(sources[i], c.loop)) continue;
      if (const id inner = choice_behind(c, sources[i]); inner != none) {
        if (std::ranges::find(choices, inner) == choices.end()) choices.push_back(inner);
        continue;
      }
      variable_advice& target = variables.emplace_back(like);
      const std::string& name =
          c.rules.names.text(c.rules.names.name_of(sources[i], handles[i], c.loop));
      if (!name.empty()) target.name = name;
      if (c.t.depth_of(sources[i]) == 0 && c.t.type_of(sources[i]).kind != type_kind::aggregate) {
        target.use = pattern::scalar_reduction;
      }
    }
  }
}

// As in `f[0] += x[i]; f[i] = x[i];`.
bool also_sets_elements(const loop_case& c, const group& g) {
  const auto sets = [&](id i) { return c.t.accesses[i].kind == access_kind::write; };
  const auto writes_elsewhere = [&](id i) {
    return c.t.accesses[i].writes() && c.location_of(i) != c.location_of(g.first_write);
  };
  return std::ranges::any_of(g.accesses, sets) && std::ranges::any_of(g.accesses, writes_elsewhere);
}

}  // namespace

void add_variables(const loop_case& c, const group& g, std::vector<variable_advice>& variables) {
  variable_advice listed;
  listed.name = c.rules.names.text(g.name);
  if (listed.name.empty() || listed.name == "this") {
    // Memory that needs care in parallel is listed even so.
    const bool is_own = c.t.variable_of(g.root) != none || c.t.is_born_in(g.root, c.loop);
    if (g.first_write == none || is_own) return;
    listed.name = listed.name.empty() ? "(unnamed)" : "*this";
  }
  if (g.obstacle) {
    listed.use = pattern::recurrence;
    listed.proven = g.has_conflict();
    variables.push_back(std::move(listed));
    return;
  }
  listed.use = g.use;
  listed.reduction = spelling(g.op);
  listed.used_after = g.used_after;
  const bool is_reduction = g.op != operation::plain;
  if (is_reduction && also_sets_elements(c, g)) {
    variables.push_back({listed.name, pattern::forall, "", true, false, true, {}});
  }
  if (const id merged = choice_behind(c, g.root); is_reduction && merged != none) {
    add_choices(c, merged, listed, variables);
  } else {
    variables.push_back(std::move(listed));
  }
}

}  // namespace tally::advisor
