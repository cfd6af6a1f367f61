#include "analysis/trace.hpp"

#include <ranges>

namespace tally::advisor {
namespace {

constexpr std::size_t least_room = 128;
constexpr std::size_t most_room_moved = 50'000;

}  // namespace

std::size_t hash_value(const symbol& s) {
  return hash_of(s.kind, s.left, s.right, s.detail, s.if_true);
}
std::size_t hash_value(const location& l) { return hash_of(l.kind, l.parent, l.which, l.extent); }
std::size_t hash_value(const condition& c) { return hash_of(c.shape, c.left, c.right); }

void trace::for_each_table(auto&& visit) {
  const auto each = [&](auto&... tables) { (visit(tables), ...); };
  each(numbers, symbols, locations, conditions, notes, handles, covers, accesses, lineage_);
}

// Room that is given back is quicker than growth, and wastes less.
trace::trace(const program& whole, id which) : code(&whole), function(which) {
  const std::size_t room = std::max(whole.functions[which].nodes.size() / 3, least_room);
  for_each_table([&](auto& each) { each.reserve(room); });
}

void trace::shrink_to_fit() {
  // Whole pages that were never touched take no memory.
  if (accesses.capacity() > most_room_moved) return;
  for_each_table([](auto& each) { each.shrink_to_fit(); });
  loops.shrink_to_fit();
}

id trace::add(const symbol& s) {
  const id added = symbols.add(s);
  if (added == notes.count()) notes.emplace_back();
  return added;
}

id trace::fresh(symbol s) {
  s.detail = symbols.count();
  notes.emplace_back();
  return symbols.add_unique(s);
}

id trace::add(const location& l) {
  const id added = locations.add(l);
  if (added < lineage_.count()) return added;
  return lineage_.add(l.parent == none ? lineage{added, 0, {}}
                                       : lineage{root_of(l.parent), depth_of(l.parent) + 1, {}});
}

id trace::number(const polynomial& p) {
  if (!p.is_valid()) return opaque_number();
  const std::span<const term> terms = p.terms();
  if (terms.empty()) return number(p.constant());
  const id first = terms[0].symbols[0];
  const bool is_symbol = terms.size() == 1 && p.constant() == 0 && terms[0] == term::of(first);
  return is_symbol ? number_of(first) : numbers.add(p);
}

id trace::number(std::int64_t constant) {
  if (constant != 0 && constant != 1) {
    const polynomial p(constant);
    return p.is_valid() ? numbers.add(p) : opaque_number();
  }
  id& known = zero_and_one_[static_cast<std::size_t>(constant)];
  if (known == none) known = numbers.add_unique(polynomial(constant));
  return known;
}

id trace::number_of(id symbol) {
  id& known = notes[symbol].alone;
  if (known == none) known = numbers.add_unique(polynomial::of(symbol));
  return known;
}

id trace::pointer_of(id symbol, id element_type) {
  const id root = add(location{step_kind::pointee, none, symbol});
  return add(location{step_kind::index, root, number(0), none, element_type});
}

id trace::at_least_zero(const polynomial& p) {
  if (!p.is_valid() || (p.is_constant() && p.constant() >= 0)) return none;
  return conditions.add({condition::form::at_least_zero, number(p)});
}

id trace::both(id a, id b) {
  if (a == none || b == none) return std::max(a, b);
  return conditions.add({condition::form::both, a, b});
}

id trace::either(id a, id b) {
  return a == none || b == none ? none : conditions.add({condition::form::either, a, b});
}

location_path trace::path_of(id location) const {
  location_path path(static_cast<std::size_t>(depth_of(location)) + 1);
  for (id& step : std::views::reverse(path))
    step = std::exchange(location, locations[location].parent);
  return path;
}

const type& trace::type_of(id location) const {
  static const type anything{
      .kind = type_kind::aggregate, .pointer_fields = {}, .element_types = {}};
  const id which = locations[location].type;
  return which == none ? anything : code->types[which];
}

bool trace::is_copy_of_argument(id location) const {
  const id input = pointer_behind(location, symbol_kind::input);
  if (input == none) return false;
  const id parameter = code->functions[function].parameters[std::size_t(symbols[input].detail)];
  return code->types[code->variables[parameter].type].kind == type_kind::aggregate;
}

bool trace::is_on_heap(id location) const {
  while (location != none && !locations[location].is_on_heap) location = locations[location].parent;
  return location != none;
}

bool trace::is_out_parameter(id location) const {
  return pointer_behind(location, symbol_kind::input) != none && depth_of(location) == 1 &&
         locations[location].kind == step_kind::index &&
         numbers[locations[location].which].is_zero();
}

bool trace::is_in_lone_object(id location) const {
  const location_path path = path_of(location);
  return path.size() > 2 && locations[path[1]].kind == step_kind::index &&
         numbers[locations[path[1]].which].is_zero() && locations[path[2]].kind == step_kind::field;
}

bool trace::may_touch(id a, id b) const {
  if (root_of(a) != root_of(b)) return false;
  if (a == b) return true;
  const location_path one = path_of(a);
  const location_path other = path_of(b);
  for (std::size_t i = 1; i < std::min(one.size(), other.size()); ++i) {
    const location& x = locations[one[i]];
    const location& y = locations[other[i]];
    if (x.kind == step_kind::part || y.kind == step_kind::part) return true;
    if (x.kind != y.kind) return (x.kind == step_kind::field ? x : y).which != size_field;
    if (x.kind == step_kind::field && x.which != y.which) return false;
    if (x.kind == step_kind::index && !same_layout(x.type, y.type)) return true;
  }
  return true;
}

bool trace::same_layout(id type_a, id type_b) const {
  if (type_a == type_b) return true;
  if (type_a == none || type_b == none) return false;
  const type& a = code->types[type_a];
  const type& b = code->types[type_b];
  return a.kind == b.kind && a.kind != type_kind::aggregate && a.bytes == b.bytes;
}

bool trace::has_unknown(const polynomial& p) const {
  return p.any_symbol([&](id symbol) {
    const symbol_kind kind = symbols[symbol].kind;
    return kind == symbol_kind::input || kind == symbol_kind::load || kind == symbol_kind::opaque;
  });
}

bool trace::varies(const polynomial& p, id loop) const {
  return p.any_symbol([&](id symbol) { return symbol_varies(symbol, loop); });
}

bool trace::location_varies(id location, id loop) const {
  for (; location != none; location = locations[location].parent) {
    const auto& step = locations[location];
    if (step.kind == step_kind::pointee) return symbol_varies(step.which, loop);
    const bool is_range = step.kind == step_kind::range;
    if ((is_range || step.kind == step_kind::index) && varies(numbers[step.which], loop)) {
      return true;
    }
    if (is_range && varies(numbers[step.extent], loop)) return true;
  }
  return false;
}

bool trace::condition_varies(id fact, id loop) const {
  if (fact == none) return false;
  const condition& c = conditions[fact];
  if (c.shape == condition::form::bounds) return is_inside(c.left, loop);
  if (c.right == none) return varies(numbers[c.left], loop);
  return condition_varies(c.left, loop) || condition_varies(c.right, loop);
}

bool trace::is_behind_member(id location, id loop) const {
  const id load = pointer_behind(location, symbol_kind::load);
  if (load == none) return false;
  const auto is_moving_member = [&](id at) {
    return locations[at].kind == step_kind::field && location_varies(at, loop);
  };
  const id holder = symbols[load].left;
  return std::ranges::any_of(path_of(holder), is_moving_member) || is_behind_member(holder, loop);
}

bool trace::is_born_in(id location, id loop) const {
  short_list<id> seen;
  return is_born_in(location, loop, seen);
}

bool trace::is_born_in(id location, id loop, short_list<id>& seen) const {
  if (const id variable = variable_of(location); variable != none) {
    if (loop == none) return code->variables[variable].function == function;
    const id declared_in = about_root(location).declared_in;
    return declared_in != none && is_inside(declared_in, loop);
  }
  if (const id made = pointer_behind(location, symbol_kind::allocation); made != none) {
    return loop == none || symbol_varies(made, loop);
  }
  const id merged = pointer_behind(location, symbol_kind::merged);
  if (merged == none) return loop == none && is_copy_of_argument(location);
  if (std::ranges::find(seen, merged) != seen.end()) return true;
  seen.push_back(merged);
  // The loop's own join takes pointers from the iteration before.
  if (loop != none && symbols[merged].right == loop) return false;
  return std::ranges::all_of(notes[merged].sources, [&](id source) {
    return source == none || is_born_in(source, loop, seen);
  });
}

polynomial trace::resolved(id number) const {
  const auto is_counter = [&](id symbol) { return notes[symbol].equals != none; };
  const polynomial& given = numbers[number];
  if (!given.any_symbol(is_counter)) return given;
  polynomial plain = given.substitute([&](id symbol) {
    return is_counter(symbol) ? resolved(notes[symbol].equals) : polynomial::of(symbol);
  });
  if (!plain.is_valid()) plain = given;
  return plain;
}

void trace::resolve_counters() {
  // Outer counters come first, so this leaves little to follow.
  for (id s = 0; s < symbols.count(); ++s) {
    if (notes[s].equals == none) continue;
    const id plain = number(resolved(notes[s].equals));
    notes[s].equals = plain;
  }
  subscripts_.assign(static_cast<std::size_t>(numbers.count()), none);
  for (id at = 0; at < locations.count(); ++at) {
    const location& step = locations[at];
    if (step.kind != step_kind::index && step.kind != step_kind::range) continue;
    for (const id each : {step.which, step.extent}) {
      if (each != none && subscripts_[each] == none) subscripts_[each] = number(resolved(each));
    }
  }
}

}  // namespace tally::advisor
