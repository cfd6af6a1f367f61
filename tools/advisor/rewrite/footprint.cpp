#include "rewrite/footprint.hpp"

#include <fmt/core.h>

#include "analysis/idioms.hpp"

namespace tally::advisor {
namespace {

// Calls are entered anew at each place, which can double the work at each level.
constexpr std::int64_t most_nodes = 4'000'000;

// A place, or the pointer to it.
struct reference {
  enum class origin : std::uint8_t { lost, own, outside };

  origin from = origin::lost;
  id variable = none;  // if it is the whole of one
  id area = none;
  polynomial index;
  bool is_inside = false;
  bool is_nested = false;
  std::string name;
  bool is_pointee = false;      // no member has been taken since the last pointer
  bool is_subscripted = false;  // the same for a subscript

  [[nodiscard]] bool is_outside() const { return from == origin::outside; }
};

reference own() { return {.from = reference::origin::own, .index = {}, .name = {}}; }

struct value {
  polynomial number = unknown_number();
  reference pointer;
};

value number(polynomial p) { return {std::move(p), {}}; }
value pointer(reference to) { return {unknown_number(), std::move(to)}; }

class walker {
 public:
  walker(const subject& all, site loop, places& names) : all_(all), names_(names), loop_(loop) {}

  footprint walk() && {
    count_stores(loop_);
    evaluate(loop_);
    return std::move(found_);
  }

 private:
  [[nodiscard]] const node& at(site where) const { return all_.at(where); }
  [[nodiscard]] site child(site parent, id i) const { return all_.child(parent, i); }
  [[nodiscard]] type_kind kind_of(site where) const { return all_.code.types[at(where).type].kind; }
  [[nodiscard]] bool is_in_callee() const { return !stack_.empty(); }
  [[nodiscard]] id variable_at(site place) const {
    return at(place).kind == node_kind::variable ? id(at(place).value) : none;
  }
  [[nodiscard]] id variable_loaded_by(site n) const {
    return at(n).kind == node_kind::load ? variable_at(child(n, 0)) : none;
  }

  // Only a variable with one store has one meaning, whatever the path.
  void count_stores(site root) {
    if (!counted_.insert(root).second) return;
    all_.walk(root, [&](site n) {
      const node_kind kind = at(n).kind;
      if (kind != node_kind::assign && kind != node_kind::update && kind != node_kind::address) {
        return;
      }
      const id variable = variable_at(child(n, 0));
      if (variable == none) return;
      if (kind == node_kind::address) {
        escaped_.insert(variable);
      } else {
        stores_[variable] += kind == node_kind::assign ? 1 : 2;
      }
    });
  }

  void note_mention(id which, site n) {
    const auto written = all_.written.functions.find(n.function);
    if (written != all_.written.functions.end() &&
        written->second.class_names.contains(at(n).where) && !names_.areas[which].has_elements()) {
      found_.of_class_type.insert(which);
    }
    if (is_in_callee()) {
      found_.named_in_callees.insert(which);
    } else if (!found_.mentions[which].contains(at(n).where)) {
      found_.mentions[which].merge(all_.repeats_of(n, at(loop_).where));
    }
  }

  // Whether it is one object with a name, and not one of many elements.
  [[nodiscard]] bool is_named(const reference& r) const {
    if (!r.is_outside() || r.is_inside) return false;
    const area::form shape = names_.areas[r.area].shape;
    return shape != area::form::elements && (shape != area::form::pointee || r.index.is_zero());
  }

  reference variable_place(site n) {
    const auto which = id(at(n).value);
    reference found = own();
    found.variable = which;
    if (born_.contains(which)) return found;
    found.from = reference::origin::outside;
    found.area = names_.of_variable(which);
    found.name = all_.code.variables[which].name;
    note_mention(found.area, n);
    return found;
  }

