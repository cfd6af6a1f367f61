// Lowers one call into the C or C++ library. Functions are in lower_library.cpp, and classes in
// lower_library_classes.cpp.
#pragma once

#include "frontend/lower_function.hpp"

namespace tally::advisor {

class library_call {
 public:
  library_call(function_lowering& caller, const call_site& site);

  id lower();
  id construct(id target);
  // Of a class that is lowered to a number or a pointer.
  id construct_scalar();

 private:
  // Most of these give none for a call that they do not understand.

  // The operands are the object, if there is one, and then the arguments that are written.
  [[nodiscard]] std::size_t count() const { return operands_.size(); }
  [[nodiscard]] bool is_arrow(std::size_t i) const;
  [[nodiscard]] clang::QualType type_at(std::size_t i) const;
  type_kind kind_at(std::size_t i) { return unit_.kind_of(type_at(i)); }
  family family_at(std::size_t i) { return unit_.family_of(type_at(i)); }
  id value_at(std::size_t i);
  id place_at(std::size_t i);
  [[nodiscard]] clang::QualType parameter_at(std::size_t i) const;
  [[nodiscard]] bool is_null(std::size_t i) const;
  [[nodiscard]] bool is_output(std::size_t i) const;
  [[nodiscard]] bool is_named(std::initializer_list<llvm::StringRef> names) const;
  id result_type() { return caller_.type_of(result_); }
  id finish(id result) { return result == none ? none : tree_.after(steps_, result); }
  id unknown(id target = none);
  id minus(id left, id right) {
    return tree_.binary(operation::subtract, tree_.type_of(left), left, right);
  }
  [[nodiscard]] bool is_constant(id n) const { return tree_.at(n).kind == node_kind::integer; }

  // lower_library.cpp
  id function();
  id routine_call(const library_function& known);
  id plain(const library_function& known);
  bool is_plain_operand(std::size_t i, char access);
  id access_through(id pointer, char access, tree_builder::ids inputs = {});
  id extremum(operation op);
  id clamp();
  id multiply_add();
  id swap();
  id exchange();
  id untyped_pointer(std::size_t i);
  id elements_in(id bytes, std::int64_t size);
  id allocation(routine does);
  id bytes(routine does);
  id step(operation op);
  bool is_range(std::size_t i, bool is_compared);
  id length_from(id first);
  id writing_algorithm(routine does);
  id reading_algorithm(routine does);

  // lower_library_classes.cpp
  bool is_plain_assignment(const clang::CXXMethodDecl& own);
  id method();
  id scalar_operator();
  id scalar_assignment();
  id complex_method();
  id owner_method();
  id taken(std::size_t i);
  id emptied(std::size_t i);
  id view_method();
  id subview(id pointer, id size);
  id construct_view();
  id counted_view(id first);
  id accessor();
  id get();
  id bit_method();
  const clang::Expr* first_in_chain(const clang::Expr* e);
  id stream();
  bool are_values(std::size_t first, bool refuses_user_classes);
  id read_value(std::size_t i, id holder);
  id values();
  id value_method();
  id value_result(id whole, node_list& effects);
  id construct_temporary();
  id fill_tuple(id target);
  id construct_value(id target);
  id fill_value(id target);
  id repeat_pointers(id vector);

  function_lowering& caller_;
  unit_lowering& unit_;
  tree_builder& tree_;
  const call_site& site_;
  clang::QualType result_;
  llvm::StringRef name_;  // empty for an operator or a constructor
  clang::OverloadedOperatorKind operator_;
  llvm::SmallVector<const clang::Expr*, 4> operands_;
  node_list steps_;  // that come before the result
};

}  // namespace tally::advisor
