#include "analysis/tracing/covers.hpp"
#include "analysis/tracing/tracer.hpp"

namespace tally::advisor {

struct tracer::loop_state {
  id loop = none;
  id join = none;
  memory::mark start = 0;
  std::vector<carried_number> numbers;
  std::vector<std::pair<id, id>> pointers;  // the root and the merged symbol of each one reseated
  memory::difference after_iteration;
};

namespace {

// Whether a floating expression is made of literals, and of variables that a loop leaves alone.
bool is_fixed(const function& f, const node& n, const std::function<bool(id)>& is_left_alone) {
  if (n.kind == node_kind::variable) return is_left_alone(static_cast<id>(n.value));
  const bool is_arithmetic = n.kind == node_kind::integer || n.kind == node_kind::pure ||
                             n.kind == node_kind::load || n.kind == node_kind::binary ||
                             n.kind == node_kind::convert;
  return is_arithmetic && std::ranges::all_of(f.children_of(n), [&](id operand) {
           return is_fixed(f, f.nodes[operand], is_left_alone);
         });
}

}  // namespace

// In `i < 1e6`, the side that some fixed integer could replace, or none.
id tracer::constant_real_bound(id condition, const changes& coming) {
  const node& here = f_.nodes[condition];
  if (here.kind != node_kind::binary ||
      (here.op != operation::less && here.op != operation::less_equal)) {
    return none;
  }
  const auto is_left_alone = [&](id variable) {
    return !std::ranges::binary_search(coming.variables, variable) &&
           !all_.shared().variables[variable].is_pointed_to;
  };
  for (const id side : {0, 1}) {
    const id counter = child(condition, 1 - side);
    if (f_.nodes[counter].kind == node_kind::convert &&
        type_of(counter).kind == type_kind::floating &&
        is_fixed(f_, f_.child(here, side), is_left_alone)) {
      return child(condition, side);
    }
  }
  return none;
}

void tracer::run_loop(id n) {
  run(child(n, 0));
  const changes coming = changes_of({&f_.nodes[child(n, 0) + 1], &f_.nodes[n]});
  const id real_bound = constant_real_bound(child(n, 1), coming);
  const id stand_in = real_bound == none ? none : t_.opaque_number();
  const bool was_reached = std::exchange(is_reached_, true);
  const bool was_conditional = std::exchange(is_conditional_, false);
  const id guard_before = guard_;
  const auto [first_jump, first_label] = std::pair(std::ssize(jumps_), std::ssize(labels_));

  loop_state state;
  open_loop(state, coming);
  t_.loops[loop_].node = n;
  test goes_on;
  const auto run_test = [&] {
    real_bound_ = {real_bound, stand_in};
    is_testing_loop_ = true;
    const node& condition = f_.child(f_.nodes[n], 1);
    const bool is_missing = condition.kind == node_kind::sequence && condition.child_count == 0;
    if (!is_missing) goes_on = evaluate_test(child(n, 1));
    is_testing_loop_ = false;
    targets_.back().leaving.push_back(memory_.since(state.start));
  };
  const bool tests_last = f_.nodes[n].tests_last;
  if (!tests_last) run_test();
  const id in_body = t_.both(t_.both(guard_, goes_on.if_true),
                             t_.conditions.add({condition::form::bounds, loop_}));
  guard_ = in_body;
  run(child(n, 3));

  std::vector<memory::difference> ends = std::move(targets_.back().continuing);
  if (!ends.empty()) {
    if (is_reached_) ends.push_back(memory_.since(state.start));
    memory_.rewind(state.start);
    memory_.merge(ends);
    guard_ = in_body;
  }
  run(child(n, 2));
  if (tests_last) run_test();

  const auto own_labels = std::span(labels_).subspan(static_cast<std::size_t>(first_label));
  if (!own_labels.empty()) t_.loops[loop_].label = own_labels[0];
  for (const id jump : std::span(jumps_).subspan(static_cast<std::size_t>(first_jump))) {
    const auto is_target = [&](id label) { return f_.nodes[label].value == f_.nodes[jump].value; };
    if (std::ranges::none_of(own_labels, is_target)) t_.loops[loop_].exit = jump;
  }
  end_iteration(state);
  count_loop(t_, loop_, state.numbers, goes_on, tests_last);
  close_loop(state);
  guard_ = guard_before;
  is_reached_ = was_reached;
  is_conditional_ = was_conditional;
  if (!own_labels.empty()) run_label(own_labels[0]);
}

void tracer::open_loop(loop_state& state, const changes& coming) {
  // Their first values are read before the loop's own symbols begin.
  std::vector<std::pair<id, value>> initial;
  for (const id variable : coming.variables) {
    const value place = variable_place(variable);
    const auto& named = code_.variables[variable];
    const bool is_alive = named.function != t_.function || named.kept == storage::parameter ||
                          t_.about_root(place.pointer).is_declared ||
                          memory_.covers_of(place.pointer) != none;
    if (is_alive) initial.emplace_back(variable, memory_.read(place, named.type));
  }
  traced_loop opened;
  opened.parent = loop_;
  opened.end_loop = INT32_MAX;
  opened.first_access = t_.accesses.count();
  opened.first_symbol = t_.symbols.count();
  opened.iteration = t_.fresh({symbol_kind::iteration});
  opened.outer_guard = guard_;
  state.loop = loop_ = t_.loops.add(opened);
  state.join = memory_.new_join();
  memory_.expect(coming);
  for (const auto& [variable, held] : initial) {
    carry(state, variable, held, std::ranges::binary_search(coming.reseated, variable));
  }
  state.start = memory_.now();
  targets_.push_back({state.start, true, {}, {}});
}

void tracer::carry(loop_state& state, id variable, const value& initial, bool is_reseated) {
  const id root = t_.root_of(variable_place(variable).pointer);
  const type& kept = code_.types[code_.variables[variable].type];
  if (kept.kind == type_kind::floating) return;
  if (kept.kind == type_kind::aggregate) {
    memory_.may_write(variable_place(variable).pointer);
    return;
  }
  value at_top;
  location step = initial.pointer == none ? location() : t_.locations[initial.pointer];
  if (kept.kind == type_kind::integer || (!is_reseated && step.kind == step_kind::index)) {
    const id symbol = t_.fresh({symbol_kind::carried});
    const bool is_pointer = kept.kind == type_kind::pointer;
    state.numbers.push_back({root, symbol, is_pointer ? step.which : initial.number});
    step.which = t_.number_of(symbol);
    at_top = is_pointer ? value{none, t_.add(step), initial.handle} : value{step.which};
  } else if (kept.kind == type_kind::pointer) {
    const id merged = t_.fresh({symbol_kind::merged, state.join, loop_});
    t_.notes[merged].sources = {initial.pointer};
    state.pointers.emplace_back(root, merged);
    at_top.pointer = t_.pointer_of(merged, kept.pointee);
    at_top.handle = t_.handles.add({root, t_.accesses.count(), 1, none});
    memory_.escape(initial);
  }
  memory_.bind(root, at_top);
}

void tracer::end_iteration(loop_state& state) {
  const auto held_by = [&](id root) { return memory_.read({none, root}, t_.locations[root].type); };
  for (carried_number& c : state.numbers) {
    const value held = held_by(c.root);
    const bool is_indexed =
        held.pointer != none && t_.locations[held.pointer].kind == step_kind::index;
    c.final = is_indexed ? t_.locations[held.pointer].which : held.number;
  }
  for (const auto& [root, merged] : state.pointers) {
    const value held = held_by(root);
    t_.notes[merged].sources.push_back(held.pointer);
    memory_.escape(held);
  }
  state.after_iteration = memory_.since(state.start);
  traced_loop& l = t_.loops[loop_];
  l.end_access = t_.accesses.count();
  l.end_loop = t_.loops.count();
  for (const auto& [root, after] : state.after_iteration) {
    if (!t_.is_born_in(root, loop_)) l.last_covers.emplace_back(root, after.covers);
  }
}

void tracer::close_loop(loop_state& state) {
  const std::vector<memory::difference> ways_out = std::move(targets_.back().leaving);
  targets_.pop_back();
  memory_.rewind(state.start);
  std::vector<std::pair<id, id>> covers = t_.loops[loop_].last_covers;
  for (auto& [root, list] : covers) list = widen_covers(t_, list, memory_.covers_of(root), loop_);
  memory_.merge(ways_out);
  for (const auto& [root, list] : covers) memory_.set_covers(root, list);
  loop_ = t_.loops[loop_].parent;
  set_exit_values(state);
}

// No number that a loop leaves behind may speak of its iteration, which has no meaning after it.
void tracer::set_exit_values(const loop_state& state) {
  const id last = t_.loops[state.loop].last_iteration;
  for (const carried_number& c : state.numbers) {
    value held = memory_.read({none, c.root}, t_.locations[c.root].type);
    const bool is_pointer = held.pointer != none;
    location step = is_pointer ? t_.locations[held.pointer] : location();
    if (is_pointer && step.kind != step_kind::index) continue;
    const id at_exit = is_pointer ? step.which : held.number;
    const bool is_as_at_top = at_exit != none && t_.numbers[at_exit] == polynomial::of(c.symbol);
    if (is_as_at_top && !t_.symbol_varies(c.symbol, state.loop)) {
      step.which = c.initial;
    } else if (is_as_at_top && c.step != none && last != none) {
      const id past_last = t_.number(t_.numbers[last] + 1);
      const id count = calculate(t_, operation::maximum, t_.number(0), past_last);
      step.which = t_.number(t_.numbers[c.initial] + t_.numbers[c.step] * t_.numbers[count]);
    } else {
      step.which = t_.opaque_number();
    }
    (is_pointer ? held.pointer : held.number) = is_pointer ? t_.add(step) : step.which;
    memory_.bind(c.root, held);
  }
}

}  // namespace tally::advisor
