#include "rewrite/allocations.hpp"

namespace tally::advisor {
namespace {

constexpr int deepest_search = 32;

// A name on the loop's side of a call or a store, and its value on the other side.
struct alias {
  polynomial name;
  polynomial value;
};

// Counts are polynomials of atoms that have stopped changing, so they hold from there on.
class length_finder {
 public:
  length_finder(const subject& all, const store_index& stores, places& names)
      : all_(all), stores_(stores), names_(names) {}

  span origin;

  // Of what a pointer in this area points to, as seen at `here`.
  polynomial behind(id holder, site here) {
    if (holder == none || ++steps_ > deepest_search * deepest_search) return unknown_number();
    const area place = names_.areas[holder];
    if (place.shape == area::form::member) return behind_field(holder, here);
    if (place.shape != area::form::variable) return unknown_number();
    if (all_.code.variables[place.which].function == none) return behind_global(holder, here);
    std::set<id> met;
    std::vector<polynomial> counts;
    add_sources(holder, here, met, counts);
    return agreed(counts);
  }

 private:
  [[nodiscard]] const node& at(site where) const { return all_.at(where); }
  [[nodiscard]] site child(site parent, id i) const { return all_.child(parent, i); }
  [[nodiscard]] const type& type_at(site where) const { return all_.code.types[at(where).type]; }
  [[nodiscard]] std::span<const site> stores_of(id which) const {
    return stores_.of(names_.areas[which]);
  }

  static polynomial agreed(const std::vector<polynomial>& counts) {
    const bool agrees =
        std::ranges::all_of(counts, [&](const polynomial& p) { return p == counts.front(); });
    return agrees && !counts.empty() ? counts.front() : unknown_number();
  }

  // The area of a place with no subscript in it, or none.
  id area_at(site place) {
    place = all_.result_of(place);
    const auto which = id(at(place).value);
    if (at(place).kind == node_kind::variable) return names_.of_variable(which);
    if (at(place).kind == node_kind::pointee) return object_behind(child(place, 0));
    const id owner = at(place).kind == node_kind::member ? area_at(child(place, 0)) : none;
    return owner == none ? none : names_.inside(owner, area::form::member, which);
  }

  id object_behind(site pointer) {
    if (at(pointer).kind == node_kind::address) return area_at(child(pointer, 0));
    const id holder = at(pointer).kind == node_kind::load ? area_at(child(pointer, 0)) : none;
    return holder == none ? none : names_.inside(holder, area::form::pointee);
  }

  // The branches and loops around a node.
  [[nodiscard]] std::vector<site> controls_around(site inner) const {
    std::vector<site> controls;
    site here{inner.function, all_.code.functions[inner.function].body};
    while (here.node > inner.node) {
      if (at(here).kind >= node_kind::branch && at(here).kind <= node_kind::multiway) {
        controls.push_back(here);
      }
      // A node comes just after the subtrees of its children.
      id next = 0;
      while (next < at(here).child_count && child(here, next).node < inner.node) ++next;
      if (next == at(here).child_count) break;
      here = child(here, next);
    }
    return controls;
  }

  [[nodiscard]] bool comes_before(site first, site second) const {
    const std::vector<site> around = controls_around(second);
    return first.node < second.node && std::ranges::none_of(
                                           controls_around(first),
                                           [&](site control) {
                                             return at(control).kind == node_kind::loop &&
                                                    std::ranges::count(around, control) > 0;
                                           });
  }

  // Whether a store in another function can be made only before `here`, in this run of its
  // function.
  [[nodiscard]] bool is_called_before(id writer, site here) const {
    const function& f = all_.code.functions[here.function];
    bool is_before = true;
    all_.walk({here.function, f.body}, [&](site call) {
      if (at(call).kind != node_kind::call || comes_before(call, here)) return;
      is_before = is_before && !all_.called_from(here.function, at(call).where).contains(writer);
    });
    return is_before;
  }

  [[nodiscard]] bool is_settled(id which, site here) const {
    for (; which != none; which = names_.areas[which].parent) {
      const area& place = names_.areas[which];
      if (place.shape != area::form::member && place.shape != area::form::variable) continue;
      if (is_out_of_sight(place)) return false;
      const auto is_over = [&](site store) {
        // To take a struct's address changes none of its fields.
        if (at(store).kind == node_kind::address) {
          return type_at(child(store, 0)).kind == type_kind::aggregate;
        }
        return store.function == here.function ? comes_before(store, here)
                                               : is_called_before(store.function, here);
      };
      if (!std::ranges::all_of(stores_.of(place), is_over)) return false;
    }
    return true;
  }

