#include "analysis/judging/loop_case.hpp"
#include "analysis/rules/coverage.hpp"
#include "analysis/tracing/covers.hpp"

namespace tally::advisor {
namespace {

bool is_written_by_every_iteration(const loop_case& c, id location) {
  id list = c.shape.last_covers_of(c.t.root_of(location));
  for (int i = 0; list != none && i < cover_horizon; ++i, list = c.t.covers[list].next) {
    const cover& last = c.t.covers[list];
    if (last.since >= c.shape.first_access && plainly_contains(c.t, last.location, location)) {
      return true;
    }
  }
  return false;
}

// Whether the last iteration's copy could stand for the variable after the loop.
bool can_keep_last(const loop_case& c, const group& g) {
  const auto is_subscript = [&](id at) { return c.t.locations[at].kind == step_kind::index; };
  return std::ranges::all_of(g.accesses, [&](id i) {
    return std::ranges::none_of(c.t.path_of(c.location_of(i)), is_subscript) &&
           (!c.t.accesses[i].writes() || is_written_by_every_iteration(c, c.location_of(i)));
  });
}

bool has_unknown_subscript(const trace& t, id location) {
  return std::ranges::any_of(t.path_of(location), [&](id at) {
    const auto& step = t.locations[at];
    return step.kind == step_kind::index && t.has_unknown(t.subscript(step.which));
  });
}

// As in `if (find(x, &t)) use(t)`, where the two tests may always agree.
bool may_follow_its_write(const loop_case& c, const group& g, id read) {
  const access& a = c.t.accesses[read];
  return a.is_conditional && std::ranges::any_of(g.accesses, [&](id i) {
           const access& write = c.t.accesses[i];
           return i < read && write.kind == access_kind::write && write.is_conditional &&
                  write.location == a.location;
         });
}

}  // namespace

id exposed_read(loop_case& c, const group& g) {
  const id written = c.location_of(g.first_write);
  const bool writes_alike = std::ranges::all_of(g.accesses, [&](id i) {
    return !c.t.accesses[i].writes() || (c.t.depth_of(c.location_of(i)) == c.t.depth_of(written) &&
                                         c.t.may_touch(c.location_of(i), written));
  });
  for (const group& other : c.groups_of(g.root)) {
    for (const id i : other.accesses) {
      const access& a = c.t.accesses[i];
      const bool matters = a.reads() && (!writes_alike || c.t.may_touch(a.location, written));
      if (matters && c.rules.later.covered_since(i) < c.shape.first_access) return i;
    }
  }
  return none;
}

bool make_private(loop_case& c, group& g) {
  // A pointer from before the loop would still lead to the shared one.
  const auto has_same_variable = [&](const group* other) {
    return other->root == g.root &&
           c.rules.names.variable_in(other->name) == c.rules.names.variable_in(g.name);
  };
  if (c.t.location_varies(g.root, c.loop) || !std::ranges::all_of(c.kin_of(g), has_same_variable) ||
      exposed_read(c, g) != none) {
    return false;
  }
  const bool is_live = c.rules.later.after(c.loop, g.root) != later_use::never;
  if (is_live && !can_keep_last(c, g)) return false;
  g.use = pattern::private_copy;
  g.op = operation::plain;
  g.used_after = is_live;
  g.obstacle.reset();
  return true;
}

void doubt_scratch(loop_case& c, group& g) {
  const access& write = c.t.accesses[g.first_write];
  const auto read = std::ranges::find_if(g.accesses, [&](id i) {
    return c.t.accesses[i].reads() && c.t.may_touch(c.location_of(i), write.location);
  });
  if (read == g.accesses.end() || *read <= g.first_write ||
      c.rules.dependences.follows_iteration(c.loop, write.location) ||
      c.rules.later.after(c.loop, g.root) == later_use::seen) {
    return;
  }
  const id exposed = exposed_read(c, g);
  // What the code alone decides has been judged exactly.
  const bool is_open = exposed == none ? c.t.depth_of(write.location) > 0
                                       : has_unknown_subscript(c.t, c.location_of(exposed)) ||
                                             may_be_covered(c.t, exposed, c.shape.first_access) ||
                                             may_follow_its_write(c, g, exposed);
  if (!is_open) return;
  g.obstacle = c.words.scratch(g.name, write, c.t.accesses[exposed == none ? *read : exposed],
                               exposed == none);
}

}  // namespace tally::advisor
