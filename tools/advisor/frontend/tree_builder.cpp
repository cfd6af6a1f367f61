#include "frontend/tree_builder.hpp"

namespace tally::advisor {

tree_builder::tree_builder(linker& link, id owner) : link_(link), owner_(owner) {
  // Few functions need more than a node for every two bytes of their source.
  const std::size_t expected = (link.model().functions[owner].where.length / 2) + 16;
  nodes_.reserve(expected);
  children_.reserve(expected);
}

id tree_builder::result_of(id n) const {
  while (nodes_[n].kind == node_kind::sequence && nodes_[n].child_count > 0)
    n = child(n, nodes_[n].child_count - 1);
  return n;
}

bool tree_builder::is_place(id n) const { return nodes_[result_of(n)].kind <= node_kind::part; }

bool tree_builder::is_repeatable(id n) const {
  if (nodes_[n].kind >= node_kind::allocate) return false;
  for (id i = 0; i < nodes_[n].child_count; ++i)
    if (!is_repeatable(child(n, i))) return false;
  return true;
}

id tree_builder::make(node_kind kind, id type_id, ids children, std::int64_t value) {
  node& made = nodes_.emplace_back();
  made.kind = kind;
  made.type = type_id;
  made.where = here;
  made.value = value;
  made.first_child = children_.count();
  for (const id operand : children)
    if (operand != none) children_.push_back(operand);
  made.child_count = children_.count() - made.first_child;
  return nodes_.count() - 1;
}

id tree_builder::statement(node_kind kind, ids children, std::int64_t value) {
  return make(kind, link_.nothing(), children, value);
}

id tree_builder::sequence(ids children) {
  const id made = statement(node_kind::sequence, children);
  if (nodes_[made].child_count > 0) nodes_[made].type = type_of(children_.back());
  return made;
}

id tree_builder::do_while(id body, id condition) {
  const id made = statement(node_kind::loop, {sequence(), condition, sequence(), body});
  nodes_[made].tests_last = true;
  return made;
}

id tree_builder::after(ids steps, id last) {
  if (steps.empty()) return last;
  node_list all(steps);
  all.push_back(last);
  return sequence(all);
}

id tree_builder::named(id variable_id) {
  return make(node_kind::variable, link_.model().variables[variable_id].type, {}, variable_id);
}

id tree_builder::element(id type_id, id array, id index, id extent, bool is_on_heap) {
  const id made = make(node_kind::element, type_id, {array, index, extent});
  nodes_[made].is_on_heap = is_on_heap;
  return made;
}

id tree_builder::pointee(id pointer, id type_id) {
  if (nodes_[pointer].kind == node_kind::address && type_of(child(pointer, 0)) == type_id)
    return child(pointer, 0);
  return make(node_kind::pointee, type_id, {pointer});
}

id tree_builder::pointee(id pointer) {
  const id target = described(type_of(pointer)).pointee;
  return pointee(pointer, target == none ? link_.nothing() : target);
}

id tree_builder::member(id place, id field_id, id type_id) {
  return make(node_kind::member, type_id, {place}, field_id);
}

id tree_builder::zero(id type_id) {
  const type_kind kind = described(type_id).kind;
  const bool is_exact = kind == type_kind::integer || kind == type_kind::pointer;
  return make(is_exact ? node_kind::integer : node_kind::pure, type_id);
}

id tree_builder::opaque(id type_id, ids operands) {
  // As a double these bits are a NaN, which no literal is.
  const auto unique = (std::int64_t{owner_} << 28) + nodes_.count();
  return make(node_kind::pure, type_id, operands, -1 - unique);
}

id tree_builder::load(id place) {
  if (nodes_[place].kind == node_kind::sequence)
    return with_result(place, load(child(place, nodes_[place].child_count - 1)));
  const id made = make(node_kind::load, type_of(place), {place});
  nodes_[made].where = nodes_[place].where;
  return made;
}

id tree_builder::address(id place) {
  if (nodes_[place].kind == node_kind::pointee) return child(place, 0);
  return make(node_kind::address, link_.pointer_to(type_of(place)), {place});
}

id tree_builder::binary(operation op, id type_id, id left, id right, bool is_unsigned) {
  const id made = make(node_kind::binary, type_id, {left, right});
  nodes_[made].op = op;
  nodes_[made].is_unsigned = is_unsigned;
  return made;
}

id tree_builder::recast(id pointer, id type_id) {
  if (described(type_of(pointer)).pointee == described(type_id).pointee) return pointer;
  node source = nodes_[pointer];
  if (source.kind == node_kind::sequence && source.child_count > 0)
    return with_result(pointer, recast(child(pointer, source.child_count - 1), type_id));
  const bool is_untyped = described(source.type).pointee == link_.nothing();
  if (source.kind == node_kind::integer || (source.kind == node_kind::allocate && is_untyped)) {
    source.type = type_id;
    return nodes_.add(source);
  }
  return make(node_kind::recast, type_id, {pointer});
}

id tree_builder::update(operation op, id place, id value, bool is_postfix) {
  const id made = make(node_kind::update, type_of(place), {place, value});
  nodes_[made].op = op;
  nodes_[made].is_postfix = is_postfix;
  return made;
}

id tree_builder::modify(id place, bool moves_storage) {
  const id made = statement(node_kind::modify, {place});
  nodes_[made].moves_storage = moves_storage;
  return made;
}

id tree_builder::moving_storage(id call, bool does) {
  nodes_[nodes_[call].kind == node_kind::pointee ? child(call, 0) : call].moves_storage = does;
  return call;
}

id tree_builder::read_range(id pointer, id count) {
  return statement(node_kind::read_range, {pointer, count});
}

id tree_builder::write_range(id pointer, id count) {
  return statement(node_kind::write_range, {pointer, count});
}

id tree_builder::hidden(std::string_view state, id type_id, ids operands) {
  return make(node_kind::hidden, type_id, operands, link_.text(state));
}

id tree_builder::unknown(std::string_view question, id type_id, ids operands) {
  return make(node_kind::unknown, type_id, operands, link_.text(question));
}

id tree_builder::add_variable(std::string name, id type_id, storage kept) {
  return link_.model().variables.add(
      {.name = std::move(name), .type = type_id, .function = owner_, .kept = kept});
}

id tree_builder::declare(id variable_id, node_list& steps) {
  steps.push_back(statement(node_kind::declare, {}, variable_id));
  return named(variable_id);
}

id tree_builder::temporary(id type_id, node_list& steps) {
  return declare(add_variable({}, type_id, storage::temporary), steps);
}

id tree_builder::save(id value, node_list& steps) {
  if (nodes_[value].kind == node_kind::integer) return value;
  const id saved = temporary(type_of(value), steps);
  steps.push_back(assign(saved, value));
  return load(saved);
}

id tree_builder::keep(id value, node_list& steps) {
  return is_repeatable(value) ? value : save(value, steps);
}

id tree_builder::bind(id place, node_list& steps) {
  place = split(place, steps);
  return is_fixed(place) ? place : pointee(save(address(place), steps), type_of(place));
}

id tree_builder::anchor(id place, node_list& steps) {
  place = split(place, steps);
  return is_repeatable(place) ? place : bind(place, steps);
}

id tree_builder::as_place(id n) {
  if (is_place(n)) return n;
  const node value = nodes_[n];
  node_list steps;
  switch (value.kind) {
    case node_kind::load:
      return child(n, 0);
    case node_kind::sequence:
      if (value.child_count == 0) break;
      return with_result(n, as_place(child(n, value.child_count - 1)));
    case node_kind::select: {
      const id first = address(as_place(child(n, 1)));
      const id second = address(as_place(child(n, 2)));
      const id chosen =
          make(node_kind::select, link_.pointer_to(value.type), {child(n, 0), first, second});
      return pointee(chosen, value.type);
    }
    case node_kind::assign:
    case node_kind::update: {
      const id target = bind(child(n, 0), steps);
      steps.push_back(make(value.kind, value.type, {target, child(n, 1)}));
      nodes_.back().op = value.op;
      return after(steps, target);
    }
    default:
      break;
  }
  const id copy = temporary(value.type, steps);
  steps.push_back(assign(copy, n));
  return after(steps, copy);
}

id tree_builder::winner(id n) {
  const node extreme = nodes_[n];
  if (extreme.kind != node_kind::binary ||
      (extreme.op != operation::minimum && extreme.op != operation::maximum))
    return n;
  node_list steps;
  const id first = anchor(as_place(winner(child(n, 0))), steps);
  const id second = anchor(as_place(winner(child(n, 1))), steps);
  const id chosen =
      make(node_kind::select, link_.pointer_to(extreme.type),
           {opaque(extreme.type, {load(first), load(second)}), address(first), address(second)});
  return after(steps, pointee(chosen, extreme.type));
}

id tree_builder::discard(id n) {
  if (!is_place(n)) return n;
  switch (nodes_[n].kind) {
    case node_kind::variable:
      return sequence();
    case node_kind::element:
      return sequence({discard(child(n, 0)), child(n, 1)});
    case node_kind::sequence:
      return with_result(n, discard(child(n, nodes_[n].child_count - 1)));
    default:
      return discard(child(n, 0));
  }
}

void tree_builder::finish(id body, std::vector<id> parameters) {
  function& target = link_.model().functions[owner_];
  target.parameters = std::move(parameters);
  target.nodes.reserve(nodes_.size());
  target.children.reserve(children_.size());
  target.body = copy_into(target, body);
}

id tree_builder::with_result(id sequence_id, id result) {
  const node old = nodes_[sequence_id];
  node_list steps;
  for (id i = 0; i + 1 < old.child_count; ++i) steps.push_back(child(sequence_id, i));
  steps.push_back(result);
  const id made = sequence(steps);
  nodes_[made].where = old.where;
  return made;
}

// Moves all of a sequence to `steps` but its result.
id tree_builder::split(id n, node_list& steps) const {
  while (nodes_[n].kind == node_kind::sequence && nodes_[n].child_count > 0) {
    const id last = nodes_[n].child_count - 1;
    for (id i = 0; i < last; ++i) steps.push_back(child(n, i));
    n = child(n, last);
  }
  return n;
}

// Whether no assignment can make it name other memory.
bool tree_builder::is_fixed(id place) const {
  const node_kind kind = nodes_[place].kind;
  if (kind == node_kind::variable) return true;
  const id base = child(place, 0);
  if (kind == node_kind::member || kind == node_kind::part) return is_fixed(base);
  if (kind != node_kind::pointee || nodes_[base].kind != node_kind::load) return false;
  const node& pointer = nodes_[child(base, 0)];
  return pointer.kind == node_kind::variable &&
         link_.model().variables[static_cast<id>(pointer.value)].is_reference;
}

id tree_builder::copy_into(function& target, id n) const {
  const id first = target.children.count();
  const id count = nodes_[n].child_count;
  for (id i = 0; i < count; ++i) target.children.push_back(none);
  for (id i = 0; i < count; ++i) {
    const id operand = copy_into(target, child(n, i));
    target.children[first + i] = operand;
  }
  target.nodes.emplace_back(nodes_[n]).first_child = first;
  return target.nodes.count() - 1;
}

}  // namespace tally::advisor
