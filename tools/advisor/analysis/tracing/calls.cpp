#include <ranges>

#include "analysis/tracing/covers.hpp"
#include "analysis/tracing/tracer.hpp"

namespace tally::advisor {
namespace {

// These keep a call's cost apart from the depth of the calls below it.
constexpr int deepest_symbol = 12;
constexpr int most_facts = 24;

}  // namespace

// Puts what a callee's trace says in the caller's terms, as they are just before the call.
class tracer::instance {
 public:
  instance(tracer& caller, const traced_function& callee, std::span<const value> arguments)
      : caller_(caller),
        mine_(caller.t_),
        theirs_(callee.body),
        effects_(callee.effects),
        arguments_(arguments) {}

  id number(id which) {
    if (which == none) return none;
    const polynomial given = theirs_.resolved(which);
    if (given.is_constant()) return mine_.number(given.constant());
    return mine_.number(given.substitute(
        [&](id symbol) { return mine_.numbers[caller_.number_in(translate(symbol, none))]; }));
  }

  // With no pointer, if it lies behind a null argument.
  value place(id which) { return which == none ? value() : place(theirs_.locations[which]); }

  value translated(const value& v) {
    return v.pointer == none ? value{number(v.number)} : place(v.pointer);
  }

  // The innermost of its facts.
  id guard(id which) {
    if (which == none) return caller_.guard_;
    const auto [found, is_new] = guards_.try_emplace(which, none);
    if (!is_new) return found->second;
    short_list<id> facts;
    short_list<id> pending{which};
    while (!pending.empty() && facts.size() < most_facts) {
      const id next = pending.back();
      pending.pop_back();
      if (next == none) continue;
      const condition& c = theirs_.conditions[next];
      if (c.shape == condition::form::both) {
        pending.insert(pending.end(), {c.left, c.right});
      } else {
        facts.push_back(fact(next));
      }
    }
    id all = caller_.guard_;
    for (const id next : std::views::reverse(facts)) all = mine_.both(all, next);
    return guards_[which] = all;
  }

 private:
  id fact(id which) {
    if (which == none) return none;
    const condition& c = theirs_.conditions[which];
    if (c.shape == condition::form::bounds) return fact(theirs_.loops[c.left].bounds);
    if (c.right != none) {
      const id left = fact(c.left);
      const id right = fact(c.right);
      return c.shape == condition::form::both ? mine_.both(left, right) : mine_.either(left, right);
    }
    const polynomial operand = mine_.numbers[number(c.left)];
    if (c.shape == condition::form::at_least_zero) return mine_.at_least_zero(operand);
    return compare(mine_, operation::equal, operand).if_true;
  }

  value place(const location& step) {
    if (step.kind == step_kind::hidden) return {none, mine_.add(step)};
    if (step.kind == step_kind::variable) {
      if (mine_.code->variables[step.which].function != theirs_.function) {
        return caller_.variable_place(step.which);
      }
      return {none, mine_.pointer_of(mine_.fresh({symbol_kind::allocation}), step.type)};
    }
    if (step.kind == step_kind::pointee) return translate(step.which, step.type, true);
    const location& parent = theirs_.locations[step.parent];
    const bool is_first = parent.kind == step_kind::pointee;
    value base = is_first ? translate(parent.which, step.type, true) : place(parent);
    if (base.pointer != none) {
      base.pointer = is_first ? from_pointer(base.pointer, step) : from_whole(base.pointer, step);
    }
    return base;
  }

  id from_pointer(id pointer, const location& step) {
    if (step.kind == step_kind::part) return array_around(mine_, pointer);
    const id start = recast(mine_, pointer, step.type);
    const id first = advance(mine_, start, number(step.which));
    if (step.kind == step_kind::index || step.which == step.extent) return first;
    const id last = advance(mine_, start, number(step.extent));
    location range = mine_.locations[first];
    if (range.kind != step_kind::index) return array_around(mine_, pointer);
    range.kind = step_kind::range;
    range.extent = mine_.locations[last].which;
    return mine_.add(range);
  }

  id from_whole(id whole, location step) {
    if (step.kind == step_kind::part || mine_.locations[whole].kind == step_kind::part) {
      return somewhere_in(mine_, whole);
    }
    if (step.kind != step_kind::field) {
      step.which = number(step.which);
      step.extent = number(step.extent);
    }
    step.parent = whole;
    return mine_.add(step);
  }

