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

// The iterations from a write of `written` to a read of `part`, which are both subscripts, or 0.
std::int64_t lag_between(const trace& t, id loop, const location& written, const location& part) {
  if (written.kind != step_kind::index || part.kind != step_kind::index) return 0;
  const polynomial& index = t.subscript(written.which);
  const std::int64_t gap = index.distance_from(t.subscript(part.which)).value_or(0);
  if (gap == 0) return 0;
  const polynomial iteration = polynomial::of(t.loops[loop].iteration);
  const polynomial stride = index.quotient(iteration);
  if (!stride.is_constant() || stride.is_zero() || t.varies(index - stride * iteration, loop)) {
    return 0;
  }
  return gap % stride.constant() == 0 ? std::max<std::int64_t>(gap / stride.constant(), 0) : 0;
}

// The same for two locations, which must differ in one subscript and otherwise stay put.
std::int64_t lag_of(const trace& t, id loop, id written, id part) {
  if (t.depth_of(part) < t.depth_of(written)) return 0;
  while (t.depth_of(part) > t.depth_of(written)) part = t.locations[part].parent;
  while (written != part && t.locations[written].parent != t.locations[part].parent) {
    const location& w = t.locations[written];
    const location& p = t.locations[part];
    if (w.kind != p.kind || w.which != p.which || w.type != p.type ||
        (w.kind == step_kind::index && t.varies(t.numbers[w.which], loop))) {
      return 0;
    }
    written = w.parent;
    part = p.parent;
  }
  const location& w = t.locations[written];
  if (written == part || w.type != t.locations[part].type || t.location_varies(w.parent, loop)) {
    return 0;
  }
  return lag_between(t, loop, w, t.locations[part]);
}

// How many iterations before its own wrote what a read sees, as with `x[i - 1]` and `x[i]`, or 0.
std::int64_t look_back(const trace& t, const access& read) {
  if (t.loops[read.loop].label != none) return 0;
  const traced_loop& l = t.loops[read.loop];
  id list = l.last_covers_of(t.root_of(read.location));
  for (int i = 0; list != none && i < cover_horizon; ++i, list = t.covers[list].next) {
    if (t.covers[list].since < l.first_access) continue;
    const std::int64_t lag = lag_of(t, read.loop, t.covers[list].location, read.location);
    if (lag > 0) return lag;
  }
  return 0;
}

bool proves(const trace& t, const access& read, const cover& by,
            const short_list<std::pair<id, id>>& margins) {
  iteration_pair one(t, none);
  short_list<polynomial> gaps;
  for (const auto& [lesser, greater] : margins) {
    const polynomial low = one.in(iteration_pair::first, lesser);
    gaps.push_back(one.in(iteration_pair::first, greater) - low);
  }
  one.assume(iteration_pair::first, read.guard);
  // Only the first iterations of a read that looks back need a cover from before its loop.
  if (read.loop != none && by.since < t.loops[read.loop].first_access) {
    if (const std::int64_t lag = look_back(t, read); lag > 0) one.limit_iterations(read.loop, lag);
  }
  return std::ranges::all_of(gaps,
                             [&](const polynomial& p) { return one.proves_at_least_zero(p); });
}

// As the read does in `x[i] = i > 0 ? x[i - 1] : 0`.
bool only_looks_back(const trace& t, const access& read, int& proofs) {
  const std::int64_t lag = read.is_conditional && proofs > 0 ? look_back(t, read) : 0;
  if (lag == 0) return false;
  --proofs;
  iteration_pair one(t, none);
  one.assume(iteration_pair::first, read.guard);
  one.limit_iterations(read.loop, lag);
  return one.allows({}) == solvable::no;
}

}  // namespace

id covered_since(const trace& t, id read, int& proofs) {
  const access& a = t.accesses[read];
  if (a.is_covered) return read;
  id latest = none;
  id list = a.covers;
  for (int i = 0; list != none && i < cover_horizon; ++i, list = t.covers[list].next) {
    const cover& c = t.covers[list];
    if (c.location == t.root_of(a.location)) {
      latest = std::max(latest, c.since);
      break;
    }
    short_list<std::pair<id, id>> margins;
    if (c.since <= latest || !margins_of(t, c.location, a.location, margins)) continue;
    if (margins.empty()) {
      latest = c.since;
    } else if (proofs > 0) {
      --proofs;
      if (proves(t, a, c, margins)) latest = c.since;
    }
  }
  const id loop_start = a.loop == none ? none : t.loops[a.loop].first_access;
  return latest < loop_start && only_looks_back(t, a, proofs) ? loop_start : latest;
}

bool may_be_covered(const trace& t, id read, id since) {
  const access& a = t.accesses[read];
  const auto is_open = [&](const std::pair<id, id>& margin) {
    return t.has_unknown(t.subscript(margin.first)) || t.has_unknown(t.subscript(margin.second));
  };
  id list = a.covers;
  for (int i = 0; list != none && i < cover_horizon; ++i, list = t.covers[list].next) {
    short_list<std::pair<id, id>> margins;
    if (t.covers[list].since >= since &&
        margins_of(t, t.covers[list].location, a.location, margins) &&
        std::ranges::any_of(margins, is_open)) {
      return true;
    }
  }
  return false;
}

}  // namespace tally::advisor
