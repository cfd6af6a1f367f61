// What a loop or a function may write, told from its text alone. Tracing needs it at the top of a
// loop, to know which values the first iteration cannot pass off as those of all.
#pragma once

#include <array>
#include <functional>

#include "analysis/algebra/short_list.hpp"
#include "model/program.hpp"

namespace tally::advisor {

// Only integers and pointers make addresses, so writes of other values are left out.
struct changes {
  short_list<id, 8> variables;  // that it assigns, or takes the address of
  short_list<id, 8> reseated;   // the pointers among them that do more than step along one array
  short_list<id, 8> fields;
  // These two hold a flag for integers, then one for pointers.
  std::array<bool, 2> elements{};
  std::array<bool, 2> through_pointers{};  // as `*p` is, which may be a variable or a field
  bool aggregates = false;
  bool moves_storage = false;
  bool anything = false;

  static changes unknown();
};

// `of_callee` gives what a function may write, apart from its own variables.
changes changes_in(const program& code, const function& f, std::span<const node> nodes,
                   const std::function<const changes&(id)>& of_callee);

}  // namespace tally::advisor
