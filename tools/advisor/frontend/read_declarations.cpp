// Functions, globals, named constants and the extents of arrays.
#include <clang/Basic/CharInfo.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include "frontend/read_syntax.hpp"

namespace tally::advisor {
namespace {

using clang::Expr;
using clang::FunctionDecl;
using clang::VarDecl;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

// The last of the declarators that share a statement with this one.
const clang::Decl* last_declarator(const clang::Decl* first) {
  const clang::Decl* next = first->getNextDeclInContext();
  const bool shares = next != nullptr && next->getBeginLoc() == first->getBeginLoc() &&
                      isa<clang::DeclaratorDecl>(next);
  return shares ? last_declarator(next) : first;
}

// The rest of its file, and of each file that includes that one.
void add_scopes(unit_lowering& unit, const VarDecl& global, syntax& written) {
  const auto& sources = unit.ast.getSourceManager();
  for (auto from = sources.getFileLoc(global.getEndLoc()); from.isValid();
       from = sources.getIncludeLoc(sources.getFileID(from))) {
    span rest = unit.span_of(from, {});
    rest.length = UINT32_MAX - rest.offset;
    written.scopes[unit.variable_of(global, none)].insert(rest);
  }
}

}  // namespace

std::string key_of(unit_lowering& unit, const clang::DeclaratorDecl& named) {
  const clang::DeclaratorDecl* written = &named;
  if (const auto* callable = dyn_cast<FunctionDecl>(&named)) {
    const FunctionDecl* pattern = callable->getTemplateInstantiationPattern();
    if (pattern != nullptr) written = pattern;
  }
  std::string key = written->getQualifiedNameAsString();
  if (!written->isExternallyVisible()) {
    const span first = unit.span_of(written->getCanonicalDecl()->getLocation(), {});
    return fmt::format("{} {}:{}", key, first.file, first.offset);
  }
  const auto* callable = dyn_cast<FunctionDecl>(written);
  if (callable != nullptr && !callable->isExternC()) {
    key += callable->getType().getCanonicalType().getAsString();
  }
  return key;
}

void add_declaration(unit_lowering& unit, const clang::DeclaratorDecl& named,
                     clang::SourceRange whole, syntax& written) {
  const auto* callable = dyn_cast<FunctionDecl>(&named);
  const bool has_body = callable != nullptr && callable->doesThisDeclarationHaveABody();
  const span statement = has_body ? exact_span(unit, whole) : with_semicolon(unit, whole);
  written.declarations[key_of(unit, named)].insert(
      {statement, named.getNameAsString(), named.getParentFunctionOrMethod() != nullptr});
}

void add_constant(unit_lowering& unit, const Expr& e, syntax& written) {
  const bool is_operand = isa<clang::IntegerLiteral, clang::ParenExpr, clang::DeclRefExpr>(e);
  const auto* name = dyn_cast<clang::DeclRefExpr>(&e);
  const bool is_macro = e.getBeginLoc().isMacroID();
  if (!is_operand || (name == nullptr && !is_macro) || e.isValueDependent() ||
      !e.getType()->isIntegralOrUnscopedEnumerationType()) {
    return;
  }
  const span use = exact_span(unit, e.getSourceRange());
  Expr::EvalResult result;
  if (use.file == none || !e.EvaluateAsInt(result, unit.ast)) return;
  const std::string_view text = unit.link.model().files[use.file].text(use);
  if (!clang::isValidAsciiIdentifier(text)) return;
  named_constant found{std::string(text), result.Val.getInt().getExtValue(), {}, {}};
  const auto& sources = unit.ast.getSourceManager();
  clang::SourceLocation defined = sources.getSpellingLoc(e.getBeginLoc());
  if (name != nullptr && name->getDecl()->getName() == llvm::StringRef(text)) {
    defined = name->getDecl()->getLocation();
    const clang::DeclContext* scope = name->getDecl()->getDeclContext()->getRedeclContext();
    if (!scope->isTranslationUnit()) {
      found.scope = unit.span_of(llvm::cast<clang::Decl>(scope)->getSourceRange(), {});
    }
  }
  found.definition = unit.span_of(defined, {});
  written.constants.try_emplace(use, std::move(found));
}

void add_extent(unit_lowering& unit, const VarDecl& array, id owner, syntax& written) {
  if (!array.getType()->isArrayType() || array.getTypeSourceInfo() == nullptr) return;
  const auto brackets = array.getTypeSourceInfo()->getTypeLoc().getAs<clang::ArrayTypeLoc>();
  const Expr* size = brackets ? brackets.getSizeExpr() : nullptr;
  if (size == nullptr) return;
  add_constant(unit, *size->IgnoreImplicit(), written);
  array_extent& extent = written.extents[unit.variable_of(array, owner)];
  extent.constant = unit.span_of(size->getSourceRange(), {});
  const auto* name = dyn_cast<clang::DeclRefExpr>(size->IgnoreParenImpCasts());
  if (const auto* count = dyn_cast_or_null<VarDecl>(name == nullptr ? nullptr : name->getDecl())) {
    extent.variable = unit.variable_of(*count, owner);
  }
}

void read_members(unit_lowering& unit, const clang::DeclContext& scope, syntax& written) {
  for (const clang::Decl* member : scope.decls()) {
    if (member->isImplicit() || unit.is_system(*member)) continue;
    const auto* linkage = dyn_cast<clang::LinkageSpecDecl>(&scope);
    const bool is_prefixed = linkage != nullptr && !linkage->hasBraces();
    const clang::SourceRange whole(is_prefixed ? linkage->getBeginLoc() : member->getBeginLoc(),
                                   last_declarator(member)->getEndLoc());
    if (const auto* generic = dyn_cast<clang::TemplateDecl>(member)) {
      member = generic->getTemplatedDecl();
    }
    if (const auto* global = dyn_cast_or_null<VarDecl>(member);
        global != nullptr && !global->isTemplated()) {
      add_declaration(unit, *global, whole, written);
      add_extent(unit, *global, none, written);
      if (scope.getRedeclContext()->isTranslationUnit()) add_scopes(unit, *global, written);
    } else if (const auto* callable = dyn_cast_or_null<FunctionDecl>(member)) {
      add_declaration(unit, *callable, whole, written);
    } else if (llvm::isa_and_nonnull<clang::NamespaceDecl, clang::LinkageSpecDecl,
                                     clang::CXXRecordDecl>(member)) {
      read_members(unit, *llvm::cast<clang::DeclContext>(member), written);
    }
  }
}

}  // namespace tally::advisor
