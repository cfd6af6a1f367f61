#include "analysis/judging/loop_case.hpp"

namespace tally::advisor {
namespace {

using explanation = reason (explainer::*)(const access&) const;

// How to explain what an access does beyond touching plain memory, if it does.
explanation side_effect(const trace& t, const access& a) {
  if (a.kind == access_kind::unknown) return &explainer::unknown_code;
  if (a.kind == access_kind::stop) return &explainer::stop;
  if (!a.touches_memory()) return nullptr;
  if (t.locations[a.location].kind == step_kind::hidden) return &explainer::hidden_state;
  const id variable = t.variable_of(a.location);
  const bool is_per_thread =
      variable != none && t.code->variables[variable].kept == storage::per_thread;
  return is_per_thread ? &explainer::per_thread : nullptr;
}

}  // namespace

std::vector<reason> check_control(const loop_case& c) {
  std::vector<reason> reasons;
  std::set<std::tuple<access_kind, id, id>> explained;
  for (id i = c.shape.first_access; i < c.shape.end_access; ++i) {
    const access& a = c.t.accesses[i];
    const explanation explain = side_effect(c.t, a);
    if (explain == nullptr) continue;
    const auto cause = a.touches_memory()
                           ? std::tuple(access_kind::write, c.t.root_of(a.location), none)
                           : std::tuple(a.kind, a.location, a.stored);
    if (explained.insert(cause).second) reasons.push_back((c.words.*explain)(a));
  }
  if (c.shape.exit != none) reasons.push_back(c.words.early_exit(c.shape.exit));
  if (c.shape.label != none) reasons.push_back(c.words.label());
  if (c.shape.count == trip_count::cut_short) {
    const function& f = c.t.code->functions[c.t.function];
    reasons.push_back(c.words.early_exit(f.children_of(f.nodes[c.shape.node])[1]));
  } else if (c.shape.count == trip_count::unknown) {
    reasons.push_back(c.words.unknown_count());
  }
  return reasons;
}

}  // namespace tally::advisor
