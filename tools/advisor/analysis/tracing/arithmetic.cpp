#include "analysis/tracing/arithmetic.hpp"

#include <bit>

namespace tally::advisor {
namespace {

polynomial unknown_function(trace& t, operation op, id left, id right) {
  return polynomial::of(t.add(symbol{symbol_kind::function, left, right, std::int64_t(op)}));
}

polynomial divided(trace& t, symbol_kind rounding, id dividend, std::int64_t divisor) {
  const polynomial& a = t.numbers[dividend];
  if (divisor == 1) return a;
  const bool rounds_down = rounding == symbol_kind::floor_quotient;
  if (a.is_constant()) {
    return polynomial(a.constant() / divisor - (rounds_down && a.constant() % divisor < 0 ? 1 : 0));
  }
  // One form for floor(-x / d) and -ceil(x / d), so that they are seen to be equal.
  if (rounds_down && a.terms()[0].coefficient < 0) {
    return divided(t, rounding, t.number(a * -1 + (divisor - 1)), divisor) * -1;
  }
  return polynomial::of(t.add(symbol{rounding, dividend, none, divisor}));
}

// From one of the newest facts of a guard.
bool is_plainly_at_least_zero(const trace& t, const polynomial& p, id guard) {
  constexpr int facts_tried = 4;
  const polynomial wanted = p.reduced();
  for (int i = 0; i < facts_tried && guard != none; ++i) {
    const condition& link = t.conditions[guard];
    const bool is_link = link.shape == condition::form::both;
    const condition& fact = is_link ? t.conditions[link.right] : link;
    if (fact.shape == condition::form::at_least_zero &&
        wanted.distance_from(t.numbers[fact.left].reduced()).value_or(-1) >= 0) {
      return true;
    }
    guard = is_link ? link.left : none;
  }
  return false;
}

// The operators that are linear, or nearly, when their right operand is this constant.
std::optional<polynomial> by_constant(trace& t, operation op, id left, std::int64_t right) {
  const polynomial a = t.numbers[left];
  const bool is_shift = right >= 0 && right < 31;
  if (op == operation::shift_left && is_shift) return a * (std::int64_t{1} << right);
  if (op == operation::shift_right && is_shift) {
    return divided(t, symbol_kind::floor_quotient, left, std::int64_t{1} << right);
  }
  if (right <= 0) return std::nullopt;
  if (op == operation::divide) return divided(t, symbol_kind::quotient, left, right);
  if (op == operation::remainder) return a - divided(t, symbol_kind::quotient, left, right) * right;
  if (op == operation::bit_and && std::has_single_bit(std::uint64_t(right) + 1)) {
    return a - divided(t, symbol_kind::floor_quotient, left, right + 1) * (right + 1);
  }
  return std::nullopt;
}

// `k / n * n + k % n` is k, which a collapsed loop nest relies on.
polynomial with_division_undone(trace& t, const polynomial& sum) {
  for (const term& each : sum.terms()) {
    const symbol rest = t.symbols[each.symbols[0]];
    if (rest.kind != symbol_kind::remainder || degree(each.symbols) > 1) continue;
    const polynomial quotient = unknown_function(t, operation::divide, rest.left, rest.right);
    const polynomial nothing =
        t.numbers[rest.left] - quotient * t.numbers[rest.right] - polynomial::of(each.symbols[0]);
    polynomial plain = sum.plus(nothing, each.coefficient);
    const id divided = quotient.terms()[0].symbols[0];
    if (plain.is_valid() && !plain.any_symbol([&](id s) { return s == divided; })) return plain;
  }
  return sum;
}

id extreme(trace& t, operation op, id left, id right) {
  const bool is_minimum = op == operation::minimum;
  if (const auto gap = t.numbers[left].distance_from(t.numbers[right])) {
    return (*gap < 0) == is_minimum ? left : right;
  }
  return t.number_of(t.add(symbol{is_minimum ? symbol_kind::minimum : symbol_kind::maximum,
                                  std::min(left, right), std::max(left, right)}));
}

}  // namespace

id calculate(trace& t, operation op, id left, id right) {
  const polynomial& a = t.numbers[left];
  const polynomial& b = t.numbers[right];
  if (op == operation::add) return t.number(with_division_undone(t, a + b));
  if (op == operation::subtract) return t.number(a - b);
  if (op == operation::multiply) return t.number(a * b);
  if (op == operation::minimum || op == operation::maximum) return extreme(t, op, left, right);
  if (b.is_constant()) {
    if (const auto result = by_constant(t, op, left, b.constant())) return t.number(*result);
  }
  if (op == operation::remainder) {
    return t.number_of(t.add(symbol{symbol_kind::remainder, left, right}));
  }
  return t.number(unknown_function(t, op, left, right));
}

id floor_divide(trace& t, id dividend, std::int64_t positive_divisor) {
  return t.number(divided(t, symbol_kind::floor_quotient, dividend, positive_divisor));
}

id divide(trace& t, id dividend, id divisor, id guard) {
  const polynomial& by = t.numbers[divisor];
  if (by.is_constant() && by.constant() > 0 &&
      is_plainly_at_least_zero(t, t.numbers[dividend], guard)) {
    return floor_divide(t, dividend, by.constant());
  }
  return calculate(t, operation::divide, dividend, divisor);
}

test compare(trace& t, operation op, const polynomial& left_minus_right) {
  const polynomial& gap = left_minus_right;
  if (!gap.is_valid()) return {};
  const polynomial reversed = gap * -1;
  if (op == operation::less) return {t.at_least_zero(reversed - 1), t.at_least_zero(gap), true};
  if (op == operation::less_equal) {
    return {t.at_least_zero(reversed), t.at_least_zero(gap - 1), true};
  }
  test equal{none, t.at_least_zero(polynomial(-1)), true};
  if (!gap.is_constant()) {
    equal.if_true = t.conditions.add({condition::form::zero, t.number(gap)});
    equal.if_false = t.either(t.at_least_zero(gap - 1), t.at_least_zero(reversed - 1));
  } else if (gap.constant() != 0) {
    equal = equal.negated();
  }
  return op == operation::equal ? equal : equal.negated();
}

test conjoin(trace& t, const test& a, const test& b) {
  return {t.both(a.if_true, b.if_true), t.either(a.if_false, b.if_false), a.is_exact && b.is_exact};
}

id choose(trace& t, const test& outcome, id if_true, id if_false) {
  if (if_true == if_false) return if_true;
  symbol chosen{symbol_kind::guess, if_true, if_false, 0, outcome.if_true, outcome.if_false};
  if (!outcome.is_exact) return t.number_of(t.fresh(chosen));
  if (outcome.if_true == none) return if_true;
  if (outcome.if_false == none) return if_false;
  chosen.kind = symbol_kind::choice;
  return t.number_of(t.add(chosen));
}

id somewhere_in(trace& t, id whole) {
  if (t.locations[whole].kind == step_kind::part) return whole;
  return t.add(location{step_kind::part, whole});
}

id array_around(trace& t, id pointer) {
  // Programs run from one row into the next, and from one member into the next.
  while (t.locations[pointer].extent != none) pointer = t.locations[pointer].parent;
  const location& step = t.locations[pointer];
  const bool is_whole = step.parent == none || step.kind == step_kind::part;
  return somewhere_in(t, is_whole ? pointer : step.parent);
}

id advance(trace& t, id pointer, id elements) {
  if (t.numbers[elements].is_zero()) return pointer;
  location step = t.locations[pointer];
  if (step.kind != step_kind::index || t.type_of(pointer).kind == type_kind::nothing) {
    return array_around(t, pointer);
  }
  step.which = calculate(t, operation::add, step.which, elements);
  return t.add(step);
}

id recast(trace& t, id pointer, id element_type) {
  location step = t.locations[pointer];
  if (element_type == none || t.same_layout(step.type, element_type)) return pointer;
  const type& wanted = t.code->types[element_type];
  if (wanted.kind == type_kind::nothing) return pointer;
  // From a base class or a first member, back to the whole.
  for (id at = pointer; t.locations[at].kind == step_kind::field;) {
    at = t.locations[at].parent;
    if (t.locations[at].type == element_type) return at;
  }
  if (step.kind != step_kind::index || step.extent != none) return array_around(t, pointer);
  if (!t.numbers[step.which].is_zero()) {
    const std::int64_t bytes = t.type_of(pointer).bytes;
    if (bytes == 0 || wanted.bytes == 0 || bytes % wanted.bytes != 0) {
      return array_around(t, pointer);
    }
    step.which = t.number(t.numbers[step.which] * (bytes / wanted.bytes));
  }
  step.type = element_type;
  return t.add(step);
}

id pointer_difference(trace& t, id to, id from) {
  const location a = t.locations[to];
  const location b = t.locations[from];
  if (a.kind != step_kind::index || b.kind != step_kind::index || !t.same_layout(a.type, b.type)) {
    return t.opaque_number();
  }
  polynomial gap = t.numbers[a.which] - t.numbers[b.which];
  if (a.parent != b.parent) {
    const auto [low, high] = std::minmax(a.parent, b.parent);
    const id between = t.add(symbol{symbol_kind::distance, high, low, a.type});
    gap = gap.plus(polynomial::of(between), a.parent == high ? 1 : -1);
  }
  return t.number(gap);
}

}  // namespace tally::advisor
