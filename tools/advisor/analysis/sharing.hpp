// Which variables and fields can be reached by other ways than their names.
#pragma once

#include "model/program.hpp"

namespace tally::advisor {

struct sharing {
  struct of_variable {
    bool is_pointed_to = false;  // or it may take over storage that is
    bool is_captured = false;    // by a lambda
  };
  struct of_field {
    bool is_pointed_to = false;
  };

  explicit sharing(const program& code);

  table<of_variable> variables;
  table<of_field> fields;
  // It has `main`, and a body for every function that it calls, so no caller is out of sight.
  bool is_whole_program = false;
  bool moves_storage = false;  // from one container to another, anywhere
};

// The variable whose own storage holds a place, or none.
id variable_holding(const function& f, const node& place);
// Whether the node itself may hand a vector's elements to another. A body speaks for its calls.
bool may_move_storage(const program& code, const node& n);

}  // namespace tally::advisor