  reference member_place(site n) {
    reference found = place(child(n, 0));
    found.variable = none;
    if (!found.is_outside()) return found;
    const auto field = id(at(n).value);
    if (const std::string& word = all_.code.fields[field].name;
        !word.empty() && field != size_field) {
      const bool is_reference = names_.is_referent(found.area) && !found.is_inside;
      const char* link = found.is_pointee && !is_reference ? "->" : ".";
      found.name =
          found.name == "this" ? word : found.name + (found.is_subscripted ? "[]." : link) + word;
      found.is_pointee = found.is_subscripted = false;
    }
    if (!is_named(found)) {
      found.is_inside = true;
      return found;
    }
    found.area = names_.inside(found.area, area::form::member, field);
    note_mention(found.area, n);
    return found;
  }

  reference element_place(site n) {
    reference found = place(child(n, 0));
    const polynomial index = evaluate(child(n, 1)).number;
    found.variable = none;
    found.is_subscripted = true;
    if (!found.is_outside()) return found;
    // What a pointer points to is a row, unless it is a container.
    const bool is_row = names_.areas[found.area].shape == area::form::pointee &&
                        !names_.is_referent(found.area) && !at(n).is_on_heap;
    if (!is_named(found) || is_row) {
      found.is_nested |= at(n).is_on_heap;
      found.is_inside = true;
      return found;
    }
    found.area = names_.inside(found.area, area::form::elements);
    found.index = index;
    if (at(n).is_on_heap) found_.on_heap.insert(found.area);
    note_mention(found.area, n);
    return found;
  }

  reference place(site n) {
    switch (at(n).kind) {
      case node_kind::variable:
        return variable_place(n);
      case node_kind::member:
        return member_place(n);
      case node_kind::element:
        return element_place(n);
      case node_kind::pointee:
        return evaluate(child(n, 0)).pointer;
      case node_kind::part: {
        reference found = place(child(n, 0));
        found.variable = none;
        found.is_inside = true;
        return found;
      }
      default:
        for (id i = 0; i + 1 < at(n).child_count; ++i) evaluate(child(n, i));
        return place(child(n, at(n).child_count - 1));
    }
  }

  void touch(const reference& r, use_kind kind, site n, operation op = operation::plain) {
    if (r.from == reference::origin::own) return;
    (r.is_outside() ? found_.uses : found_.lost)
        .push_back({kind, op, r.name, r.area, r.index, r.is_inside, r.is_nested, is_certain_,
                    is_in_callee(), counter_, n, child(n, 0)});
  }

  value load(site n) {
    const reference from = place(child(n, 0));
    touch(from, at(n).is_accumulator ? use_kind::accumulator : use_kind::read, n);
    if (from.variable != none && (!from.is_outside() || stores_.contains(from.variable))) {
      return escaped_.contains(from.variable) ? value() : held_[from.variable];
    }
    if (!from.is_outside()) return {};
    if (kind_of(n) == type_kind::integer) {
      return is_named(from) ? number(names_.value_in(from.area)) : value();
    }
    if (kind_of(n) != type_kind::pointer) return {};
    reference target = from;
    target.variable = none;
    target.is_pointee = true;
    if (is_named(from)) {
      target.area = names_.inside(from.area, area::form::pointee);
      target.index = polynomial();
      target.is_subscripted = false;
    } else {
      target.is_inside = target.is_nested = true;
    }
    return pointer(target);
  }

  static reference somewhere_in(reference r) {
    r.index = unknown_number();
    r.variable = none;
    r.is_subscripted = true;
    return r;
  }

  static reference either(const reference& a, const reference& b) {
    if (a.from != b.from || a.area != b.area || a.name != b.name) return {};
    reference found = somewhere_in(a);
    found.is_inside |= b.is_inside;
    found.is_nested |= b.is_nested;
    return found;
  }

  void hold(id variable, value given, site n) {
    if (stores_[variable] <= 1) {
      held_[variable] = std::move(given);
      return;
    }
    // A pointer may move within its array. An earlier read in a loop would miss any other change.
    const auto [known, is_first] =
        held_.try_emplace(variable, pointer(somewhere_in(given.pointer)));
    if (is_first ||
        all_.code.types[all_.code.variables[variable].type].kind != type_kind::pointer) {
      return;
    }
    known->second.pointer = either(known->second.pointer, given.pointer);
    if (known->second.pointer.from == reference::origin::lost) {
      found_.gap = at(n).where;
    }
  }