  [[nodiscard]] bool is_out_of_sight(const area& place) const {
    return !all_.shared.is_whole_program &&
           (place.shape == area::form::member || all_.code.variables[place.which].is_external);
  }

  // The only store that sets an area, if it is surely made in this function.
  std::optional<site> only_store(id which, site here) {
    const std::span<const site> all = stores_of(which);
    if (all.size() != 1 || at(all[0]).kind != node_kind::assign ||
        all[0].function != here.function || area_at(child(all[0], 0)) != which) {
      return std::nullopt;
    }
    const std::vector<site> around = controls_around(here);
    const auto is_shared = [&](site control) { return std::ranges::count(around, control) > 0; };
    const area& place = names_.areas[which];
    const bool is_parameter = place.shape == area::form::variable &&
                              all_.code.variables[place.which].kept == storage::parameter;
    if (is_parameter || !std::ranges::all_of(controls_around(all[0]), is_shared)) {
      return std::nullopt;
    }
    return all[0];
  }

  polynomial value_in(id which, site here) {
    if (which == none || names_.areas[which].has_elements() || !is_settled(which, here)) {
      return unknown_number();
    }
    const std::optional<site> store = only_store(which, here);
    const polynomial given = store ? value_of(child(*store, 1)) : unknown_number();
    return given.is_valid() ? given : names_.value_in(which);
  }

  polynomial value_of(site n) {
    n = all_.result_of(n);
    if (type_at(n).kind != type_kind::integer || ++steps_ > deepest_search * deepest_search) {
      return unknown_number();
    }
    if (auto known = names_.constant(n)) return *known;
    if (at(n).kind == node_kind::load) return value_in(area_at(child(n, 0)), n);
    if (at(n).kind != node_kind::binary) return unknown_number();
    return places::combine(at(n).op, value_of(child(n, 0)), value_of(child(n, 1)));
  }

  polynomial allocated(site n) {
    origin = at(n).where;
    const auto size = allocation_size(at(n).value);
    if (size == allocation_size::unknown) return unknown_number();
    if (size == allocation_size::elements) return value_of(child(n, 0));
    polynomial bytes(1);
    for (id i = size == allocation_size::bytes_in_last ? at(n).child_count - 1 : 0;
         i < at(n).child_count; ++i) {
      bytes = bytes * value_of(child(n, i));
    }
    const std::int64_t each = all_.code.types[type_at(n).pointee].bytes;
    if (each <= 0 || !bytes.is_valid()) return unknown_number();
    polynomial count(bytes.constant() / each);
    for (term part : bytes.terms()) {
      part.coefficient = std::int32_t(part.coefficient / each);
      if (part.coefficient != 0) count = count + polynomial(part);
    }
    return count * each == bytes ? count : unknown_number();
  }

  // For the address of an array's first element.
  polynomial declared(site n) {
    const site first = child(n, 0);
    if (at(first).kind != node_kind::element || value_of(child(first, 1)) != polynomial()) {
      return unknown_number();
    }
    const site array = child(first, 0);
    origin = at(array).where;
    const auto given = at(array).kind == node_kind::variable
                           ? all_.written.extents.find(id(at(array).value))
                           : all_.written.extents.end();
    if (given != all_.written.extents.end()) {
      origin = given->second.constant;
      if (auto named = names_.constant(given->second.constant)) return *named;
      if (given->second.variable != none) return extent_in(given->second.variable, array);
    }
    const std::int64_t each = type_at(first).bytes;
    const bool has_size = !at(first).is_on_heap && each > 0 && type_at(array).bytes > 0;
    return has_size ? polynomial(type_at(array).bytes / each) : unknown_number();
  }

  // The variable must have settled before the array's declaration.
  polynomial extent_in(id variable, site array) {
    std::optional<site> declaration;
    all_.walk({array.function, all_.code.functions[array.function].body}, [&](site n) {
      if (at(n).kind == node_kind::declare && at(n).value == at(array).value) declaration = n;
    });
    return declaration ? value_in(names_.of_variable(variable), *declaration) : unknown_number();
  }

