#include "analysis/idioms.hpp"

#include <algorithm>
#include <unordered_map>

#include "analysis/algebra/polynomial.hpp"

namespace tally::advisor {
namespace {

struct function_notes {
  bool is_visited = false;
  bool is_pure = false;                   // it changes nothing but its own variables
  operation combines = operation::plain;  // if it only returns this of its two parameters
};

struct whole_program {
  program& code;
  const sharing& shared;
  table<function_notes> notes;
};

class rewriter {
 public:
  rewriter(whole_program& all, id which)
      : all_(all), code_(all.code), which_(which), f_(all.code.functions[which]) {}

  static const function_notes& visit(whole_program& all, id which) {
    if (!std::exchange(all.notes[which].is_visited, true) &&
        all.code.functions[which].body != none) {
      rewriter(all, which).rewrite_body();
    }
    return all.notes[which];
  }

 private:
  void rewrite_body() {
    rewrite(f_.body);
    all_.notes[which_].is_pure = is_quiet(f_.body, true);
    all_.notes[which_].combines = combiner();
  }

  [[nodiscard]] id child(id parent, id i) const {
    return f_.children[f_.nodes[parent].first_child + i];
  }
  [[nodiscard]] bool is(id n, node_kind kind) const { return f_.nodes[n].kind == kind; }
  [[nodiscard]] bool is(id n, operation op) const {
    return is(n, node_kind::binary) && f_.nodes[n].op == op;
  }

  void become(id n, node_kind kind, operation op, std::initializer_list<id> children) {
    node& changed = f_.nodes[n];
    changed.kind = kind;
    changed.op = op;
    changed.value = 0;
    changed.first_child = f_.children.count();
    changed.child_count = static_cast<id>(children.size());
    f_.children.insert(f_.children.end(), children);
  }

  // A block of one statement is that statement.
  [[nodiscard]] id bare(id n) const {
    while (is(n, node_kind::sequence) && f_.nodes[n].child_count == 1) n = child(n, 0);
    return n;
  }

  [[nodiscard]] bool is_own(id place) const {
    while (is(place, node_kind::element) || is(place, node_kind::member)) place = child(place, 0);
    return is(place, node_kind::variable) &&
           code_.variables[static_cast<id>(f_.nodes[place].value)].function == which_;
  }

  // Whether it has no effect, or none but on the function's own variables.
  [[nodiscard]] bool is_quiet(id n, bool but_for_own) const {
    const node& here = f_.nodes[n];
    switch (here.kind) {
      case node_kind::assign:
      case node_kind::update:
      case node_kind::modify:
        if (!is_own(child(n, 0)) || !(but_for_own || is_temporary(child(n, 0)))) return false;
        break;
      case node_kind::call:
        if (!all_.notes[static_cast<id>(here.value)].is_pure) return false;
        break;
      case node_kind::write_range:
      case node_kind::allocate:
      case node_kind::hidden:
      case node_kind::unknown:
      case node_kind::stop:
        return false;
      default:
        break;
    }
    return std::ranges::all_of(f_.children_of(here),
                               [&](id c) { return is_quiet(c, but_for_own); });
  }

  [[nodiscard]] bool is_temporary(id place) const {
    return is(place, node_kind::variable) &&
           code_.variables[static_cast<id>(f_.nodes[place].value)].kept == storage::temporary;
  }

  [[nodiscard]] bool is_alike(id a, id b) const {
    const node& x = f_.nodes[a];
    const node& y = f_.nodes[b];
    return x.kind == y.kind && x.op == y.op && x.value == y.value &&
           std::ranges::equal(f_.children_of(x), f_.children_of(y),
                              [&](id c, id d) { return is_alike(c, d); });
  }
  [[nodiscard]] bool is_same(id a, id b) const { return is_alike(a, b) && is_quiet(a, false); }
  [[nodiscard]] bool is_load_of(id n, id place) const {
    return is(n, node_kind::load) && is_same(child(n, 0), place);
  }

