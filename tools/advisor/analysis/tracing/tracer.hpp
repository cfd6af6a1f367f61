// Runs a function once, on symbols, and records its trace. A loop's body runs for one iteration
// that stands for all, and both arms of a branch run.
#pragma once

#include "analysis/tracing/counting.hpp"
#include "analysis/tracing/memory.hpp"
#include "analysis/tracing/traces.hpp"

namespace tally::advisor {

class tracer {
 public:
  tracer(traces& all, trace& t)
      : all_(all),
        code_(all.code()),
        f_(code_.functions[t.function]),
        t_(t),
        memory_(t, all.shared()) {}

  summary run_function();

 private:
  // expressions.cpp. A place is a value whose pointer is its location.
  value place_of(id n);
  value variable_place(id variable);
  value element_place(id n);
  value evaluate(id n);
  value evaluate_binary(id n);
  value combine(operation op, const value& left, const value& right, id type);
  value convert(id n);
  id as_unsigned(id number);
  id unsigned_operand(id number);
  test evaluate_test(id n);
  test evaluate_comparison(id n);
  id number_in(const value& v) { return v.number == none ? t_.opaque_number() : v.number; }
  id pointer_in(const value& v, id element_type);
  value assign(id n, bool is_used);
  value update(id n, bool is_used);
  void touch_range(id n);
  value run_library(id n);
  void note_copy(id source);
  id record(access_kind kind, const value& place, id n);
  void store(id n, const value& place, const value& stored, operation reduces);
  void record_unknown(id n, id text, id callee, std::span<const value> operands);

  // calls.cpp
  class instance;
  value call(id n);
  id stored_by(const access& original, const trace& theirs, instance& mine, id target);
  void apply(id n, const traced_function& callee, instance& mine);
  changes changes_of(std::span<const node> nodes);

  // statements.cpp
  void run(id n);
  void declare(id variable);
  void fork(const test& outcome, const std::function<void(bool)>& arm);
  void run_multiway(id n);
  void run_jump(id n);
  void run_label(id n);
  void give_back(id n);
  void leave_loops(id n);

  // loops.cpp
  struct loop_state;
  void run_loop(id n);
  id constant_real_bound(id condition, const changes& coming);
  void open_loop(loop_state& state, const changes& coming);
  void carry(loop_state& state, id variable, const value& initial, bool is_reseated);
  void end_iteration(loop_state& state);
  void close_loop(loop_state& state);
  void set_exit_values(const loop_state& state);

  [[nodiscard]] id child(id parent, id i) const {
    return f_.children[f_.nodes[parent].first_child + i];
  }
  [[nodiscard]] const type& type_of(id n) const { return code_.types[f_.nodes[n].type]; }
  [[nodiscard]] id first_access_of_loop() const {
    return loop_ == none ? 0 : t_.loops[loop_].first_access;
  }

  // A loop or a switch, with the states in which `break` and `continue` reach it.
  struct jump_target {
    memory::mark start = 0;
    bool is_loop = false;
    std::vector<memory::difference> leaving;
    std::vector<memory::difference> continuing;
  };

  traces& all_;
  const program& code_;
  const function& f_;
  trace& t_;
  memory memory_;
  changes changed_;  // by the whole function

  id guard_ = none;
  id loop_ = none;
  bool is_reached_ = true;
  bool is_testing_loop_ = false;
  bool is_conditional_ = false;  // within an iteration of the innermost loop
  std::vector<jump_target> targets_;
  std::vector<id> jumps_;                     // nodes
  std::vector<id> labels_;                    // nodes
  std::pair<id, id> real_bound_{none, none};  // a floating node, and the integer that stands for it

  std::vector<value> results_;
  id result_type_ = none;
  std::optional<std::vector<std::pair<id, id>>> covers_at_return_;  // by root
};

}  // namespace tally::advisor
