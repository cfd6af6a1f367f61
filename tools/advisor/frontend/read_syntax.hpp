// Notes how a translation unit is written, for the rewriter.
#pragma once

#include "frontend/lower_unit.hpp"
#include "model/syntax.hpp"

namespace tally::advisor {

// After the unit has been lowered.
void read_syntax(unit_lowering& unit, syntax& written);

// read_loop_header.cpp: fills in the counter and the bounds, or the flaw.
void read_loop_header(unit_lowering& unit, id function, const clang::Stmt& loop,
                      loop_syntax& found);

// read_declarations.cpp
void read_members(unit_lowering& unit, const clang::DeclContext& scope, syntax& written);
// The same in every file that declares it.
std::string key_of(unit_lowering& unit, const clang::DeclaratorDecl& named);
// `whole` also covers the declarators that share its statement.
void add_declaration(unit_lowering& unit, const clang::DeclaratorDecl& named,
                     clang::SourceRange whole, syntax& written);
// Each of these notes only what has a name.
void add_constant(unit_lowering& unit, const clang::Expr& e, syntax& written);
void add_extent(unit_lowering& unit, const clang::VarDecl& array, id owner, syntax& written);

// Its bytes, or no file if part of a macro's body would be needed to spell it.
span exact_span(unit_lowering& unit, clang::SourceRange range);
// The same, with the `;` that follows it, if one does.
span with_semicolon(unit_lowering& unit, clang::SourceRange range);

// A binary operator, built in or overloaded.
struct operator_parts {
  std::string_view sign;
  const clang::Expr* left = nullptr;
  const clang::Expr* right = nullptr;  // null for ++ and --
};
operator_parts parts_of(const clang::Stmt* s);

}  // namespace tally::advisor