  // What `test ? chosen : other` is, if that is an extreme of the two.
  [[nodiscard]] operation extreme(id test, id chosen, auto&& is_other) const {
    if (!is(test, operation::less) && !is(test, operation::less_equal)) return operation::plain;
    if (code_.types[f_.nodes[chosen].type].kind == type_kind::pointer) return operation::plain;
    if (is_same(child(test, 0), chosen) && is_other(child(test, 1))) return operation::minimum;
    if (is_same(child(test, 1), chosen) && is_other(child(test, 0))) return operation::maximum;
    return operation::plain;
  }

  void rewrite(id n) {
    id previous = none;
    for (id i = 0; i < f_.nodes[n].child_count; ++i) {
      rewrite(child(n, i));
      if (is(n, node_kind::sequence)) follow_temporary(std::exchange(previous, child(n, i)), n, i);
    }
    switch (f_.nodes[n].kind) {
      case node_kind::select:
        rewrite_select(n);
        return;
      case node_kind::branch:
        rewrite_branch(n);
        return;
      case node_kind::loop:
        rewrite_skipped_store(bare(child(n, 3)));
        return;
      case node_kind::call:
        rewrite_call(n);
        return;
      case node_kind::assign:
        mark_accumulation(n, none);
        return;
      default:
        return;
    }
  }

  void rewrite_select(id n) {
    const id a = child(n, 1);
    const id b = child(n, 2);
    const operation op = extreme(child(n, 0), a, [&](id other) { return is_same(other, b); });
    if (op != operation::plain) become(n, node_kind::binary, op, {a, b});
  }

  // `if (x > m) m = x` is `m = max(m, x)`, and `if (c && x > m) m = x` is `if (c) m = max(m, x)`.
  void rewrite_branch(id n) {
    const id store = bare(child(n, 1));
    if (f_.nodes[n].child_count != 2 || !is(store, node_kind::assign)) return;
    const id test = child(n, 0);
    if (store_extreme(store, test)) {
      become(n, node_kind::sequence, operation::plain, {store});
      return;
    }
    if (!is(test, operation::logical_and) || !is_quiet(test, false)) return;
    for (const id side : {0, 1}) {
      if (store_extreme(store, child(test, side))) {
        become(n, node_kind::branch, operation::plain, {child(test, 1 - side), store});
        return;
      }
    }
  }

  // At the end of a loop's body, `if (x < m) continue; m = x;` is `m = max(m, x)`.
  void rewrite_skipped_store(id body) {
    const id count = f_.nodes[body].child_count;
    if (!is(body, node_kind::sequence) || count < 2) return;
    const id skip = bare(child(body, count - 2));
    const id store = bare(child(body, count - 1));
    if (is(skip, node_kind::branch) && f_.nodes[skip].child_count == 2 &&
        is(bare(child(skip, 1)), node_kind::next) && is(store, node_kind::assign) &&
        store_extreme(store, child(skip, 0), false)) {
      become(skip, node_kind::sequence, operation::plain, {});
    }
  }

  // For a store that runs when the test has that outcome.
  bool store_extreme(id store, id test, bool outcome = true) {
    const id place = child(store, 0);
    const id candidate = child(store, 1);
    const operation op = extreme(test, candidate, [&](id old) { return is_load_of(old, place); });
    if (op == operation::plain) return false;
    f_.nodes[test].op =
        (op == operation::minimum) == outcome ? operation::minimum : operation::maximum;
    f_.nodes[test].type = f_.nodes[candidate].type;
    become(store, node_kind::assign, operation::plain, {place, test});
    mark_accumulation(store, none);
    return true;
  }

  // A scalar that binds to a reference is passed as its address.
  void rewrite_call(id n) {
    const auto callee = static_cast<id>(f_.nodes[n].value);
    const operation op = visit(all_, callee).combines;
    if (op == operation::plain || f_.nodes[n].child_count != 2) return;
    const auto is_reference = [&](id i) {
      return code_.variables[code_.functions[callee].parameters[std::size_t(i)]].is_reference;
    };
    if ((is_reference(0) && !is(child(n, 0), node_kind::address)) ||
        (is_reference(1) && !is(child(n, 1), node_kind::address))) {
      return;
    }
    for (const id i : {0, 1}) {
      if (!is_reference(i)) continue;
      f_.nodes[child(n, i)].kind = node_kind::load;
      f_.nodes[child(n, i)].type = f_.nodes[child(child(n, i), 0)].type;
    }
    become(n, node_kind::binary, op, {child(n, 0), child(n, 1)});
  }

