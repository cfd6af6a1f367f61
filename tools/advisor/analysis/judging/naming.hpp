// Names for the memory that a trace's accesses touch, as the source would give them.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "analysis/trace.hpp"

namespace tally::advisor {

class namer {
 public:
  explicit namer(const trace& t);

  // By the pointer or the array through which a loop reaches it, as that stood before the loop.
  // Subscripts are left out, and the name of a temporary is empty.
  id name_of(id location, id handle, id loop);
  [[nodiscard]] const std::string& text(id name) const { return texts_[name]; }
  // For the function's own variable, which a lambda reaches past a namesake. `count` is from 1.
  id of_capture(id name, int count);
  // Whether it is made through a pointer or a reference that was set before the loop.
  [[nodiscard]] bool is_through_pointer(const access& a, id loop) const {
    return named_handle(a.handle, loop, a.location) != none;
  }
  // The variable that a name starts with.
  [[nodiscard]] std::string_view variable_in(id name) const;

  // The variable or the array that a symbol's value comes from, or nothing.
  std::string source_of(id which, id loop);
  // Numbers names from 0 again.
  void forget();

 private:
  [[nodiscard]] id named_handle(id handle, id loop, id location) const;
  [[nodiscard]] std::string spell(id location, id handle, id loop, bool& is_subscripted) const;
  [[nodiscard]] const std::string& spell_variable(id variable) const;
  id intern(std::string text);
  id name_of_variable(id variable);

  const trace& t_;
  table<std::string> texts_;
  std::unordered_map<std::string, id> ids_;
  std::unordered_map<id, id> of_variables_;
  std::unordered_set<std::string_view> variable_names_;
  // Of the variables from elsewhere that share a name with another of the trace's.
  std::unordered_map<id, std::string> full_names_;
};

}  // namespace tally::advisor
