#include "analysis/idioms.hpp"
#include "analysis/tracing/tracer.hpp"

namespace tally::advisor {
namespace {

bool is_test(operation op) { return op >= operation::logical_and; }

// Such as a hash's multiplier, or -1 as an addend, with which unsigned arithmetic wraps by design.
bool is_large(const polynomial& p) {
  constexpr std::int64_t large = 1 << 24;
  return std::abs(p.constant()) > INT32_MAX || std::ranges::any_of(p.terms(), [](const term& t) {
           return std::abs(t.coefficient) >= large;
         });
}

bool may_be_negative(const polynomial& p) {
  return p.constant() < 0 ||
         std::ranges::any_of(p.terms(), [](const term& t) { return t.coefficient < 0; });
}

}  // namespace

value tracer::variable_place(id variable) {
  const auto& named = code_.variables[variable];
  const bool is_copy = named.kept == storage::parameter && named.function == t_.function &&
                       code_.types[named.type].kind == type_kind::aggregate;
  if (!is_copy) {
    return {none, t_.add(location{step_kind::variable, none, variable, none, named.type})};
  }
  // Its pointers are those of the caller's aggregate, so it is traced as if that were passed.
  const auto number = std::ranges::find(f_.parameters, variable) - f_.parameters.begin();
  return {none, t_.pointer_of(t_.add(symbol{symbol_kind::input, none, none, number}), named.type)};
}

id tracer::pointer_in(const value& v, id element_type) {
  if (v.pointer == none) return t_.pointer_of(t_.fresh({symbol_kind::opaque}), element_type);
  return recast(t_, v.pointer, element_type);
}

value tracer::element_place(id n) {
  const node& here = f_.nodes[n];
  value place = place_of(child(n, 0));
  const id index = number_in(evaluate(child(n, 1)));
  const id extent = here.child_count > 2 ? evaluate(child(n, 2)).number : none;
  if (t_.locations[place.pointer].kind == step_kind::part) return place;
  place.pointer =
      t_.add(location{step_kind::index, place.pointer, index, extent, here.type, here.is_on_heap});
  return place;
}

value tracer::place_of(id n) {
  const node& here = f_.nodes[n];
  value place;
  switch (here.kind) {
    case node_kind::variable:
      return variable_place(static_cast<id>(here.value));
    case node_kind::element:
      return element_place(n);
    case node_kind::pointee:
      place = evaluate(child(n, 0));
      return {none, pointer_in(place, here.type), place.handle};
    case node_kind::member:
    case node_kind::part:
      place = place_of(child(n, 0));
      if (here.kind == node_kind::part || t_.locations[place.pointer].kind == step_kind::part) {
        return {none, somewhere_in(t_, place.pointer), place.handle};
      }
      place.pointer =
          t_.add(location{step_kind::field, place.pointer, id(here.value), none, here.type});
      return place;
    case node_kind::sequence:
      for (id i = 0; i + 1 < here.child_count; ++i) run(child(n, i));
      if (here.child_count > 0) return place_of(child(n, here.child_count - 1));
      break;
    default:
      evaluate(n);
  }
  return {none, pointer_in({}, here.type)};
}

id tracer::record(access_kind kind, const value& place, id n) {
  access& made = t_.accesses.emplace_back();
  made.kind = kind;
  made.location = place.pointer;
  made.handle = place.handle;
  made.guard = guard_;
  made.is_conditional = is_conditional_;
  made.covers = made.touches_memory() ? memory_.covers_of(place.pointer) : none;
  made.loop = loop_;
  made.node = n;
  made.origin = f_.nodes[n].where;
  return t_.accesses.count() - 1;
}

void tracer::record_unknown(id n, id text, id callee, std::span<const value> operands) {
  for (const value& operand : operands) {
    memory_.escape(operand);
    if (operand.pointer != none) t_.exposed_places.push_back(operand.pointer);
  }
  access& made = t_.accesses[record(access_kind::unknown, {}, n)];
  made.location = text;
  made.stored = callee;
  memory_.expect(changes::unknown());
  if (f_.nodes[n].moves_storage) memory_.note_moved_storage();
}

value tracer::evaluate(id n) {
  const node& here = f_.nodes[n];
  switch (here.kind) {
    case node_kind::integer:
      return type_of(n).kind == type_kind::integer ? value{t_.number(here.value)} : value();
    case node_kind::load: {
      const value place = place_of(child(n, 0));
      if (!here.is_accumulator) record(access_kind::read, place, child(n, 0));
      return memory_.read(place, here.type);
    }
    case node_kind::address:
      return place_of(child(n, 0));
    case node_kind::binary:
      return evaluate_binary(n);
    case node_kind::select: {
      const test outcome = evaluate_test(child(n, 0));
      std::array<value, 2> arms;
      fork(outcome, [&](bool holds) { arms[holds ? 0 : 1] = evaluate(child(n, holds ? 1 : 2)); });
      memory_.new_join();
      return memory_.merge_values(arms, here.type, outcome);
    }
    case node_kind::convert:
    case node_kind::recast:
      return convert(n);
    case node_kind::assign:
      return assign(n, true);
    case node_kind::update:
      return update(n, true);
    case node_kind::call:
      return call(n);
    case node_kind::sequence:
      for (id i = 0; i + 1 < here.child_count; ++i) run(child(n, i));
      return here.child_count == 0 ? value() : evaluate(child(n, here.child_count - 1));
    case node_kind::pure:
    case node_kind::allocate:
    case node_kind::hidden:
    case node_kind::unknown:
      return run_library(n);
    default:
      run(n);
      return memory_.anything(here.type);
  }
}

value tracer::run_library(id n) {
  const node& here = f_.nodes[n];
  short_list<value> operands;
  for (const id operand : f_.children_of(here)) operands.push_back(evaluate(operand));
  const auto text = static_cast<id>(here.value);
  if (here.kind == node_kind::unknown) {
    record_unknown(n, text, none, {operands.data(), operands.size()});
  } else if (here.kind == node_kind::hidden) {
    record(access_kind::write, {none, t_.add(location{step_kind::hidden, none, text})}, n);
  } else if (here.type != none && type_of(n).kind == type_kind::integer && !operands.empty() &&
             operands.size() <= 2 && operands[0].number != none && operands.back().number != none) {
    const symbol result{symbol_kind::function, operands[0].number, operands.back().number,
                        here.value};
    return {t_.number_of(t_.add(result))};
  }
  const bool is_new = here.kind == node_kind::allocate;
  return memory_.anything(here.type, is_new ? symbol_kind::allocation : symbol_kind::foreign);
}

value tracer::convert(id n) {
  value operand = evaluate(child(n, 0));
  const type& wanted = type_of(n);
  if (f_.nodes[n].kind == node_kind::recast) {
    if (operand.pointer != none) operand.pointer = recast(t_, operand.pointer, wanted.pointee);
    return operand;
  }
  memory_.escape(operand);
  if (operand.number == none || wanted.kind != type_kind::integer) {
    return memory_.anything(f_.nodes[n].type);
  }
  const polynomial& number = t_.numbers[operand.number];
  const std::int64_t largest = wanted.bytes >= 4 ? INT32_MAX : INT8_MAX;
  if (number.is_constant() && number.constant() >= 0 && number.constant() <= largest)
    return operand;
  if (wanted.bytes < 4) {
    const symbol cut{symbol_kind::function, operand.number, none, -f_.nodes[n].type};
    return {t_.number_of(t_.add(cut))};
  }
  return {as_unsigned(operand.number)};
}

// A negative number becomes a huge one. A loop's counter and bound are taken not to.
id tracer::as_unsigned(id number) {
  if (is_testing_loop_) return number;
  const test is_negative = compare(t_, operation::less, polynomial(t_.numbers[number]));
  const id huge = t_.add(symbol{symbol_kind::wrapped, number});
  return choose(t_, is_negative, t_.number_of(huge), number);
}

id tracer::unsigned_operand(id number) {
  return may_be_negative(t_.numbers[number]) ? as_unsigned(number) : number;
}

value tracer::combine(operation op, const value& left, const value& right, id result_type) {
  const type& result = code_.types[result_type];
  if (result.kind == type_kind::pointer) {
    if (op != operation::add && op != operation::subtract) return memory_.anything(result_type);
    const id distance = calculate(t_, op, t_.number(0), number_in(right));
    return {none, advance(t_, pointer_in(left, result.pointee), distance), left.handle};
  }
  if (result.kind != type_kind::integer) return {};
  if (op == operation::subtract && left.pointer != none && right.pointer != none) {
    return {pointer_difference(t_, left.pointer, right.pointer)};
  }
  if (left.number == none || right.number == none || is_test(op)) return {t_.opaque_number()};
  const bool minds_sign = op != operation::add && op != operation::subtract &&
                          op != operation::multiply && op != operation::bit_and;
  if (result.is_unsigned && minds_sign) {
    const id dividend = unsigned_operand(left.number);
    return {calculate(t_, op, dividend, unsigned_operand(right.number))};
  }
  if (op == operation::divide) return {divide(t_, left.number, right.number, guard_)};
  const id exact = calculate(t_, op, left.number, right.number);
  if (!result.is_unsigned || !is_large(t_.numbers[exact])) return {exact};
  const symbol wrapped{symbol_kind::function, left.number, right.number, std::int64_t(op)};
  return {t_.number_of(t_.add(wrapped))};
}

value tracer::evaluate_binary(id n) {
  const node& here = f_.nodes[n];
  if (is_test(here.op)) {
    const test outcome = evaluate_test(n);
    return {choose(t_, outcome, t_.number(1), t_.number(0))};
  }
  const value left = evaluate(child(n, 0));
  return combine(here.op, left, evaluate(child(n, 1)), here.type);
}

test tracer::evaluate_comparison(id n) {
  const node& here = f_.nodes[n];
  const bool has_real_bound = real_bound_.first == child(n, 0) || real_bound_.first == child(n, 1);
  const auto operand = [&](id side) {
    if (!has_real_bound) return evaluate(side);
    if (side != real_bound_.first) return evaluate(child(side, 0));
    run(side);
    return value{real_bound_.second};
  };
  const value left = operand(child(n, 0));
  const value right = operand(child(n, 1));
  if (left.pointer != none && right.pointer != none) {
    return compare(t_, here.op,
                   polynomial(t_.numbers[pointer_difference(t_, left.pointer, right.pointer)]));
  }
  if (left.number == none || right.number == none) return {};
  const id a = here.is_unsigned ? unsigned_operand(left.number) : left.number;
  const id b = here.is_unsigned ? unsigned_operand(right.number) : right.number;
  return compare(t_, here.op, t_.numbers[a] - t_.numbers[b]);
}

test tracer::evaluate_test(id n) {
  const node& here = f_.nodes[n];
  if (here.kind != node_kind::binary || !is_test(here.op)) {
    const value tested = evaluate(n);
    if (tested.number == none) return {};
    return compare(t_, operation::not_equal, polynomial(t_.numbers[tested.number]));
  }
  if (here.op == operation::logical_and || here.op == operation::logical_or) {
    // By De Morgan's law, `or` is `and` with every outcome turned round.
    const auto turned = [&](const test& outcome) {
      return here.op == operation::logical_or ? outcome.negated() : outcome;
    };
    const test left = turned(evaluate_test(child(n, 0)));
    test right;
    fork(left, [&](bool holds) {
      if (holds) right = turned(evaluate_test(child(n, 1)));
    });
    return turned(conjoin(t_, left, right));
  }
  const node& zero = f_.child(here, 1);
  if (here.op >= operation::equal && zero.kind == node_kind::integer && zero.value == 0) {
    const test outcome = evaluate_test(child(n, 0));
    return here.op == operation::equal ? outcome.negated() : outcome;
  }
  return evaluate_comparison(n);
}

void tracer::note_copy(id source) {
  const node& here = f_.nodes[source];
  if (here.kind == node_kind::load && type_of(source).has_pointers_inside()) {
    const id holder = variable_holding(f_, f_.child(here, 0));
    if (holder == none || code_.variables[holder].kept != storage::temporary) {
      t_.copied_types.push_back(here.type);
    }
  }
}

void tracer::store(id n, const value& place, const value& stored, operation reduces) {
  const bool is_plain = reduces == operation::plain;
  const id position = record(is_plain ? access_kind::write : access_kind::update, place, n);
  t_.accesses[position].op = reduces;
  const bool is_pointer = t_.type_of(place.pointer).kind == type_kind::pointer;
  t_.accesses[position].stored = is_pointer ? stored.pointer : stored.number;
  const id covers_before = memory_.covers_of(place.pointer);
  memory_.write(place.pointer, stored, position, first_access_of_loop());
  // A reduction's running value is no more the iteration's own for being updated.
  if (!is_plain) memory_.set_covers(t_.root_of(place.pointer), covers_before);
  const id variable = t_.variable_of(place.pointer);
  // A promise made in one branch says nothing of the rest of the function.
  if (stored.pointer != none && variable != none && code_.variables[variable].is_restrict &&
      guard_ == none) {
    t_.about_root(stored.pointer).is_restricted = true;
  }
}

value tracer::assign(id n, bool is_used) {
  const value stored = evaluate(child(n, 1));
  const value place = place_of(child(n, 0));
  const operation reduces = f_.nodes[n].op;
  if (reduces != operation::plain && is_used) record(access_kind::read, place, child(n, 0));
  note_copy(child(n, 1));
  if (t_.locations[place.pointer].kind == step_kind::part &&
      (stored.pointer != none || type_of(child(n, 1)).has_pointers_inside())) {
    t_.exposed_places.push_back(place.pointer);
  }
  store(child(n, 0), place, stored, reduces);
  return stored;
}

value tracer::update(id n, bool is_used) {
  const node& here = f_.nodes[n];
  const value operand = evaluate(child(n, 1));
  const value place = place_of(child(n, 0));
  const id kept_type = f_.child(here, 0).type;
  const type& kept = code_.types[kept_type];
  const bool truncates =
      kept.kind == type_kind::integer && type_of(child(n, 1)).kind != type_kind::integer;
  const bool is_bitwise = here.op >= operation::bit_and && here.op <= operation::bit_xor;
  const bool associates = !truncates && (!kept.is_bool || is_bitwise);
  const operation reduces = associates ? reduction_by(here.op, kept) : operation::plain;
  if (reduces == operation::plain || is_used) record(access_kind::read, place, child(n, 0));

  const value old = memory_.read(place, kept_type);
  const bool wraps_soon = kept.kind == type_kind::integer && kept.bytes < 4;
  const value stored =
      wraps_soon ? memory_.anything(kept_type) : combine(here.op, old, operand, kept_type);
  store(child(n, 0), place, stored, reduces);
  return here.is_postfix ? old : stored;
}

void tracer::touch_range(id n) {
  const node& here = f_.nodes[n];
  const bool writes = here.kind == node_kind::write_range;
  const value start = evaluate(child(n, 0));
  const id count = here.child_count > 1 ? number_in(evaluate(child(n, 1))) : none;
  if (start.pointer == none) return;
  const id first = pointer_in(start, type_of(child(n, 0)).pointee);
  const access_kind kind = writes ? access_kind::write : access_kind::read;
  const location step = t_.locations[first];

  if (count != none && t_.numbers[count] == polynomial(1)) {
    const id position = record(kind, {none, first, start.handle}, n);
    if (writes) memory_.write(first, memory_.anything(step.type), position, first_access_of_loop());
  } else if (count == none || step.kind != step_kind::index) {
    record(kind, {none, array_around(t_, first), start.handle}, n);
    if (writes) memory_.may_write(array_around(t_, first));
  } else {
    const id sweep = t_.number_of(t_.fresh({symbol_kind::sweep}));
    const id last = t_.number(t_.numbers[count] - 1);
    const id position = record(kind, {none, advance(t_, first, sweep), start.handle}, n);
    t_.accesses[position].guard =
        t_.both(guard_, t_.at_least_zero(t_.numbers[last] - t_.numbers[sweep]));
    const id end = calculate(t_, operation::add, step.which, last);
    const location all{step_kind::range, step.parent, step.which, end, step.type, step.is_on_heap};
    if (writes) memory_.write(t_.add(all), {}, position, first_access_of_loop());
  }
}

}  // namespace tally::advisor