  [[nodiscard]] bool is_parameter(id n, std::size_t which) const {
    if (!is(n, node_kind::load)) return false;
    id place = child(n, 0);
    const id parameter = f_.parameters[which];
    if (code_.variables[parameter].is_reference) {
      if (!is(place, node_kind::pointee) || !is(child(place, 0), node_kind::load)) return false;
      place = child(child(place, 0), 0);
    }
    return is(place, node_kind::variable) && f_.nodes[place].value == parameter;
  }

  [[nodiscard]] bool are_parameters(id a, id b) const {
    return (is_parameter(a, 0) && is_parameter(b, 1)) || (is_parameter(a, 1) && is_parameter(b, 0));
  }

  [[nodiscard]] id returned_by(id statement) const {
    const id n = bare(statement);
    return is(n, node_kind::give_back) && f_.nodes[n].child_count == 1 ? child(n, 0) : none;
  }

  // `return a + b`, or `if (a > b) return a; [else] return b;`
  [[nodiscard]] operation combiner() const {
    if (f_.parameters.size() != 2) return operation::plain;
    const id body = bare(f_.body);
    if (const id result = returned_by(body); result != none) {
      const operation op = f_.nodes[result].op;
      const bool commutes = op == operation::add || op == operation::multiply ||
                            (op >= operation::bit_and && op <= operation::maximum);
      const bool combines = is(result, op) && commutes &&
                            code_.types[f_.nodes[result].type].kind != type_kind::pointer &&
                            are_parameters(child(result, 0), child(result, 1));
      return combines ? op : operation::plain;
    }
    const bool is_pair = is(body, node_kind::sequence) && f_.nodes[body].child_count == 2;
    const id fork = is_pair ? bare(child(body, 0)) : body;
    if (!is(fork, node_kind::branch) || f_.nodes[fork].child_count != (is_pair ? 2 : 3)) {
      return operation::plain;
    }
    const id a = returned_by(child(fork, 1));
    const id b = returned_by(is_pair ? child(body, 1) : child(fork, 2));
    if (a == none || b == none || !are_parameters(a, b)) return operation::plain;
    return extreme(child(fork, 0), a, [&](id other) { return is_same(other, b); });
  }

  // `t = s + x; s = t;` accumulates, if nothing else reads `t`.
  void follow_temporary(id before, id block, id i) {
    const id store = bare(child(block, i));
    if (before == none || !is(store, node_kind::assign) || f_.nodes[store].op != operation::plain) {
      return;
    }
    while (is(before, node_kind::sequence) && f_.nodes[before].child_count > 0) {
      before = child(before, f_.nodes[before].child_count - 1);
    }
    if (is(before, node_kind::assign) && is(child(before, 0), node_kind::variable) &&
        is_own(child(before, 0))) {
      mark_accumulation(store, before);
    }
  }

  // Every mention of a variable but as the target of an assignment, lambdas' included.
  int uses_of(std::int64_t variable) {
    if (uses_.empty()) {
      for (const node& n : f_.nodes) {
        if (n.kind == node_kind::variable) ++uses_[n.value];
        if (n.kind == node_kind::assign && f_.child(n, 0).kind == node_kind::variable) {
          --uses_[f_.child(n, 0).value];
        }
      }
    }
    return all_.shared.variables[static_cast<id>(variable)].is_captured ? 2 : uses_[variable];
  }

  struct accumulation {
    id place = none;
    id temporary = none;  // an assignment just before
    operation op = operation::plain;
    short_list<id> loads;
  };

