// Finds the functions of one translation unit, and gives ids to its files, types and declarations.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <deque>

#include "frontend/clang_tree.hpp"
#include "frontend/library_names.hpp"
#include "frontend/linker.hpp"

namespace clang {
class ASTNameGenerator;
}

namespace tally::advisor {

// What a type holds, at any depth and in its containers.
struct contents {
  bool pointers = false;
  bool user_classes = false;
  bool closures = false;
  bool vectors = false;
  // Whether these run code that may do more than fill or free the object.
  bool constructors = false;
  bool copies = false;
  bool destructors = false;

  [[nodiscard]] bool runs_code() const { return constructors || copies || destructors; }
  void operator|=(const contents& other);
};

// The variables of its parent that a lambda's body uses in place of those it names.
struct captures {
  llvm::DenseMap<const clang::ValueDecl*, id> copies;
  id self = none;
};

// The types among the arguments of a class template.
llvm::SmallVector<clang::QualType, 4> type_arguments(clang::QualType type);
bool is_in_std(const clang::Decl& declaration);

class unit_lowering {
 public:
  unit_lowering(clang::ASTContext& context, linker& program_linker);
  ~unit_lowering();

  void lower();
  [[nodiscard]] const std::vector<const clang::FunctionDecl*>& lowered() const { return lowered_; }

  clang::ASTContext& ast;
  linker& link;

  span span_of(clang::SourceRange range, span fallback);

  id type_of(clang::QualType type);
  type_kind kind_of(clang::QualType type);
  family family_of(clang::QualType type);
  contents contents_of(clang::QualType type);
  // Of a pointer, an array, a contiguous container or what is lowered to a pointer.
  clang::QualType element_type(clang::QualType type);
  id field_of(const clang::FieldDecl& member);
  id base_field(clang::QualType base);
  id tuple_field(clang::QualType tuple, std::size_t index);

  // A local that is met for the first time belongs to `owner`.
  id variable_of(const clang::VarDecl& declaration, id owner);
  id function_of(const clang::FunctionDecl& declaration);
  [[nodiscard]] bool is_system(const clang::Decl& declaration) const;
  [[nodiscard]] std::string name_of(const clang::FunctionDecl& declaration) const;
  // Notes that it has callers which cannot be seen.
  void expose(const clang::FunctionDecl& declaration);
  // The same for the constructors and operators of the classes in a type that a library is given.
  void expose(clang::QualType type);

  // Schedules every function in it.
  void visit(const clang::Decl& declaration);
  // False if the lambda was met before.
  bool add_lambda(const clang::LambdaExpr& lambda, captures captured);

 private:
  [[nodiscard]] std::string scope_of(const clang::VarDecl& global) const;
  using type_set = llvm::DenseSet<const clang::Type*>;

  id file_of(clang::FileID file, bool adds_header);
  std::string symbol_of(const clang::NamedDecl& declaration);
  id add_function(const clang::FunctionDecl& declaration);
  void visit_function(const clang::FunctionDecl& declaration);
  void visit_members(const clang::DeclContext& scope);
  void visit_global(const clang::VarDecl& declaration);
  void schedule(const clang::FunctionDecl& definition);
  void lower_scheduled();
  void add_template_loops(const clang::FunctionDecl& pattern, span body);

  [[nodiscard]] family classify(const clang::RecordDecl& record) const;
  [[nodiscard]] std::string name_of(clang::QualType type) const;
  type describe(clang::QualType canonical);
  void add_members(clang::QualType type, advisor::type& whole);
  void add_member(clang::QualType type, id field_id, advisor::type& whole);
  contents gather(clang::QualType type, type_set& seen);
  contents gather_members(const clang::RecordDecl& record, type_set& seen);
  contents gather_arguments(clang::QualType type, type_set& seen);
  bool only_fills(const clang::CXXConstructorDecl& constructor);

  clang::PrintingPolicy policy_;
  std::unique_ptr<clang::ASTNameGenerator> mangler_;
  llvm::DenseMap<clang::FileID, id> files_;
  llvm::DenseMap<const clang::Type*, id> types_;
  llvm::DenseMap<const clang::Type*, contents> contents_;
  llvm::DenseMap<const clang::RecordDecl*, family> families_;
  llvm::DenseMap<const clang::Decl*, id> ids_;  // of fields, variables and functions
  llvm::DenseMap<const clang::CXXRecordDecl*, captures> lambdas_;
  llvm::DenseSet<const clang::Decl*> visited_;
  type_set exposed_;
  std::deque<const clang::FunctionDecl*> scheduled_;
  std::vector<const clang::VarDecl*> initialized_globals_;
  std::vector<const clang::FunctionDecl*> patterns_;
  std::vector<const clang::FunctionDecl*> lowered_;
};

}  // namespace tally::advisor