  // Adds nothing for a null pointer. Local pointers may be swapped, so all that flow into one
  // count.
  void add_value(site n, std::set<id>& met, std::vector<polynomial>& counts) {
    n = all_.result_of(n);
    const node_kind kind = at(n).kind;
    if (kind == node_kind::integer) return;
    const id holder = kind == node_kind::load ? area_at(child(n, 0)) : none;
    if (holder != none && names_.areas[holder].shape == area::form::variable &&
        all_.code.variables[names_.areas[holder].which].function != none) {
      add_sources(holder, n, met, counts);
    } else if (kind == node_kind::allocate) {
      counts.push_back(allocated(n));
    } else {
      counts.push_back(kind == node_kind::address ? declared(n) : behind(holder, n));
    }
  }

  void add_sources(id local, site here, std::set<id>& met, std::vector<polynomial>& counts) {
    if (!met.insert(local).second) return;
    const id variable = names_.areas[local].which;
    if (all_.code.variables[variable].kept == storage::parameter) {
      counts.push_back(from_callers(variable, here.function));
    }
    for (const site store : stores_of(local)) {
      if (at(store).kind == node_kind::assign && store.function == here.function) {
        add_value(child(store, 1), met, counts);
      } else {
        counts.push_back(unknown_number());
      }
    }
  }

  polynomial length_at(site pointer) {
    std::set<id> met;
    std::vector<polynomial> counts;
    add_value(pointer, met, counts);
    return agreed(counts);
  }

  // With nothing in it but aliases, constants, and globals that have settled by `here`.
  polynomial translated(const polynomial& count, const std::vector<alias>& aliases, site here) {
    const auto is_shared = [&](id symbol) {
      const id held = names_.atoms[symbol].held_in;
      return held == none || (all_.code.variables[names_.variable_of(held)].function == none &&
                              is_settled(held, here));
    };
    const auto is_foreign = [&](id symbol) { return !is_shared(symbol); };
    if (!count.is_valid() || !count.any_symbol(is_foreign)) return count;
    for (const alias& each : aliases) {
      if (!each.value.is_valid() || !each.value.any_symbol(is_foreign)) continue;
      const polynomial times = count.quotient(each.value);
      const polynomial rest = count - times * each.value;
      if (rest.is_valid() && !times.any_symbol(is_foreign) && !rest.any_symbol(is_foreign)) {
        return times * each.name + rest;
      }
    }
    return count.substitute([&](id symbol) {
      for (const alias& each : aliases) {
        if (const auto gap = each.value.distance_from(polynomial::of(symbol)))
          return each.name - *gap;
      }
      return is_shared(symbol) ? polynomial::of(symbol) : unknown_number();
    });
  }

  // The integer fields that this function sets in `object`, under their names in `view`.
  void add_fields(id object, id view, site here, bool must_be_over, std::vector<alias>& aliases) {
    for (id field = size_field + 1; field < all_.code.fields.count(); ++field) {
      if (stores_.of({area::form::member, none, field}).empty()) continue;
      const id inner = names_.inside(object, area::form::member, field);
      const std::optional<site> store = only_store(inner, here);
      polynomial given = must_be_over ? value_in(inner, here) : unknown_number();
      if (!must_be_over && store) given = value_of(child(*store, 1));
      if (!must_be_over && !given.is_valid()) given = value_in(inner, here);
      if (given.is_valid() && (must_be_over || store)) {
        aliases.push_back({names_.value_in(names_.inside(view, area::form::member, field)), given});
      }
    }
  }

  std::vector<alias> aliases_at(site call, const function& callee) {
    std::vector<alias> aliases;
    for (id i = 0; i < id(callee.parameters.size()); ++i) {
      const id variable = callee.parameters[std::size_t(i)];
      const id parameter = names_.of_variable(variable);
      if (!stores_of(parameter).empty()) continue;
      const site argument = child(call, i);
      aliases.push_back({names_.value_in(parameter), value_of(argument)});
      const type& passed = all_.code.types[all_.code.variables[variable].type];
      const id object = object_behind(argument);
      if (object != none && passed.kind == type_kind::pointer &&
          all_.code.types[passed.pointee].kind == type_kind::aggregate) {
        add_fields(object, names_.inside(parameter, area::form::pointee), call, true, aliases);
      }
    }
    return aliases;
  }