  value translate(id which, id element_type, bool is_pointer = false) {
    if (const auto found = symbols_.find(which); found != symbols_.end()) return found->second;
    const symbol& s = theirs_.symbols[which];
    if (s.kind == symbol_kind::input) {
      const auto index = static_cast<std::size_t>(s.detail);
      const value given = index < arguments_.size() ? arguments_[index] : value();
      return symbols_[which] = is_pointer ? given : value{caller_.number_in(given)};
    }
    const symbol_kind kind = ++depth_ > deepest_symbol ? symbol_kind::opaque : s.kind;
    value result;
    if (kind == symbol_kind::load) {
      result = load(s);
    } else if (is_pointer) {
      result = pointer(which, kind, element_type);
    } else if (kind != symbol_kind::opaque) {
      result.number = calculated(s);
    }
    if (!is_pointer) result = {caller_.number_in(result)};
    --depth_;
    return symbols_[which] = result;
  }

  value load(const symbol& s) {
    const id type = theirs_.locations[s.left].type;
    const bool is_copy = theirs_.is_copy_of_argument(s.left);
    const bool is_lost =
        is_copy ? s.detail != 0 && effects_.changes_a_copy : theirs_.is_born_in(s.left, none);
    if (is_lost) return caller_.memory_.anything(type);
    const value holder = place(s.left);
    if (holder.pointer == none) return {};
    return s.detail == 0 ? caller_.memory_.read(holder, type)
                         : caller_.memory_.read_anew(holder, type);
  }

  value pointer(id which, symbol_kind kind, id element_type) {
    symbol made{kind};
    if (kind == symbol_kind::merged) {
      made.left =
          joins_.try_emplace(theirs_.symbols[which].left, caller_.memory_.new_join()).first->second;
    }
    const id added = mine_.fresh(made);
    const value result = symbols_[which] = {none, mine_.pointer_of(added, element_type)};
    if (kind != symbol_kind::merged) return result;
    for (const id source : theirs_.notes[which].sources) {
      const value each = place(source);
      caller_.memory_.escape(each);
      mine_.notes[added].sources.push_back(each.pointer);
      mine_.chosen_handles[added].push_back(each.handle);
    }
    return result;
  }

  id calculated(symbol s) {
    if (s.kind == symbol_kind::iteration || s.kind == symbol_kind::sweep) {
      return mine_.number_of(mine_.fresh({symbol_kind::sweep}));
    }
    if (s.kind == symbol_kind::distance) {
      const auto start_of = [&](id array) { return start(array, static_cast<id>(s.detail)); };
      const id to = start_of(s.left);
      const id from = start_of(s.right);
      return to == none || from == none ? none : pointer_difference(mine_, to, from);
    }
    if (s.left == none) return none;
    s.left = number(s.left);
    s.right = number(s.right);
    switch (s.kind) {
      case symbol_kind::quotient:
        return calculate(mine_, operation::divide, s.left, mine_.number(s.detail));
      case symbol_kind::floor_quotient:
        return floor_divide(mine_, s.left, s.detail);
      case symbol_kind::remainder:
        return calculate(mine_, operation::remainder, s.left, s.right);
      case symbol_kind::minimum:
        return calculate(mine_, operation::minimum, s.left, s.right);
      case symbol_kind::maximum:
        return calculate(mine_, operation::maximum, s.left, s.right);
      case symbol_kind::choice:
      case symbol_kind::guess: {
        const test outcome{fact(s.if_true), fact(s.if_false), s.kind == symbol_kind::choice};
        return choose(mine_, outcome, s.left, s.right);
      }
      default:
        return mine_.number_of(mine_.add(s));
    }
  }

  // Element 0 of one of the callee's arrays.
  id start(id array, id element_type) {
    const location& whole = theirs_.locations[array];
    if (whole.kind != step_kind::pointee) return none;
    const id pointer = translate(whole.which, element_type, true).pointer;
    return pointer == none ? none : recast(mine_, pointer, element_type);
  }