  void mark_accumulation(id store, id temporary) {
    accumulation found{child(store, 0), temporary, operation::plain, {}};
    const type& kept = code_.types[f_.nodes[found.place].type];
    if (kept.kind != type_kind::integer && kept.kind != type_kind::floating) return;
    id whole = child(store, 1);
    const bool narrows = is(whole, node_kind::convert) && kept.kind == type_kind::integer &&
                         code_.types[f_.nodes[child(whole, 0)].type].kind == type_kind::integer;
    if (narrows) whole = child(whole, 0);
    if (kept.is_bool) whole = without_test(whole);
    if (!accumulates(whole, found) || found.op == operation::plain) return;
    const bool survives_narrowing =
        found.op != operation::minimum && found.op != operation::maximum;
    const bool suits_bool = is_logical(found.op) || found.op == operation::bit_and ||
                            found.op == operation::bit_or || found.op == operation::bit_xor;
    if ((narrows && !survives_narrowing && !all_fit(whole, kept)) ||
        (kept.is_bool && !suits_bool)) {
      return;
    }
    // What a logical operator skips depends on the running value, and a temporary's is stale if
    // the statement changes its place again.
    if ((is_logical(found.op) || temporary != none) && !is_quiet(whole, false)) return;
    f_.nodes[store].op = found.op;
    for (const id load : found.loads) f_.nodes[load].is_accumulator = true;
  }

  // Whether the operands of a minimum or a maximum were no wider than its narrow result.
  [[nodiscard]] bool all_fit(id n, const type& kept) const {
    if (is(n, operation::minimum) || is(n, operation::maximum)) {
      return all_fit(child(n, 0), kept) && all_fit(child(n, 1), kept);
    }
    const type& given = code_.types[f_.nodes[n].type];
    return given.bytes == kept.bytes && given.is_unsigned == kept.is_unsigned;
  }

  [[nodiscard]] bool is_zero(id n) const {
    return (is(n, node_kind::integer) || is(n, node_kind::pure)) && f_.nodes[n].value == 0 &&
           f_.nodes[n].child_count == 0;
  }

  [[nodiscard]] id without_test(id n) const {
    return is(n, operation::not_equal) && is(child(n, 1), node_kind::integer) &&
                   is_zero(child(n, 1))
               ? child(n, 0)
               : n;
  }

  // Whether `n` is the place's own value, combined with others by one operator.
  bool accumulates(id n, accumulation& found) {
    if (is_load_of(n, found.place)) {
      found.loads.push_back(n);
      return true;
    }
    if (found.temporary != none && is_load_of(n, child(found.temporary, 0))) {
      const id source = std::exchange(found.temporary, none);
      return uses_of(f_.nodes[child(source, 0)].value) == 1 && is_quiet(child(source, 1), false) &&
             accumulates(child(source, 1), found);
    }
    if (is(n, node_kind::select)) {
      return accumulates(child(n, 1), found) && accumulates(child(n, 2), found);
    }
    if (!is(n, node_kind::binary)) return false;
    const node& here = f_.nodes[n];
    const bool negates = here.op == operation::subtract && is_zero(child(n, 0));
    const operation op =
        reduction_by(negates ? operation::multiply : here.op, code_.types[here.type]);
    if (op == operation::plain || (found.op != operation::plain && found.op != op)) return false;
    for (id side = 0; side < (op == here.op || negates ? 2 : 1); ++side) {
      accumulation attempt = found;
      attempt.op = op;
      if (accumulates(is_logical(op) ? without_test(child(n, side)) : child(n, side), attempt)) {
        found = attempt;
        return true;
      }
    }
    return false;
  }

  whole_program& all_;
  const program& code_;
  id which_;
  function& f_;
  std::unordered_map<std::int64_t, int> uses_;
};

}  // namespace

operation reduction_by(operation op, const type& operand) {
  if (operand.kind != type_kind::integer && operand.kind != type_kind::floating) {
    return operation::plain;
  }
  if (op == operation::subtract) return operation::add;
  if (op == operation::divide && operand.kind == type_kind::floating) return operation::multiply;
  const bool associates = op == operation::add || op == operation::multiply ||
                          (op >= operation::bit_and && op <= operation::logical_or);
  return associates ? op : operation::plain;
}

void recognize_idioms(program& code, const sharing& shared) {
  whole_program all{code, shared, table<function_notes>(code.functions.size())};
  for (id f = 0; f < code.functions.count(); ++f) rewriter::visit(all, f);
}

}  // namespace tally::advisor
