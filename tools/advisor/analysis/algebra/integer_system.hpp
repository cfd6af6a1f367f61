// Decides whether linear constraints have a solution in the integers.
#pragma once

#include "analysis/algebra/conjunction.hpp"
#include "analysis/algebra/polynomial.hpp"

namespace tally::advisor {

// Constraints on polynomials. Each monomial counts as an unknown of its own, which can only add
// solutions. An invalid polynomial constrains nothing.
struct formula {
  enum class form : std::uint8_t { all, any, at_least_zero, zero };

  form shape = form::all;
  polynomial operand;
  std::vector<formula> parts;

  static formula at_least_zero(polynomial p) { return {form::at_least_zero, std::move(p), {}}; }
  static formula zero(polynomial p) { return {form::zero, std::move(p), {}}; }
  static formula all(auto... parts) { return join(form::all, std::move(parts)...); }
  static formula any(auto... parts) { return join(form::any, std::move(parts)...); }

 private:
  static formula join(form how, auto... each) {
    formula whole{how, {}, {}};
    whole.parts.reserve(sizeof...(each));
    (whole.parts.push_back(std::move(each)), ...);
    return whole;
  }
};

// Whether both can hold at once. It splits on the choices of the first before those of the second,
// and is unsure once it has spent its budget.
solvable solve(const formula& question, const formula& facts);

}  // namespace tally::advisor
