#include "analysis/sharing.hpp"

namespace tally::advisor {

id variable_holding(const function& f, const node& place) {
  switch (place.kind) {
    case node_kind::variable:
      return static_cast<id>(place.value);
    case node_kind::element:
    case node_kind::member:
    case node_kind::part:
      return variable_holding(f, f.child(place, 0));
    case node_kind::sequence:
      return place.child_count == 0 ? none
                                    : variable_holding(f, f.child(place, place.child_count - 1));
    default:
      return none;
  }
}

bool may_move_storage(const program& code, const node& n) {
  return n.moves_storage &&
         (n.kind != node_kind::call || code.functions[static_cast<id>(n.value)].body == none);
}

sharing::sharing(const program& code)
    : variables(code.variables.size()), fields(code.fields.size()) {
  bool has_main = false;
  bool lacks_a_body = false;
  for (id which = 0; which < code.functions.count(); ++which) {
    const function& f = code.functions[which];
    has_main = has_main || (f.name == "main" && f.body != none);
    for (const node& n : f.nodes) {
      const auto named = static_cast<id>(n.value);
      moves_storage = moves_storage || may_move_storage(code, n);
      if (n.kind == node_kind::call) {
        lacks_a_body = lacks_a_body || code.functions[named].body == none;
      } else if (n.kind == node_kind::variable) {
        const id owner = code.variables[named].function;
        variables[named].is_captured |= owner != none && owner != which;
      } else if (n.kind == node_kind::address || (n.kind == node_kind::modify && n.moves_storage)) {
        const node& place = f.child(n, 0);
        const id holder = variable_holding(f, place);
        if (holder != none) variables[holder].is_pointed_to = true;
        if (place.kind == node_kind::member) fields[id(place.value)].is_pointed_to = true;
      }
    }
  }
  is_whole_program = has_main && !lacks_a_body;
}

}  // namespace tally::advisor
