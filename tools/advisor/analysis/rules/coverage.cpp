#include "analysis/rules/coverage.hpp"

#include "analysis/rules/iteration_pair.hpp"
#include "analysis/tracing/covers.hpp"

namespace tally::advisor {
namespace {

// The margins by which `part` lies within `whole`, as pairs of a lesser and a greater number.
// False if it cannot, whatever the subscripts.
bool margins_of(const trace& t, id whole, id part, short_list<std::pair<id, id>>& margins) {
  if (t.depth_of(part) < t.depth_of(whole)) return false;
  while (t.depth_of(part) > t.depth_of(whole)) part = t.locations[part].parent;
  for (; whole != part; whole = t.locations[whole].parent, part = t.locations[part].parent) {
    const location& w = t.locations[whole];
    const location& p = t.locations[part];
    if (w.kind == step_kind::field && p.kind == w.kind && p.which == w.which) continue;
    const bool is_range = w.kind == step_kind::range;
    if (p.kind != step_kind::index || (!is_range && w.kind != step_kind::index) ||
        !t.same_layout(w.type, p.type)) {
      return false;
    }
    for (const auto& margin :
         {std::pair(w.which, p.which), {p.which, is_range ? w.extent : w.which}}) {
      const auto gap = t.subscript(margin.second).distance_from(t.subscript(margin.first));
      if (gap && *gap < 0) return false;
      if (!gap) margins.push_back(margin);
    }
  }
  return true;
}

bool proves(const trace& t, id guard, const short_list<std::pair<id, id>>& margins) {
  iteration_pair one(t, none);
  short_list<polynomial> gaps;
  for (const auto& [lesser, greater] : margins) {
    const polynomial low = one.in(iteration_pair::first, lesser);
    gaps.push_back(one.in(iteration_pair::first, greater) - low);
  }
  one.assume(iteration_pair::first, guard);
  return std::ranges::all_of(gaps,
                             [&](const polynomial& p) { return one.proves_at_least_zero(p); });
}

}  // namespace

id covered_since(const trace& t, id read, int& proofs) {
  const access& a = t.accesses[read];
  if (a.is_covered) return read;
  id latest = none;
  id list = a.covers;
  for (int i = 0; list != none && i < cover_horizon; ++i, list = t.covers[list].next) {
    const cover& c = t.covers[list];
    if (c.location == t.root_of(a.location)) return std::max(latest, c.since);
    short_list<std::pair<id, id>> margins;
    if (c.since <= latest || !margins_of(t, c.location, a.location, margins)) continue;
    if (!margins.empty()) {
      if (proofs == 0) continue;
      --proofs;
    }
    if (margins.empty() || proves(t, a.guard, margins)) latest = c.since;
  }
  return latest;
}

}  // namespace tally::advisor
