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

// Its bytes, or no file if part of a macro's body would be needed to spell it.
span exact_span(unit_lowering& unit, clang::SourceRange range);

// A binary operator, built in or overloaded.
struct operator_parts {
  std::string_view sign;
  const clang::Expr* left = nullptr;
  const clang::Expr* right = nullptr;  // null for ++ and --
};
operator_parts parts_of(const clang::Stmt* s);

}  // namespace tally::advisor