  value store(site n) {
    const node& here = at(n);
    value given = evaluate(child(n, 1));
    const reference to = place(child(n, 0));
    const bool is_update = here.kind == node_kind::update;
    const operation op = is_update ? reduction_by(here.op, all_.code.types[here.type]) : here.op;
    touch(to, is_update || op != operation::plain ? use_kind::update : use_kind::write, n, op);
    if (to.variable == none) return is_update ? value() : given;
    if (is_update) return pointer(held_[to.variable].pointer);
    hold(to.variable, given, n);
    return given;
  }

  [[nodiscard]] reference moved(reference r, const polynomial& by) const {
    if (by.is_zero()) return r;
    r.variable = none;
    r.is_subscripted = true;
    if (!r.is_outside()) return r;
    r.is_inside |= !names_.areas[r.area].has_elements();
    if (!r.is_inside) r.index = r.index + by;
    return r;
  }

  value tested(site n) {
    value found = evaluate(n);
    if (found.pointer.is_outside()) found_.tested.insert(found.pointer.area);
    return found;
  }

  value perhaps(site n) {
    const bool was_certain = std::exchange(is_certain_, false);
    value found = tested(n);
    is_certain_ = was_certain && !has_left_;
    return found;
  }

  value binary(site n) {
    const operation op = at(n).op;
    const bool is_test = is_logical(op) || op >= operation::equal;
    const value left = is_test ? tested(child(n, 0)) : evaluate(child(n, 0));
    const value right = is_logical(op) ? perhaps(child(n, 1)) : evaluate(child(n, 1));
    if (kind_of(n) == type_kind::pointer) {
      return pointer(moved(left.pointer, right.number * (op == operation::subtract ? -1 : 1)));
    }
    if (kind_of(n) != type_kind::integer) return {};
    const polynomial plain = places::combine(op, left.number, right.number);
    const auto can_be_spelt = [&](const polynomial& p) {
      return p.is_valid() && !found_.has_counter(p);
    };
    if (plain.is_valid() || !can_be_spelt(left.number) || !can_be_spelt(right.number)) {
      return number(plain);
    }
    return number(names_.opaque(op, left.number, right.number));
  }

  id add_counter(site loop, polynomial low, polynomial high) {
    const id symbol =
        names_.atoms.add({none, nullptr, fmt::format("#{}", names_.atoms.size()), {}});
    return found_.counters.add({counter_, symbol, loop, std::move(low), std::move(high)});
  }

  void sweep(site n) {
    reference start = evaluate(child(n, 0)).pointer;
    const polynomial count =
        at(n).child_count > 1 ? evaluate(child(n, 1)).number : unknown_number();
    const id outer = std::exchange(counter_, add_counter(n, polynomial(), count - 1));
    if (start.is_outside() && names_.areas[start.area].has_elements()) {
      start = moved(start, polynomial::of(found_.counters[counter_].symbol));
    }
    touch(start, at(n).kind == node_kind::write_range ? use_kind::write : use_kind::read, n);
    counter_ = outer;
  }

  [[nodiscard]] bool has(site root, auto&& is_wanted) const {
    bool is_found = false;
    all_.walk(root, [&](site n) { is_found = is_found || is_wanted(n); });
    return is_found;
  }

