#include "analysis/judging/loop_case.hpp"

namespace tally::advisor {
namespace {

// Once a variable is in doubt, this many more pairs are tried for a sure conflict to point at.
constexpr int tries_after_doubt = 64;

// Without repeats, and with reads first, since a value that flows is the best thing to point at.
short_list<id, 8> distinct_accesses(const trace& t, const group& g) {
  const auto key = [&](id i) {
    const access& a = t.accesses[i];
    return std::tuple(a.kind, a.location, a.guard, a.op);
  };
  short_list<id, 8> distinct = g.accesses;
  std::ranges::sort(distinct, {}, [&](id i) { return std::pair(key(i), i); });
  distinct.erase(std::ranges::unique(distinct, {}, key).begin(), distinct.end());
  std::ranges::sort(distinct, {}, [&](id i) { return std::pair(t.accesses[i].writes(), i); });
  return distinct;
}

std::string_view remedy(loop_case& c, const group& g) {
  if (std::ranges::find(c.shape.stepped, g.root) != c.shape.stepped.end()) {
    return "it moves by a fixed step, so compute it from the loop's counter";
  }
  const id written = c.location_of(g.first_write);
  if (c.t.depth_of(written) > 0 || exposed_read(c, g) != none) return "";
  return c.t.type_of(written).kind == type_kind::aggregate
             ? "it may be read after the loop"
             : "only some iterations set it, and it may be read after the loop";
}

// Whether a plain write to memory that every iteration reuses comes before this access.
bool may_be_reset(loop_case& c, const group& g, const access& later) {
  return std::ranges::any_of(g.accesses, [&](id i) {
    const access& a = c.t.accesses[i];
    const bool is_nested = a.loop != c.loop && a.loop == later.loop;
    return a.kind == access_kind::write && (&a < &later || is_nested) &&
           !c.rules.dependences.follows_iteration(c.loop, a.location);
  });
}

// As `targets[k]` is after `double *targets[] = {a, b}` in the loop. It names no shared array.
bool is_behind_own_pointer(const loop_case& c, id location) {
  const id load = c.t.pointer_behind(location, symbol_kind::load);
  if (load == none) return false;
  const id holder = c.t.symbols[load].left;
  return c.t.is_born_in(holder, c.loop) || c.t.is_rewritten(load, c.loop) ||
         is_behind_own_pointer(c, holder);
}

bool reduce_together(const loop_case& c, const group& g, const group& other, const access& write,
                     const access& a) {
  return write.op != operation::plain && write.op == a.op && g.name == other.name &&
         c.t.locations[a.location].kind != step_kind::part &&
         (g.op == operation::plain || g.op == write.op) &&
         !is_behind_own_pointer(c, write.location);
}

void record(loop_case& c, group& g, const group& other, const access& write, const access& a,
            const dependence& found) {
  if (found.is == dependence::degree::absent) {
    g.assumes_rows_apart = g.assumes_rows_apart || found.assumes_rows_apart;
  } else if (reduce_together(c, g, other, write, a)) {
    const bool moves =
        c.t.location_varies(write.location, c.loop) || c.t.location_varies(a.location, c.loop);
    g.use = std::max(g.use, moves ? pattern::sparse_reduction : pattern::scalar_reduction);
    g.op = write.op;
  } else if (found.is == dependence::degree::certain) {
    const bool is_reversed = found.second_runs_first;
    const access& later = is_reversed ? write : a;
    g.obstacle = c.words.conflict(g.name, is_reversed ? a : write, later, may_be_reset(c, g, later),
                                  remedy(c, g));
  } else if (!g.obstacle) {
    const bool is_alias = g.name != other.name && found.about == dependence::doubt::pointers;
    g.obstacle = is_alias ? c.words.overlap(write, a, {}) : c.words.doubt(write, a, found);
  }
}

}  // namespace

void find_conflicts(loop_case& c, group& g, group& other, std::optional<std::int64_t> offset) {
  const bool is_itself = &other == &g;
  const short_list<id, 8> mine = distinct_accesses(c.t, g);
  const auto writes = std::ranges::find_if(mine, [&](id i) { return c.t.accesses[i].writes(); });
  int tries = tries_after_doubt;
  for (const id position : is_itself ? mine : distinct_accesses(c.t, other)) {
    const access& a = c.t.accesses[position];
    for (auto own = writes; own != mine.end(); ++own) {
      if (g.has_conflict() || (g.obstacle && --tries < 0)) return;
      const access& write = c.t.accesses[*own];
      const bool is_repeat = is_itself && a.writes() && *own < position;
      const bool adds_nothing =
          g.use == pattern::sparse_reduction && reduce_together(c, g, other, write, a);
      if (is_repeat || adds_nothing) continue;
      dependence_tester& tester = c.rules.dependences;
      record(c, g, other, write, a,
             offset ? tester.test(c.loop, write, a, *offset) : tester.test(c.loop, write, a));
    }
  }
}

}  // namespace tally::advisor
