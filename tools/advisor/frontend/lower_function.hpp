// Lowers the body of one function. Its parts are in lower_statements.cpp, lower_expressions.cpp,
// lower_calls.cpp and lower_objects.cpp.
#pragma once

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/lower_unit.hpp"
#include "frontend/tree_builder.hpp"

namespace tally::advisor {

// A call or a construction, however it is spelt.
struct call_site {
  const clang::Expr* whole = nullptr;
  const clang::FunctionDecl* callee = nullptr;
  const clang::Expr* object = nullptr;  // or a pointer to it
  llvm::ArrayRef<const clang::Expr*> arguments;
};

bool is_lambda_body(const clang::FunctionDecl& function);
// Whether it is `do ... while (0)`.
bool runs_once(const clang::DoStmt& loop, const clang::ASTContext& ast);
// Without parentheses, and the other wrappers that change neither the value nor the place.
const clang::Expr* bare(const clang::Expr* e);
// Whether it offers an object that lives on to be moved from.
bool is_moved_from(const clang::Expr* e);
// A pure node's value for the function of that name.
std::int64_t hash_of(llvm::StringRef name);

class function_lowering {
 public:
  function_lowering(unit_lowering& in_unit, id function_id, captures captured);

  void lower(const clang::FunctionDecl& definition);
  void lower_globals(llvm::ArrayRef<const clang::VarDecl*> globals);

  unit_lowering& unit;
  const id owner;
  tree_builder tree;

  // Any expression can be lowered in each of these ways.
  id expression(const clang::Expr* e);  // a place or a value, whichever is more direct
  id value(const clang::Expr* e);
  id place(const clang::Expr* e);
  id effect(const clang::Expr* e) { return tree.discard(expression(e)); }
  id operand(const clang::Expr* e);  // of an unknown: the address of an lvalue, or else its value
  id object(const clang::Expr* e);   // the place before `.` or `->`

  id ordered_value(const clang::Expr* e);

  [[nodiscard]] bool is_library(const clang::FunctionDecl& callee) const;
  // There a library's exception is a way out that the program means to take.
  [[nodiscard]] bool is_in_try() const { return is_in_try_; }
  id perhaps(id body);
  id unknown_call(const call_site& site, std::string_view question, id target = none);

  id type_of(clang::QualType type) { return unit.type_of(type); }
  id index(std::int64_t number) { return tree.integer(number, type_of(unit.ast.LongTy)); }
  // An unknown in the place of `e`.
  id unknown(const clang::Expr* e, std::string_view question, tree_builder::ids operands);
  id arithmetic(clang::BinaryOperatorKind op, clang::QualType result, id left, id right);
  id compound_assignment(clang::BinaryOperatorKind op, id target, id right);
  id convert(id source, clang::QualType to);
  // Of a built-in array, a contiguous container or a view.
  id element_of(id container, clang::QualType type, id position);
  id size_of(id container, clang::QualType type);

  // A view is lowered to its pointer, and its size is noted beside that node.
  id with_count(id pointer, id count);
  id count_of(id view, clang::QualType type);  // or none
  id store(id target, clang::QualType type, id stored);
  // Copies or moves an object whose copy runs no code of the user's.
  id copy(id target, const clang::Expr* source);

 private:
  // Deeper code is unknown, so that the stack suffices, here and in the analysis.
  static constexpr int deepest = 1000;

  struct cleanup {
    id place;
    clang::QualType type;
  };
  // What a break or a continue can leave.
  struct exit_target {
    const clang::Stmt* statement;
    std::size_t cleanups;
    bool is_loop;
    bool is_left = false;
    id label = none;  // after a `do ... while (0)`, for a continue in a switch
  };

  [[nodiscard]] llvm::SaveAndRestore<span> at(clang::SourceRange range);

  // lower_statements.cpp
  id statement(const clang::Stmt* s);
  id dispatch(const clang::Stmt& s);
  id unknown_statement(const clang::Stmt& s);
  id block(llvm::ArrayRef<const clang::Stmt*> statements);
  id statement_expression(const clang::StmtExpr& e);
  id end_scope(std::size_t depth, node_list& steps);
  void unwind(std::size_t depth, node_list& steps);
  id declarations(const clang::DeclStmt& s);
  void declare(const clang::VarDecl& declaration, node_list& steps);
  void declare_static(const clang::VarDecl& declaration, node_list& steps);
  void evaluate_extents(clang::QualType type, node_list& steps);
  id test(const clang::DeclStmt* declaration, const clang::Expr* e);
  id if_statement(const clang::IfStmt& s);
  id loop_body(const clang::Stmt& loop, llvm::ArrayRef<const clang::Stmt*> statements);
  id for_loop(const clang::ForStmt& s);
  id while_loop(const clang::WhileStmt& s);
  id do_loop(const clang::DoStmt& s);
  id range_loop(const clang::CXXForRangeStmt& s);
  id library_range_loop(const clang::CXXForRangeStmt& s, const clang::Expr* item, node_list& steps);
  id switch_statement(const clang::SwitchStmt& s);
  id break_statement();
  id continue_statement();
  id return_statement(const clang::ReturnStmt& s);
  id goto_statement(const clang::GotoStmt& s);
  id try_statement(const clang::CXXTryStmt& s);
  id label_of(const void* label);