  // The variable that a loop steps by 1 or -1, and changes nowhere else, with that step.
  [[nodiscard]] std::pair<id, int> unit_step(site n) const {
    const site step = all_.result_of(child(n, 2));
    const bool is_update = at(step).kind == node_kind::update;
    if (!is_update && at(step).kind != node_kind::assign) return {none, 0};
    const id variable = variable_at(child(step, 0));
    const site sum = is_update ? step : child(step, 1);
    if (!is_update &&
        (at(sum).kind != node_kind::binary || variable_loaded_by(child(sum, 0)) != variable)) {
      return {none, 0};
    }
    const node& amount = at(child(sum, 1));
    const bool is_unit = amount.kind == node_kind::integer && amount.value == 1 &&
                         (at(sum).op == operation::add || at(sum).op == operation::subtract);
    const auto changes_it = [&](site other) {
      const node_kind kind = at(other).kind;
      return (kind == node_kind::assign || kind == node_kind::update) &&
             variable_at(child(other, 0)) == variable;
    };
    if (!is_unit || escaped_.contains(variable) || has(child(n, 3), changes_it)) return {none, 0};
    return {variable, at(sum).op == operation::add ? 1 : -1};
  }

  [[nodiscard]] site without_conversion(site n) const {
    const bool keeps_value =
        at(n).kind == node_kind::convert && all_.code.types[at(n).type].bytes >= 4;
    return keeps_value && kind_of(child(n, 0)) == type_kind::integer ? child(n, 0) : n;
  }

  // Runs the loop's start and its test, and returns the counter's last value.
  std::pair<polynomial, polynomial> ends_of(site n, id variable, int step) {
    const site start = all_.result_of(child(n, 0));
    polynomial first = evaluate(child(n, 0)).number;
    if (at(start).kind != node_kind::assign || variable_at(child(start, 0)) != variable) {
      first = unknown_number();
    }
    const site test = child(n, 1);
    const operation op = at(test).op;
    const id side = step > 0 || op == operation::not_equal ? 0 : 1;
    const bool is_order =
        op == operation::less || op == operation::less_equal || op == operation::not_equal;
    if (variable == none || at(test).kind != node_kind::binary || !is_order ||
        variable_loaded_by(without_conversion(child(test, side))) != variable) {
      evaluate(test);
      return {first, unknown_number()};
    }
    evaluate(child(test, side));
    const polynomial bound = evaluate(child(test, 1 - side)).number;
    return {first, op == operation::less_equal ? bound : bound - step};
  }

  void loop(site n) {
    const auto [variable, step] = unit_step(n);
    auto [low, high] = ends_of(n, variable, step);
    if (step < 0) std::swap(low, high);
    const bool ends_early = has(child(n, 3), [&](site inner) {
      const node_kind kind = at(inner).kind;
      return kind == node_kind::leave || kind == node_kind::give_back || kind == node_kind::jump;
    });
    const bool was_certain = is_certain_;
    const bool had_left = has_left_;
    is_certain_ = is_certain_ && !ends_early;
    const id outer = std::exchange(counter_, add_counter(n, low, high));
    const bool is_number = variable != none && kind_of(child(n, 2)) == type_kind::integer;
    if (is_number) held_[variable] = number(polynomial::of(found_.counters[counter_].symbol));
    evaluate(child(n, 3));
    evaluate(child(n, 2));
    if (is_number) held_[variable] = {};
    counter_ = outer;
    has_left_ = had_left || (has_left_ && ends_early);
    is_certain_ = was_certain && !has_left_;
  }

  value call(site n) {
    const auto which = id(at(n).value);
    const function& callee = all_.code.functions[which];
    std::vector<value> arguments;
    arguments.reserve(std::size_t(at(n).child_count));
    for (id i = 0; i < at(n).child_count; ++i) arguments.push_back(evaluate(child(n, i)));
    // Recursion in a parallel loop takes no pointers, so it reaches nothing new.
    if (callee.body == none || std::ranges::count(stack_, which) > 0) return {};
    const bool is_new = !counted_.contains({which, callee.body});
    count_stores({which, callee.body});
    for (std::size_t i = 0; i < callee.parameters.size(); ++i) {
      const id parameter = callee.parameters[i];
      stores_[parameter] += int(is_new);
      begin_life(parameter);
      hold(parameter, arguments[i], n);
    }
    stack_.push_back(which);
    const bool was_certain = is_certain_;
    const bool had_left = std::exchange(has_left_, false);
    std::optional<value> outer_result = std::exchange(result_, std::nullopt);
    evaluate({which, callee.body});
    stack_.pop_back();
    is_certain_ = was_certain;
    has_left_ = had_left;
    return std::exchange(result_, std::move(outer_result)).value_or(value());
  }

