// Makes the nodes of one function. It knows nothing of Clang.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include "frontend/linker.hpp"

namespace tally::advisor {

// Nodes in the order of their evaluation.
using node_list = llvm::SmallVector<id, 8>;

// A node may be used any number of times, or never: finish() makes a tree of what the body reaches.
// A child that is `none` is left out.
class tree_builder {
 public:
  using ids = llvm::ArrayRef<id>;

  tree_builder(linker& link, id owner);

  span here;  // of the nodes that are made next

  [[nodiscard]] node at(id n) const { return nodes_[n]; }
  [[nodiscard]] id child(id n, id i) const { return children_[nodes_[n].first_child + i]; }
  [[nodiscard]] id type_of(id n) const { return nodes_[n].type; }
  [[nodiscard]] type_kind kind_of(id n) const { return described(type_of(n)).kind; }
  // The reference lasts until another type is added.
  [[nodiscard]] const type& described(id type_id) const { return link_.model().types[type_id]; }
  // The node that gives a sequence its value or place.
  [[nodiscard]] id result_of(id n) const;
  [[nodiscard]] bool is_place(id n) const;
  // Whether evaluating it changes nothing.
  [[nodiscard]] bool is_repeatable(id n) const;

  id make(node_kind kind, id type_id, ids children = {}, std::int64_t value = 0);
  id statement(node_kind kind, ids children = {}, std::int64_t value = 0);
  id sequence(ids children = {});
  id do_while(id body, id condition);
  // `last`, after any steps.
  id after(ids steps, id last);

  id named(id variable_id);
  id element(id type_id, id array, id index, id extent = none, bool is_on_heap = false);
  id pointee(id pointer, id type_id);
  id pointee(id pointer);
  id member(id place, id field_id, id type_id);
  id part(id place, id type_id) { return make(node_kind::part, type_id, {place}); }

  id integer(std::int64_t value, id type_id) {
    return make(node_kind::integer, type_id, {}, value);
  }
  id zero(id type_id);
  // A function of the operands that no other node is known to share.
  id opaque(id type_id, ids operands = {});
  id load(id place);
  id address(id place);
  id binary(operation op, id type_id, id left, id right, bool is_unsigned = false);
  id offset(id pointer, id count) {
    return binary(operation::add, type_of(pointer), pointer, count);
  }
  id recast(id pointer, id type_id);

  id assign(id place, id value) { return make(node_kind::assign, type_of(place), {place, value}); }
  id update(operation op, id place, id value, bool is_postfix = false);
  id modify(id place, bool moves_storage = false);
  // Notes that a call, or the one that yields this place, may move storage if it is not seen.
  id moving_storage(id call, bool does);
  id read_range(id pointer, id count = none);
  id write_range(id pointer, id count = none);
  id hidden(std::string_view state, id type_id, ids operands = {});
  id unknown(std::string_view question, id type_id, ids operands = {});

  id add_variable(std::string name, id type_id, storage kept);
  // These add to `steps` what must come first, and give a node that can be used many times.
  id declare(id variable_id, node_list& steps);
  id temporary(id type_id, node_list& steps);
  id save(id value, node_list& steps);    // the value as it is now
  id keep(id value, node_list& steps);    // the same, if nothing is written before it is used
  id bind(id place, node_list& steps);    // the place as it is now
  id anchor(id place, node_list& steps);  // the same, if nothing is written before it is used

  // The object that an lvalue names, even if it was lowered to the value that it holds.
  id as_place(id n);
  // The operand that std::min or std::max gives a reference to. Any other node is left as it is.
  id winner(id n);
  // Its effects, with no place left over.
  id discard(id n);

  void finish(id body, std::vector<id> parameters);

 private:
  id with_result(id sequence_id, id result);
  id split(id n, node_list& steps) const;
  [[nodiscard]] bool is_fixed(id place) const;
  id copy_into(function& target, id n) const;

  linker& link_;
  id owner_;
  table<node> nodes_;
  table<id> children_;
};

}  // namespace tally::advisor