  tracer& caller_;
  trace& mine_;
  const trace& theirs_;
  const summary& effects_;
  std::span<const value> arguments_;
  short_map<id, value> symbols_;
  short_map<id, id> guards_;
  short_map<id, id> joins_;
  int depth_ = 0;
};

changes tracer::changes_of(std::span<const node> nodes) {
  const changes unknown = changes::unknown();
  return changes_in(code_, f_, nodes, [&](id function) -> const changes& {
    const traced_function* callee = all_.trace_once(function);
    return callee == nullptr ? unknown : callee->effects.changed;
  });
}

value tracer::call(id n) {
  const auto function = static_cast<id>(f_.nodes[n].value);
  short_list<value> given;
  call_site site{function, n, loop_, {}};
  for (const id argument : f_.children_of(f_.nodes[n])) {
    given.push_back(evaluate(argument));
    site.pointers.push_back(given.back().pointer);
  }
  t_.calls.push_back(std::move(site));
  const std::span<const value> arguments(given.data(), given.size());
  const traced_function* callee = all_.trace_once(function);
  if (callee == nullptr) {
    record_unknown(n, none, function, arguments);
    return memory_.anything(f_.nodes[n].type, symbol_kind::foreign);
  }
  for (const std::size_t index : callee->effects.escaping) {
    if (index < given.size()) memory_.escape(given[index]);
  }
  instance mine(*this, *callee, arguments);
  const value result = mine.translated(callee->effects.result);
  t_.calls.back().first_access = t_.accesses.count();
  apply(n, *callee, mine);
  t_.calls.back().end_access = t_.accesses.count();
  return result;
}

id tracer::stored_by(const access& original, const trace& theirs, instance& mine, id target) {
  const bool lands_on_pointer = t_.type_of(target).kind == type_kind::pointer;
  if (theirs.type_of(original.location).kind != type_kind::pointer) {
    return lands_on_pointer ? none : mine.number(original.stored);
  }
  // The callee's own trace shows any other pointer that it stores, if it names the cell as we do.
  if (lands_on_pointer && theirs.is_out_parameter(original.location)) {
    return mine.place(original.stored).pointer;
  }
  const location& named = theirs.locations[original.location];
  const location& reached = t_.locations[target];
  if (original.writes() && (named.kind != reached.kind || named.type != reached.type)) {
    t_.exposed_places.push_back(target);
  }
  return none;
}

void tracer::apply(id n, const traced_function& callee, instance& mine) {
  const trace& theirs = callee.body;
  const id first = t_.accesses.count();
  for (const access& original : callee.effects.accesses) {
    access made = original;
    if (original.touches_memory()) {
      const value place = mine.place(original.location);
      if (place.pointer == none) continue;
      made.location = place.pointer;
      made.handle = place.handle;
      made.covers = memory_.covers_of(place.pointer);
      made.stored = stored_by(original, theirs, mine, place.pointer);
    }
    made.guard = mine.guard(original.guard);
    made.is_conditional = original.is_conditional || is_conditional_;
    ++made.calls;
    made.loop = loop_;
    made.node = n;
    t_.accesses.add(made);
  }
  std::vector<std::pair<id, value>> covers;
  covers.reserve(callee.effects.covers.size());
  for (const cover& c : callee.effects.covers) {
    covers.emplace_back(mine.place(c.location).pointer, mine.translated(c.stored));
  }

  short_map<id, int> writes;
  for (id i = first; i < t_.accesses.count(); ++i) {
    if (!t_.accesses[i].writes()) continue;
    memory_.may_write(t_.accesses[i].location);
    ++writes[t_.root_of(t_.accesses[i].location)];
  }
  const changes& changed = callee.effects.changed;
  if (changed.anything) memory_.expect(changes::unknown());
  if (changed.moves_storage) memory_.note_moved_storage();
  for (const auto& [location, stored] : covers) {
    if (location == none) continue;
    const bool is_last =
        stored != value() && writes[t_.root_of(location)] == 1 && !changed.anything;
    const id since = std::max(first, t_.accesses.count() - 1);
    if (is_last) {
      memory_.write(location, stored, since, first_access_of_loop());
    } else if (t_.locations[location].kind != step_kind::part) {
      const cover added{location, since, memory_.covers_of(location), {}, 0};
      memory_.set_covers(t_.root_of(location), add_cover(t_, added, first_access_of_loop()));
    }
  }
}

}  // namespace tally::advisor
