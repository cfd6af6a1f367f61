#include "analysis/tracing/changes.hpp"

#include <algorithm>

#include "analysis/sharing.hpp"

namespace tally::advisor {
namespace {

struct scanner {
  const program& code;
  const function& f;
  changes found;
  short_list<id, 8> callees;

  void scan(const node& n) {
    found.moves_storage |= may_move_storage(code, n);
    switch (n.kind) {
      case node_kind::assign:
      case node_kind::update:
      case node_kind::modify:
        write(f.child(n, 0), steps_along(n));
        return;
      case node_kind::write_range:
        write_through(code.types[f.child(n, 0).type].pointee, true);
        return;
      case node_kind::address:
        if (f.child(n, 0).kind == node_kind::variable && is_scalar(f.child(n, 0))) {
          write(f.child(n, 0), false);
        }
        return;
      case node_kind::call:
        callees.push_back(static_cast<id>(n.value));
        return;
      case node_kind::unknown:
        found.anything = true;
        return;
      default:
        return;
    }
  }

  [[nodiscard]] bool is_scalar(const node& n) const {
    return code.types[n.type].kind != type_kind::aggregate;
  }

  // As `p += k` and `p = p + k` do.
  [[nodiscard]] bool steps_along(const node& store) const {
    if (store.kind != node_kind::assign) return store.kind == node_kind::update;
    const node& sum = f.child(store, 1);
    if (sum.kind != node_kind::binary || f.child(sum, 0).kind != node_kind::load) return false;
    const node& from = f.child(f.child(sum, 0), 0);
    return from.kind == node_kind::variable && from.value == f.child(store, 0).value;
  }

  void write(const node& place, bool is_step) {
    const id holder = variable_holding(f, place);
    if (place.kind == node_kind::sequence) {
      write(f.child(place, place.child_count - 1), false);
      return;
    }
    const bool is_whole = place.kind == node_kind::variable;
    if (holder != none && (is_whole || !is_scalar(place) || place.kind == node_kind::part)) {
      found.variables.push_back(holder);
      if (!is_step) found.reseated.push_back(holder);
    }
    if (is_whole) return;
    if (place.kind == node_kind::part) {
      write_through(none, false);
    } else if (place.kind == node_kind::member && is_scalar(place)) {
      found.fields.push_back(static_cast<id>(place.value));
    } else {
      write_through(place.type, place.kind == node_kind::pointee && !has_subscript(place));
    }
  }

  [[nodiscard]] bool has_subscript(const node& pointee) const {
    const node& sum = f.child(pointee, 0);
    return sum.kind == node_kind::binary && f.child(sum, 1).kind != node_kind::integer;
  }

  void write_through(id written, bool may_be_named) {
    const type_kind kind = written == none ? type_kind::nothing : code.types[written].kind;
    if (kind == type_kind::integer || kind == type_kind::pointer) {
      const std::size_t which = kind == type_kind::pointer ? 1 : 0;
      found.elements[which] = true;
      found.through_pointers[which] |= may_be_named;
    } else if (kind == type_kind::nothing) {
      found.aggregates = true;
      found.through_pointers = {true, true};
    } else if (kind == type_kind::aggregate && !code.types[written].only_floating) {
      found.aggregates = true;
    }
  }

  void add(const changes& more) {
    for (const auto list : {&changes::variables, &changes::reseated, &changes::fields}) {
      (found.*list).insert((found.*list).end(), (more.*list).begin(), (more.*list).end());
    }
    for (const std::size_t which : {0U, 1U}) {
      found.elements[which] |= more.elements[which];
      found.through_pointers[which] |= more.through_pointers[which];
    }
    found.aggregates |= more.aggregates;
    found.moves_storage |= more.moves_storage;
    found.anything |= more.anything;
  }
};

void make_set(short_list<id, 8>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
}

}  // namespace

changes changes::unknown() {
  changes all;
  all.anything = true;
  return all;
}

changes changes_in(const program& code, const function& f, std::span<const node> nodes,
                   const std::function<const changes&(id)>& of_callee) {
  scanner all{code, f, {}, {}};
  for (const node& n : nodes) all.scan(n);
  make_set(all.callees);
  for (const id callee : all.callees) all.add(of_callee(callee));
  for (auto* list : {&all.found.variables, &all.found.reseated, &all.found.fields}) make_set(*list);
  return std::move(all.found);
}

}  // namespace tally::advisor