  // lower_expressions.cpp
  id dispatch(const clang::Expr& e);
  id unknown_expression(const clang::Expr& e);
  id constant(const clang::Expr& e);
  id integer(const llvm::APSInt& number, clang::QualType type);
  id real(llvm::APFloat number, clang::QualType type);
  id evaluated(const clang::Expr& e);
  id name(const clang::ValueDecl& declaration, clang::QualType type);
  id variable_place(id variable_id);
  id self(const clang::Expr& e);
  id member(const clang::MemberExpr& e);
  id field_place(id record, const clang::FieldDecl& field);
  id base_place(id derived, clang::QualType type, const clang::CastExpr& e);
  id subscript(const clang::ArraySubscriptExpr& e);
  id extent_of(const clang::ArrayType& array);
  id bytes_of(clang::QualType type);
  id size_expression(const clang::UnaryExprOrTypeTraitExpr& e);
  id guarded(clang::QualType type, id access);
  id condition(const clang::Expr* e);
  id cast(const clang::CastExpr& e);
  id cast_place(const clang::CastExpr& e, id source);
  id cast_value(const clang::CastExpr& e, id source);
  id unary(const clang::UnaryOperator& e);
  id binary(const clang::BinaryOperator& e);
  id rewritten(const clang::CXXRewrittenBinaryOperator& e);
  id conditional(const clang::AbstractConditionalOperator& e);

  // lower_calls.cpp
  id call(const clang::CallExpr& e);
  id indirect_call(const clang::CallExpr& e);
  id method_call(call_site site, bool is_qualified);
  id lambda_call(const call_site& site);
  id direct_call(const call_site& site, id this_pointer);
  id argument(const clang::Expr* e);
  id lambda(const clang::LambdaExpr& e);
  bool is_steady(const clang::ValueDecl& captured);
  void find_changes(const clang::Stmt* body);

  // lower_objects.cpp
  id object_expression(const clang::Expr& e);
  id temporary(const clang::Expr* e, bool outlives_expression);
  id full_expression(const clang::ExprWithCleanups& e);
  void end_temporaries(std::size_t depth, node_list& steps);
  void initialize(id target, clang::QualType type, const clang::Expr* e, node_list& steps);
  void initialize_list(id target, const clang::Expr& list, llvm::ArrayRef<const clang::Expr*> items,
                       node_list& steps);
  void initialize_record(id target, const clang::Expr& list,
                         llvm::ArrayRef<const clang::Expr*> items, node_list& steps);
  void initialize_array(id target, const clang::Expr& list,
                        llvm::ArrayRef<const clang::Expr*> items, node_list& steps);
  void initialize_member(id target, clang::QualType type, const clang::Expr* e, node_list& steps);
  void initialize_bases_and_members(const clang::CXXConstructorDecl& constructor, node_list& steps);
  id construct(id target, const clang::CXXConstructExpr& e);
  id destroy(id target, clang::QualType type);
  void destroy_members_at_exit(const clang::CXXRecordDecl& record);
  id new_expression(const clang::CXXNewExpr& e);
  id delete_expression(const clang::CXXDeleteExpr& e);

  captures captured_;
  int depth_ = 0;
  bool is_generated_ = false;   // the compiler wrote this function
  bool keeps_span_ = false;     // the code is written elsewhere, as a default argument is
  bool only_pointers_ = false;  // in the constant initializer of a global
  bool is_in_try_ = false;
  id braced_object_ = none;  // `this` for the default member initializers of an aggregate
  std::vector<cleanup> cleanups_, temporaries_;
  std::vector<exit_target> exits_;
  llvm::DenseMap<const void*, id> labels_;
  llvm::DenseMap<const clang::Expr*, id> substitutes_;  // expressions whose node is given
  llvm::DenseMap<const clang::Expr*, id> extents_;      // of variable-length arrays
  llvm::DenseMap<id, id> counts_;
  // The variables that may change, each with the loop whose header alone changes it, if one does.
  llvm::DenseMap<const clang::ValueDecl*, const clang::Stmt*> changes_;
  llvm::DenseSet<const clang::DeclContext*> searched_for_changes_;
};

}  // namespace tally::advisor
