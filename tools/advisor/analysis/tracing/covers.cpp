#include "analysis/tracing/covers.hpp"

namespace tally::advisor {
namespace {

constexpr int neighbours_tried = 8;

bool is_indexed(const location& l) {
  return l.kind == step_kind::index || l.kind == step_kind::range;
}
id last_index(const location& l) { return l.kind == step_kind::range ? l.extent : l.which; }

id with_range(trace& t, id parent, const location& like, id first, id last) {
  return t.add(location{step_kind::range, parent, first, last, like.type, like.is_on_heap});
}

id with_parent(trace& t, location step, id parent) {
  step.parent = parent;
  return t.add(step);
}

// The two together, if they differ in one subscript and `b` is next to `a` there.
id join(trace& t, id a, id b) {
  const location x = t.locations[a];
  const location y = t.locations[b];
  if (a == b || x.parent == none || y.parent == none || x.type != y.type) return none;
  if (x.parent != y.parent) {
    if (x.kind != y.kind || x.which != y.which || x.extent != y.extent) return none;
    const id parent = join(t, x.parent, y.parent);
    return parent == none ? none : with_parent(t, x, parent);
  }
  if (!is_indexed(x) || !is_indexed(y)) return none;
  const auto follows = [&](const location& later, const location& earlier) {
    return t.numbers[later.which].distance_from(t.numbers[last_index(earlier)]) == 1;
  };
  if (follows(y, x)) return with_range(t, x.parent, x, x.which, last_index(y));
  return follows(x, y) ? with_range(t, x.parent, x, y.which, last_index(x)) : none;
}

// Calls `visit` on copies of the newest covers of a list, down to `base`.
void for_each_cover(const trace& t, id list, id base, auto&& visit) {
  for (int i = 0; list != base && list != none && i < cover_horizon; ++i) {
    const cover next = t.covers[list];
    visit(next);
    list = next.next;
  }
}

class widener {
 public:
  widener(trace& t, id loop) : t_(t), loop_(loop) {}

  id widen(id written) {
    has_swept_ = false;
    const id all = widen_step(written);
    // What does not move is covered only if there is an iteration.
    const polynomial& last = t_.numbers[t_.loops[loop_].last_iteration];
    return has_swept_ || (last.is_constant() && last.constant() >= 0) ? all : none;
  }

 private:
  id widen_step(id at) {
    if (!t_.location_varies(at, loop_)) return at;
    const location step = t_.locations[at];
    const id parent = step.parent == none ? none : widen_step(step.parent);
    if (parent == none) return none;
    if (!is_indexed(step)) return with_parent(t_, step, parent);
    const polynomial first = by_iteration(step.which);
    const polynomial last = by_iteration(last_index(step));
    if (!t_.varies(first, loop_) && !t_.varies(last, loop_)) return with_parent(t_, step, parent);

    // The pieces must tile a range, in one dimension alone.
    const auto width = last.distance_from(first);
    if (!width || std::exchange(has_swept_, true)) return none;
    const polynomial iteration = polynomial::of(t_.loops[loop_].iteration);
    const polynomial reach = t_.numbers[t_.loops[loop_].last_iteration] * (*width + 1);
    if (const polynomial start = first.plus(iteration, -*width - 1); !t_.varies(start, loop_)) {
      return with_range(t_, parent, step, t_.number(start), t_.number(start + reach + *width));
    }
    const polynomial start = first.plus(iteration, *width + 1);
    if (t_.varies(start, loop_)) return none;
    return with_range(t_, parent, step, t_.number(start - reach), t_.number(start + *width));
  }

  [[nodiscard]] polynomial by_iteration(id number) const {
    return t_.numbers[number].substitute([&](id symbol) {
      const id equals = t_.notes[symbol].equals;
      const bool is_counter = equals != none && t_.notes[symbol].varies_in == loop_;
      return is_counter ? t_.numbers[equals] : polynomial::of(symbol);
    });
  }

  trace& t_;
  id loop_;
  bool has_swept_ = false;
};

}  // namespace

id add_cover(trace& t, cover added, id earliest) {
  const id head = t.covers.add(added);
  id other = added.next;
  for (int i = 0; i < neighbours_tried && other != none && t.covers[other].since >= earliest; ++i) {
    if (const id both = join(t, t.covers[other].location, added.location); both != none) {
      const id since = std::min(added.since, t.covers[other].since);
      return add_cover(t, {both, since, head, {}, 0}, earliest);
    }
    other = t.covers[other].next;
  }
  return head;
}

bool plainly_contains(const trace& t, id whole, id part) {
  while (t.depth_of(part) > t.depth_of(whole)) part = t.locations[part].parent;
  if (part == whole) return true;
  const location& w = t.locations[whole];
  const location& p = t.locations[part];
  if (w.parent == none || t.depth_of(part) < t.depth_of(whole) || w.type != p.type ||
      !plainly_contains(t, w.parent, p.parent)) {
    return false;
  }
  if (!is_indexed(w) || !is_indexed(p)) return w.kind == p.kind && w.which == p.which;
  return t.numbers[p.which].distance_from(t.numbers[w.which]).value_or(-1) >= 0 &&
         t.numbers[last_index(w)].distance_from(t.numbers[last_index(p)]).value_or(-1) >= 0;
}

id intersect_covers(trace& t, id a, id b, id base) {
  if (a == b) return a;
  id common = base;
  const auto keep_those_in = [&](id mine, id theirs) {
    for_each_cover(t, mine, base, [&](const cover& wanted) {
      id since = none;
      for_each_cover(t, theirs, base, [&](const cover& c) {
        if (plainly_contains(t, c.location, wanted.location)) since = std::max(since, c.since);
      });
      for_each_cover(t, common, base, [&](const cover& c) {
        if (plainly_contains(t, c.location, wanted.location)) since = none;
      });
      if (since == none) return;
      common = t.covers.add({wanted.location, std::min(since, wanted.since), common, {}, 0});
    });
  };
  keep_those_in(a, b);
  keep_those_in(b, a);
  return common;
}

id widen_covers(trace& t, id list, id base, id loop) {
  if (t.loops[loop].last_iteration == none) return base;
  const id parent = t.loops[loop].parent;
  const id earliest = parent == none ? 0 : t.loops[parent].first_access;
  widener sweep(t, loop);
  id wide = base;
  short_list<id> taken;
  for_each_cover(t, list, base, [&](const cover& each) {
    const auto holds_it = [&](id other) { return plainly_contains(t, other, each.location); };
    if (std::ranges::any_of(taken, holds_it)) return;
    if (const id all = sweep.widen(each.location); all != none) {
      taken.push_back(each.location);
      wide = add_cover(t, {all, each.since, wide, {}, 0}, earliest);
    }
  });
  return wide;
}

}  // namespace tally::advisor
