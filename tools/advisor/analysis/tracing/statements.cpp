#include <ranges>

#include "analysis/tracing/covers.hpp"
#include "analysis/tracing/tracer.hpp"

namespace tally::advisor {

summary tracer::run_function() {
  changed_ = changes_of(f_.nodes);
  for (std::size_t i = 0; i < f_.parameters.size(); ++i) {
    const id root = variable_place(f_.parameters[i]).pointer;
    if (t_.locations[root].kind != step_kind::variable) continue;
    const type& kept = t_.type_of(root);
    const id input = t_.add(symbol{symbol_kind::input, none, none, std::int64_t(i)});
    value given;
    if (kept.kind == type_kind::integer) given.number = t_.number_of(input);
    if (kept.kind == type_kind::pointer) given.pointer = t_.pointer_of(input, kept.pointee);
    store(f_.body, {none, root}, given, operation::plain);
  }
  run(f_.body);
  give_back(none);
  memory_.new_join();
  const value result = memory_.merge_values(results_, result_type_, {});
  memory_.escape(result);
  t_.resolve_counters();

  std::vector<id> covers;
  if (covers_at_return_) {
    for (const auto& [root, list] : *covers_at_return_) covers.push_back(list);
  }
  return summarize(t_, covers, result, std::move(changed_));
}

void tracer::run(id n) {
  const node& here = f_.nodes[n];
  switch (here.kind) {
    case node_kind::sequence:
      for (const id statement : f_.children_of(here)) run(statement);
      return;
    case node_kind::assign:
      assign(n, false);
      return;
    case node_kind::update:
      update(n, false);
      return;
    case node_kind::modify: {
      const value place = place_of(child(n, 0));
      record(access_kind::read, place, n);
      record(access_kind::write, place, n);
      memory_.may_write(place.pointer);
      if (!here.moves_storage) return;
      memory_.escape(place);
      memory_.note_moved_storage();
      return;
    }
    case node_kind::read_range:
    case node_kind::write_range:
      touch_range(n);
      return;
    case node_kind::declare:
      declare(static_cast<id>(here.value));
      return;
    case node_kind::select:
    case node_kind::branch:
      fork(evaluate_test(child(n, 0)), [&](bool holds) {
        if (holds || here.child_count > 2) run(child(n, holds ? 1 : 2));
      });
      return;
    case node_kind::loop:
      run_loop(n);
      return;
    case node_kind::multiway:
      run_multiway(n);
      return;
    case node_kind::case_label:
    case node_kind::label:
      run_label(n);
      return;
    case node_kind::leave:
    case node_kind::next:
    case node_kind::give_back:
    case node_kind::stop:
    case node_kind::jump:
      run_jump(n);
      return;
    default:
      if (here.kind <= node_kind::part) {
        place_of(n);
      } else {
        evaluate(n);
      }
  }
}

void tracer::declare(id variable) {
  const id root = variable_place(variable).pointer;
  t_.about_root(root).is_declared = true;
  t_.about_root(root).declared_in = loop_;
  memory_.write(root, {}, std::max(t_.accesses.count() - 1, first_access_of_loop()), 0);
}

void tracer::fork(const test& outcome, const std::function<void(bool)>& arm) {
  const memory::mark start = memory_.now();
  const id guard_before = guard_;
  const bool was_reached = is_reached_;
  std::array<memory::difference, 2> paths;
  const std::size_t labels_before = labels_.size();
  std::size_t count = 0;
  id guard_after = guard_before;
  const bool was_conditional = std::exchange(is_conditional_, true);
  for (const bool holds : {true, false}) {
    guard_ = t_.both(guard_before, holds ? outcome.if_true : outcome.if_false);
    is_reached_ = true;
    arm(holds);
    if (is_reached_) {
      paths[count++] = memory_.since(start);
      guard_after = count == 1 ? guard_ : guard_before;
    }
    memory_.rewind(start);
  }
  if (count > 0) memory_.merge({paths.data(), count}, outcome);
  is_conditional_ = was_conditional || count < 2;
  // A label in one arm is a way in that passed none of the tests before it.
  const bool has_label = labels_.size() > labels_before;
  guard_ = has_label ? none : guard_after;
  is_reached_ = count > 0 && (was_reached || has_label);
}

void tracer::run_multiway(id n) {
  evaluate(child(n, 0));
  const memory::mark start = memory_.now();
  const id guard_before = guard_;
  const bool was_reached = std::exchange(is_reached_, false);
  targets_.push_back({start, false, {}, {}});
  const std::size_t labels_before = labels_.size();
  const bool was_conditional = std::exchange(is_conditional_, true);
  bool has_default = false;
  for (const id statement : f_.children_of(f_.child(f_.nodes[n], 1))) {
    if (f_.nodes[statement].kind != node_kind::case_label) {
      run(statement);
      continue;
    }
    has_default = has_default || f_.nodes[statement].value == 1;
    const std::array<memory::difference, 2> ways_in{memory::difference(), memory_.since(start)};
    memory_.rewind(start);
    if (std::exchange(is_reached_, true)) memory_.merge(ways_in);
    guard_ = guard_before;
  }
  std::vector<memory::difference> ways_out = std::move(targets_.back().leaving);
  targets_.pop_back();
  is_conditional_ = was_conditional;
  if (is_reached_) ways_out.push_back(memory_.since(start));
  if (!has_default) ways_out.emplace_back();
  memory_.rewind(start);
  if (!ways_out.empty()) memory_.merge(ways_out);
  const bool has_label = labels_.size() > labels_before;
  guard_ = has_label ? none : guard_before;
  is_reached_ = !ways_out.empty() && (was_reached || has_label);
}

void tracer::leave_loops(id n) {
  for (id loop = loop_; loop != none; loop = t_.loops[loop].parent) {
    if (t_.loops[loop].exit == none) t_.loops[loop].exit = n;
  }
}

void tracer::run_jump(id n) {
  const node& here = f_.nodes[n];
  if (here.kind == node_kind::give_back) {
    give_back(n);
    leave_loops(n);
  } else if (here.kind == node_kind::stop) {
    for (const id operand : f_.children_of(here)) run(operand);
    record(access_kind::stop, {}, n);
  } else if (here.kind == node_kind::jump) {
    jumps_.push_back(n);
  } else {
    const bool leaves = here.kind == node_kind::leave;
    const auto target = std::ranges::find_if(
        std::views::reverse(targets_), [&](const jump_target& t) { return leaves || t.is_loop; });
    if (target == targets_.rend()) return;
    if (leaves && target->is_loop) t_.loops[loop_].exit = n;
    (leaves ? target->leaving : target->continuing).push_back(memory_.since(target->start));
  }
  is_reached_ = false;
}

// Any point of the function may lead here, so all that it changes anywhere is forgotten.
void tracer::run_label(id n) {
  t_.has_labels = true;
  labels_.push_back(n);
  for (const auto& [root, state] : memory_.since(0)) {
    memory_.escape(state.held);
    memory_.set_covers(root, none);
  }
  for (const id variable : changed_.variables) {
    memory_.unbind(t_.root_of(variable_place(variable).pointer));
  }
  memory_.expect(changed_);
  guard_ = none;
  is_reached_ = true;
}

void tracer::give_back(id n) {
  if (n != none && f_.nodes[n].child_count > 0) {
    const node& given = f_.child(f_.nodes[n], 0);
    const value result = evaluate(child(n, 0));
    if (result.pointer != none || result_type_ == none) result_type_ = given.type;
    const bool is_from_loop = loop_ != none && result.number != none;
    results_.push_back(is_from_loop ? value{t_.opaque_number()} : result);
    if (given.kind == node_kind::load && given.child_count == 1) {
      const id holder = variable_holding(f_, f_.child(given, 0));
      if (holder == none || code_.variables[holder].kept != storage::local) note_copy(child(n, 0));
    }
  }
  if (!is_reached_) return;
  if (covers_at_return_) {
    for (auto& [root, list] : *covers_at_return_) {
      list = intersect_covers(t_, list, memory_.covers_of(root), none);
    }
    return;
  }
  covers_at_return_.emplace();
  for (const auto& [root, state] : memory_.since(0)) {
    if (!t_.is_born_in(root, none)) covers_at_return_->emplace_back(root, state.covers);
  }
}

}  // namespace tally::advisor