  polynomial from_callers(id parameter, id owner) {
    const function& callee = all_.code.functions[owner];
    const auto position =
        id(std::ranges::find(callee.parameters, parameter) - callee.parameters.begin());
    if (callee.is_address_taken || (callee.is_external && !all_.shared.is_whole_program) ||
        position == id(callee.parameters.size()) || ++depth_ > deepest_search) {
      return unknown_number();
    }
    std::vector<polynomial> counts;
    for (const site call : all_.calls_of(owner)) {
      const polynomial count = length_at(child(call, position));
      counts.push_back(translated(count, aliases_at(call, callee), call));
    }
    --depth_;
    return agreed(counts);
  }

  // The one store that gives a field or a global anything but null.
  std::optional<site> only_allocation(id holder) {
    std::optional<site> found;
    if (is_out_of_sight(names_.areas[holder])) return found;
    for (const site store : stores_of(holder)) {
      if (at(store).kind != node_kind::assign) return std::nullopt;
      if (at(child(store, 1)).kind == node_kind::integer) continue;
      if (std::exchange(found, store)) return std::nullopt;
    }
    return found;
  }

  polynomial behind_field(id holder, site here) {
    const std::optional<site> store = only_allocation(holder);
    const id made_in = store ? area_at(child(*store, 0)) : none;
    if (made_in == none || !store) return unknown_number();
    std::vector<alias> aliases;
    add_fields(names_.areas[made_in].parent, names_.areas[holder].parent, *store, false, aliases);
    const polynomial count = translated(length_at(child(*store, 1)), aliases, *store);
    return as_seen_at(count, *store, here);
  }

  polynomial behind_global(id holder, site here) {
    const std::optional<site> store = only_allocation(holder);
    if (!store) return unknown_number();
    std::vector<alias> aliases;
    for (id variable = 0; variable < all_.code.variables.count(); ++variable) {
      if (all_.code.variables[variable].kept != storage::global) continue;
      const id global = names_.of_variable(variable);
      if (only_store(global, *store)) {
        aliases.push_back({names_.value_in(global), value_in(global, *store)});
      }
    }
    return as_seen_at(translated(length_at(child(*store, 1)), aliases, *store), *store, here);
  }

  // A global in a count must not change apart from the allocation.
  polynomial as_seen_at(const polynomial& count, site store, site here) {
    if (!count.is_valid()) return count;
    return count.substitute([&](id symbol) {
      const id held = names_.atoms[symbol].held_in;
      if (held == none) return polynomial::of(symbol);
      const auto is_beside = [&](site other) { return other.function == store.function; };
      return std::ranges::all_of(stores_of(held), is_beside) ? value_in(held, here)
                                                             : unknown_number();
    });
  }

  const subject& all_;
  const store_index& stores_;
  places& names_;
  int depth_ = 0;
  int steps_ = 0;
};

}  // namespace

store_index::store_index(const subject& all)
    : variables_(all.code.variables.size()), fields_(all.code.fields.size()) {
  for (id f = 0; f < all.code.functions.count(); ++f) {
    if (all.code.functions[f].body == none) continue;
    all.walk({f, all.code.functions[f].body}, [&](site n) {
      const node_kind kind = all.at(n).kind;
      if (kind != node_kind::assign && kind != node_kind::update && kind != node_kind::address &&
          kind != node_kind::modify) {
        return;
      }
      const node& place = all.at(all.result_of(all.child(n, 0)));
      if (place.kind == node_kind::variable) variables_[id(place.value)].push_back(n);
      if (place.kind == node_kind::member) fields_[id(place.value)].push_back(n);
    });
  }
}

std::span<const site> store_index::of(const area& place) const {
  if (place.has_elements()) return {};
  return (place.shape == area::form::variable ? variables_ : fields_)[place.which];
}

std::optional<array_length> length_of(id area, const subject& all, const store_index& stores,
                                      site loop, places& names) {
  length_finder finder(all, stores, names);
  const polynomial count = finder.behind(names.areas[area].parent, loop);
  const auto is_out_of_scope = [&](id symbol) {
    const id held = names.atoms[symbol].held_in;
    return held != none && !names.can_spell(held);
  };
  if (!count.is_valid() || count.any_symbol(is_out_of_scope)) return std::nullopt;
  return array_length{count, finder.origin};
}

}  // namespace tally::advisor
