#include "analysis/rules/flags.hpp"

namespace tally::advisor {

operation flag_operator(const trace& t, const access& write) {
  const bool is_element =
      t.locations[write.location].kind == step_kind::index && !t.is_out_parameter(write.location);
  if (write.stored == none || is_element || t.type_of(write.location).kind != type_kind::integer) {
    return operation::plain;
  }
  if (t.numbers[write.stored] == polynomial(1)) return operation::logical_or;
  return t.numbers[write.stored].is_zero() ? operation::logical_and : operation::plain;
}

void flag_values::find_writes() {
  for (id i = 0; i < t_.accesses.count(); ++i) {
    const access& a = t_.accesses[i];
    if (!a.writes() || is_logical(a.op) || flag_operator(t_, a) != operation::plain) continue;
    first_unknown_.try_emplace(t_.root_of(a.location), i);
    if (a.stored == none || t_.type_of(a.location).kind != type_kind::integer) continue;
    const polynomial& stored = t_.numbers[a.stored];
    if (stored.is_constant() && stored.constant() != 0 && stored.constant() != 1) {
      first_other_.try_emplace(a.location, i);
    }
  }
}

flag_start flag_values::before(id loop, id location) {
  if (t_.type_of(location).is_bool) return flag_start::zero_or_one;
  if (!std::exchange(has_looked_, true)) find_writes();
  const auto other = first_other_.find(location);
  if (other != first_other_.end() && other->second < t_.loops[loop].first_access) {
    return flag_start::other;
  }
  const id variable = t_.variable_of(location);
  if (variable == none || t_.code->variables[variable].kept != storage::local ||
      !t_.is_born_in(location, none) || t_.about_root(location).has_escaped) {
    return flag_start::unknown;
  }
  while (t_.loops[loop].parent != none) loop = t_.loops[loop].parent;
  const auto write = first_unknown_.find(t_.root_of(location));
  const bool may_precede =
      write != first_unknown_.end() && (t_.has_labels || write->second < t_.loops[loop].end_access);
  return may_precede ? flag_start::unknown : flag_start::zero_or_one;
}

}  // namespace tally::advisor
