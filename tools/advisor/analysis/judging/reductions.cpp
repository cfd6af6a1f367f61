#include "analysis/judging/loop_case.hpp"

namespace tally::advisor {
namespace {

// As a row is, and a scatter's target is not.
bool is_swept(const trace& t, id location) {
  const auto is_counter = [&](id symbol) {
    const symbol_kind kind = t.symbols[symbol].kind;
    return kind == symbol_kind::iteration || kind == symbol_kind::sweep;
  };
  return std::ranges::any_of(t.path_of(location), [&](id at) {
    const auto& step = t.locations[at];
    return step.kind == step_kind::index && t.subscript(step.which).any_symbol(is_counter);
  });
}

}  // namespace

void make_reduction_through_links(loop_case& c, group& g) {
  const access& first = c.t.accesses[g.first_write];
  if (first.op == operation::plain || !c.t.is_behind_member(first.location, c.loop)) return;
  for (const group* other : c.kin_of(g)) {
    for (const id i : other->accesses) {
      const access& a = c.t.accesses[i];
      if (a.op != first.op || is_swept(c.t, a.location)) return;
    }
  }
  g.use = pattern::sparse_reduction;
  g.op = first.op;
  g.assumes_rows_apart = false;
}

bool make_scalar_reduction(loop_case& c, group& g) {
  const auto operator_of = [&](const access& a) {
    return a.kind == access_kind::write ? flag_operator(c.t, a) : a.op;
  };
  const access& first = c.t.accesses[g.first_write];
  const operation op = operator_of(first);
  if (op == operation::plain || c.t.location_varies(first.location, c.loop) ||
      c.t.locations[first.location].kind == step_kind::part) {
    return false;
  }
  if (first.kind == access_kind::write &&
      c.rules.flags.before(c.loop, first.location) == flag_start::other) {
    return false;
  }
  for (const group* other : c.kin_of(g)) {
    if (other->root != g.root) return false;
    for (const id i : other->accesses) {
      const access& a = c.t.accesses[i];
      const bool takes_part = other == &g && a.location == first.location && operator_of(a) == op;
      const bool is_elsewhere =
          !c.t.may_touch(a.location, first.location) && (other != &g || !a.writes());
      if (!takes_part && !is_elsewhere) return false;
    }
  }
  g.use = pattern::scalar_reduction;
  g.op = op;
  return true;
}

}  // namespace tally::advisor