  void begin_life(id variable) {
    born_.insert(variable);
    held_.erase(variable);
  }

  void leave(site n) {
    if (at(n).kind == node_kind::give_back && at(n).child_count > 0) {
      const value given = evaluate(child(n, 0));
      result_ = result_ ? pointer(either(result_->pointer, given.pointer)) : given;
    }
    has_left_ = true;
    is_certain_ = false;
  }

  value choose(site n) {
    tested(child(n, 0));
    const value first = perhaps(child(n, 1));
    if (at(n).child_count < 3) return {};
    return pointer(either(first.pointer, perhaps(child(n, 2)).pointer));
  }

  value operands(site n) {
    value last;
    for (id i = 0; i < at(n).child_count; ++i) last = evaluate(child(n, i));
    return last;
  }

  value evaluate(site n) {
    if (++visited_ > most_nodes) {
      found_.gap = at(loop_).where;
      return {};
    }
    if (kind_of(n) == type_kind::integer) {
      if (auto known = names_.constant(n)) return number(std::move(*known));
    }
    if (at(n).kind <= node_kind::part) return pointer(place(n));
    return at(n).kind < node_kind::assign ? expression(n) : effect(n);
  }

  value expression(site n) {
    switch (at(n).kind) {
      case node_kind::load:
        return load(n);
      case node_kind::address:
        return pointer(place(child(n, 0)));
      case node_kind::binary:
        return binary(n);
      case node_kind::select:
        return choose(n);
      case node_kind::convert: {
        const value given = operands(n);
        return without_conversion(n) != n && kind_of(n) == type_kind::integer ? given : value();
      }
      case node_kind::recast:
        return pointer(somewhere_in(operands(n).pointer));
      case node_kind::allocate:
        found_.allocation = at(n).where;
        [[fallthrough]];
      default:
        operands(n);
        return pointer(own());
    }
  }

  value effect(site n) {
    switch (at(n).kind) {
      case node_kind::assign:
      case node_kind::update:
        return store(n);
      case node_kind::modify:
        touch(place(child(n, 0)), use_kind::update, n);
        return {};
      case node_kind::read_range:
      case node_kind::write_range:
        sweep(n);
        return {};
      case node_kind::call:
        return call(n);
      case node_kind::declare:
        begin_life(id(at(n).value));
        return {};
      case node_kind::branch:
      case node_kind::multiway:
        return choose(n);
      case node_kind::loop:
        loop(n);
        return {};
      case node_kind::leave:
      case node_kind::next:
      case node_kind::give_back:
      case node_kind::jump:
        leave(n);
        return {};
      default:
        return operands(n);
    }
  }

  const subject& all_;
  places& names_;
  site loop_;
  footprint found_;

  std::set<site> counted_;
  std::map<id, int> stores_;  // these four are by variable
  std::set<id> escaped_;
  std::set<id> born_;
  std::map<id, value> held_;
  std::vector<id> stack_;
  std::optional<value> result_;
  id counter_ = none;
  bool is_certain_ = true;
  bool has_left_ = false;  // some path has skipped the rest of the loop's body or the function
  std::int64_t visited_ = 0;
};

}  // namespace

bool footprint::is_invariant(const polynomial& p, const places& names) const {
  const auto is_written = [&](id read) {
    return std::ranges::any_of(
        uses, [&](const use& u) { return u.writes() && names.is_within(read, u.area); });
  };
  return p.is_valid() && !has_counter(p) && !p.any_symbol([&](id symbol) {
    return std::ranges::any_of(names.atoms[symbol].reads, is_written);
  });
}

footprint footprint_of(const subject& all, site loop, places& names) {
  return walker(all, loop, names).walk();
}

}  // namespace tally::advisor
