// Constraints on two iterations of a loop.
#pragma once

#include "analysis/algebra/integer_system.hpp"
#include "analysis/trace.hpp"

namespace tally::advisor {

// Each iteration has its own copy of the symbols that vary in the loop, and they share the rest.
// With `none` for the loop, there is only the first.
class iteration_pair {
 public:
  enum side : std::uint8_t { first, second };

  iteration_pair(const trace& t, id loop) : t_(t), loop_(loop) { facts_.parts.reserve(16); }

  // A number of the trace, as that iteration sees it. What defines its symbols becomes a fact.
  polynomial in(side which, id number);
  polynomial iteration(side which);
  // How many the loop has, or 0 if that is not known.
  polynomial iterations();
  void assume(side which, id guard);
  // Assumes that the first is among that many first iterations of some loop.
  void limit_iterations(id loop, std::int64_t count);
  // Assumes that the inputs to the guards so far lie between 0 and `most`, in the first iteration.
  void limit_inputs(std::int64_t most);

  [[nodiscard]] solvable allows(const formula& question) const { return solve(question, facts_); }
  [[nodiscard]] bool proves_at_least_zero(const polynomial& p) const;

  // These take the symbols and polynomials that in() returns.
  [[nodiscard]] static id original(id copy) { return copy / 2; }
  [[nodiscard]] bool varies(id copy) const {
    return loop_ != none && t_.symbol_varies(original(copy), loop_);
  }
  // Adds the trace's symbols that keep a solution for `p` from being a sure case: all but counters,
  // arithmetic on them, and the loop's own bounds.
  void add_unknowns(const polynomial& p, short_list<id>& unknowns) const;

 private:
  polynomial copy_of(side which, id symbol);
  formula definition(side which, const symbol& s, const polynomial& self);
  formula fact(side which, id condition);
  [[nodiscard]] const term* innermost_counter(const polynomial& p) const;
  [[nodiscard]] bool bounds_show(polynomial at_least_zero) const;
  void add_unknown(id which, short_list<id>& unknowns, int depth) const;

  const trace& t_;
  id loop_;
  formula facts_;
  short_list<id, 32> defined_;
  short_list<id, 16> in_bounds_;
  bool is_reading_bounds_ = false;
};

}  // namespace tally::advisor
