// Files, spans, and the declarations of a translation unit.
#include "frontend/lower.hpp"

#include <clang/AST/Attr.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/lower_function.hpp"
#include "frontend/read_syntax.hpp"

namespace tally::advisor {
namespace {

using clang::FunctionDecl;
using clang::SourceLocation;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

// Leaves macros until both ends are in a file. Within one argument, that is where it is spelt.
clang::SourceRange in_file(const clang::SourceManager& sources, clang::SourceRange range) {
  SourceLocation begin = range.getBegin();
  SourceLocation end = range.getEnd();
  while (begin.isMacroID() || end.isMacroID()) {
    SourceLocation first_use;
    SourceLocation last_use;
    if (sources.isMacroArgExpansion(begin, &first_use) &&
        sources.isMacroArgExpansion(end, &last_use) && first_use == last_use) {
      begin = sources.getImmediateSpellingLoc(begin);
      end = sources.getImmediateSpellingLoc(end);
    } else if (begin.isMacroID() && (end.isFileID() || end < begin)) {  // the inner one is later
      begin = sources.getImmediateExpansionRange(begin).getBegin();
    } else {
      end = sources.getImmediateExpansionRange(end).getEnd();
    }
  }
  return {begin, end};
}

// Of a closing bracket, a name or a whole number, as most last tokens are, or else 0. Starting
// Clang's lexer for each would take a fifth of the lowering's time.
unsigned plain_token_length(std::string_view text) {
  constexpr std::string_view closers = ")]};";
  if (closers.find(text.front()) != std::string_view::npos) return 1;
  unsigned length = 0;
  while (length < text.size() && (llvm::isAlnum(text[length]) || text[length] == '_')) ++length;
  if (length == 0 || length == text.size()) return 0;
  const std::string_view enders = llvm::isDigit(text.front()) ? " )];," : " )];,[(+-*/.";
  return enders.find(text[length]) != std::string_view::npos ? length : 0;
}

// Calls `visit` on a statement and on all those in it.
template <class Visit>
void walk(const clang::Stmt* root, Visit visit) {
  llvm::SmallVector<const clang::Stmt*, 32> pending{root};
  while (!pending.empty()) {
    const clang::Stmt* next = pending.pop_back_val();
    if (next == nullptr) continue;
    visit(*next);
    llvm::append_range(pending, next->children());
  }
}

bool is_loop(const clang::Stmt& statement, const clang::ASTContext& ast) {
  if (const auto* loop = dyn_cast<clang::DoStmt>(&statement)) return !runs_once(*loop, ast);
  return isa<clang::ForStmt, clang::WhileStmt, clang::CXXForRangeStmt>(statement);
}

clang::PrintingPolicy naming_policy() {
  clang::PrintingPolicy policy{clang::LangOptions()};
  policy.adjustForCPlusPlus();
  policy.AnonymousTagLocations = false;
  policy.SuppressUnwrittenScope = true;
  return policy;
}

// The variable that `__attribute__((alias))` makes this another name for, or null.
const clang::VarDecl* aliased_by(const clang::VarDecl& declaration) {
  const auto* alias = declaration.getMostRecentDecl()->getAttr<clang::AliasAttr>();
  if (alias == nullptr) return nullptr;
  clang::ASTContext& ast = declaration.getASTContext();
  const auto* found = ast.getTranslationUnitDecl()
                          ->lookup(&ast.Idents.get(alias->getAliasee()))
                          .find_first<clang::VarDecl>();
  return found != nullptr && !found->hasAttr<clang::AliasAttr>() ? found : nullptr;
}

storage storage_of(const clang::VarDecl& declaration) {
  if (isa<clang::ParmVarDecl>(declaration)) return storage::parameter;
  if (declaration.hasLocalStorage()) return storage::local;
  return declaration.getTLSKind() == clang::VarDecl::TLS_None ? storage::global
                                                              : storage::per_thread;
}

}  // namespace

unit_lowering::unit_lowering(clang::ASTContext& context, linker& program_linker)
    : ast(context),
      link(program_linker),
      policy_(naming_policy()),
      mangler_(std::make_unique<clang::ASTNameGenerator>(context)) {}

unit_lowering::~unit_lowering() = default;

void unit_lowering::lower() {
  visit_members(*ast.getTranslationUnitDecl());
  lower_scheduled();

  const auto main_file = ast.getSourceManager().getMainFileID();
  while (!initialized_globals_.empty()) {
    function initializer;
    initializer.name = "the initializers of globals";
    initializer.where.file = file_of(main_file, true);
    initializer.is_initializer = true;
    const id added = link.model().functions.add(std::move(initializer));
    function_lowering(*this, added, captures())
        .lower_globals(std::exchange(initialized_globals_, {}));
    lower_scheduled();
  }

  for (const FunctionDecl* pattern : patterns_) {
    const auto range = pattern->getBody()->getSourceRange();
    const auto& sources = ast.getSourceManager();
    if (file_of(sources.getFileID(sources.getFileLoc(range.getBegin())), false) != none)
      add_template_loops(*pattern, span_of(range, {}));
  }
}

id unit_lowering::file_of(clang::FileID file, bool adds_header) {
  if (file.isInvalid()) return none;
  if (const auto known = files_.find(file); known != files_.end()) return known->second;
  const auto& sources = ast.getSourceManager();
  const auto entry = sources.getFileEntryRefForID(file);
  if (!entry) return files_[file] = none;

  llvm::SmallString<256> absolute(entry->getName());
  sources.getFileManager().makeAbsolutePath(absolute);
  const std::string path(absolute);
  if (const id known = link.find_file(path); known != none) return files_[file] = known;
  if (sources.isInSystemHeader(sources.getLocForStartOfFile(file))) return files_[file] = none;
  if (!adds_header) return none;
  return files_[file] = link.add_header(path, sources.getBufferData(file));
}

span unit_lowering::span_of(clang::SourceRange range, span fallback) {
  if (range.isInvalid()) return fallback;
  const auto& sources = ast.getSourceManager();
  range = in_file(sources, range);
  const auto [file, begin] = sources.getDecomposedLoc(range.getBegin());
  const auto [last_file, last] = sources.getDecomposedLoc(range.getEnd());
  if (file != last_file || last < begin) return fallback;
  const id file_id = file_of(file, true);
  if (file_id == none) return fallback;
  // The file may have changed on disk between our reading it and Clang's.
  const std::string_view text = link.model().files[file_id].text();
  if (last >= text.size()) return fallback;
  auto end = last + plain_token_length(text.substr(last));
  if (end == last)
    end += clang::Lexer::MeasureTokenLength(range.getEnd(), sources, ast.getLangOpts());
  if (end > text.size()) return fallback;
  return {file_id, begin, end - begin};
}

bool unit_lowering::is_system(const clang::Decl& declaration) const {
  const SourceLocation where = declaration.getLocation();
  return where.isInvalid() || ast.getSourceManager().isInSystemHeader(where);
}

std::string unit_lowering::symbol_of(const clang::NamedDecl& declaration) {
  return mangler_->getName(&declaration);
}

std::string unit_lowering::name_of(const FunctionDecl& declaration) const {
  if (is_lambda_body(declaration)) {
    const auto* parent = dyn_cast_or_null<FunctionDecl>(declaration.getParentFunctionOrMethod());
    if (parent == nullptr) return "lambda";
    return is_lambda_body(*parent) ? name_of(*parent) : "lambda in " + name_of(*parent);
  }
  // Without template arguments, so that every instantiation has the template's name.
  std::string name = declaration.getNameAsString();
  if (isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(declaration))
    name = name.substr(0, name.find('<'));
  for (const auto* scope = declaration.getDeclContext();
       scope != nullptr && !scope->isFunctionOrMethod(); scope = scope->getParent()) {
    const auto* named = dyn_cast<clang::NamedDecl>(scope);
    if (named != nullptr && named->getIdentifier() != nullptr && !scope->isInlineNamespace())
      name.insert(0, named->getNameAsString() + "::");
  }
  return name;
}

std::string unit_lowering::scope_of(const clang::VarDecl& global) const {
  const clang::DeclContext* scope = global.getDeclContext()->getRedeclContext();
  if (const auto* owner = dyn_cast<FunctionDecl>(scope)) return name_of(*owner);
  const auto* named = dyn_cast<clang::NamedDecl>(scope);
  return named != nullptr && named->getIdentifier() != nullptr ? named->getNameAsString() : "";
}

id unit_lowering::variable_of(const clang::VarDecl& declaration, id owner) {
  const clang::VarDecl* key = declaration.getCanonicalDecl();
  if (const auto known = ids_.find(key); known != ids_.end()) return known->second;
  if (const clang::VarDecl* original = aliased_by(declaration))
    return variable_of(*original, owner);
  const clang::QualType type = declaration.getMostRecentDecl()->getType();
  const bool is_global = !declaration.hasLocalStorage();
  const bool is_unnamed = declaration.isImplicit() && !declaration.isInitCapture();
  variable description{.name = is_unnamed ? "" : declaration.getName().str(),
                       .type = type_of(type),
                       .function = is_global ? none : owner,
                       .scope = is_global ? link.text(scope_of(declaration)) : none,
                       .kept = storage_of(declaration),
                       .is_restrict = type.isRestrictQualified(),
                       .is_reference = type->isReferenceType(),
                       .is_external = is_global && declaration.hasExternalFormalLinkage()};
  if (is_global) visit_global(declaration);
  const id added = is_global && declaration.isExternallyVisible()
                       ? link.external_variable(symbol_of(declaration), std::move(description))
                       : link.model().variables.add(std::move(description));
  return ids_[key] = added;
}

id unit_lowering::function_of(const FunctionDecl& declaration) {
  const FunctionDecl* key = declaration.getCanonicalDecl();
  if (const auto known = ids_.find(key); known != ids_.end()) return known->second;
  const FunctionDecl* definition = nullptr;
  if (!declaration.hasBody(definition) || is_system(*definition)) {
    if (declaration.isExternallyVisible())
      return ids_[key] = link.declared_function(symbol_of(declaration), name_of(declaration));
    return ids_[key] = add_function(declaration);
  }
  const id added = ids_[key] = add_function(*definition);
  // A lambda waits for its parent, which says what it captures.
  if (!is_lambda_body(*definition)) schedule(*definition);
  return added;
}

id unit_lowering::add_function(const FunctionDecl& declaration) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&declaration);
  const span start{.file = file_of(ast.getSourceManager().getMainFileID(), true)};
  function description;
  description.name = name_of(declaration);
  description.where =
      span_of(declaration.getSourceRange(), span_of(declaration.getLocation(), start));
  description.is_external = declaration.hasExternalFormalLinkage() && !is_lambda_body(declaration);
  description.is_address_taken = method != nullptr && method->isVirtual();
  if (!declaration.isExternallyVisible()) return link.model().functions.add(std::move(description));
  const bool is_inline = declaration.isInlined() || declaration.isTemplateInstantiation();
  return link.defined_function(symbol_of(declaration), std::move(description), is_inline);
}

void unit_lowering::expose(const FunctionDecl& declaration) {
  if (declaration.isTemplated() || (is_system(declaration) && is_in_std(declaration))) return;
  const id exposed = function_of(declaration);
  link.model().functions[exposed].is_address_taken = true;
}

void unit_lowering::expose(clang::QualType type) {
  while (type->isPointerType() || type->isReferenceType() || type->isArrayType())
    type = element_type(type);
  const auto* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !exposed_.insert(type.getCanonicalType().getTypePtr()).second) return;
  for (const clang::QualType argument : type_arguments(type)) expose(argument);
  if (is_system(*record) || !record->hasDefinition()) return;
  for (const auto& base : record->bases()) expose(base.getType());
  for (const auto* member : record->decls()) {
    const FunctionDecl* method = member->getAsFunction();
    if (method == nullptr || method->getIdentifier() != nullptr) continue;
    if (const auto* generic = method->getDescribedFunctionTemplate()) {
      for (const FunctionDecl* instance : generic->specializations())
        if (instance->isUsed()) expose(*instance);
    } else if (method->isUsed() && !method->isImplicit()) {
      expose(*method);
    }
  }
}

void unit_lowering::visit_members(const clang::DeclContext& scope) {
  for (const clang::Decl* member : scope.decls())
    if (!member->isImplicit() && !is_system(*member)) visit(*member);
}

void unit_lowering::visit(const clang::Decl& declaration) {
  if (const auto* plain = dyn_cast<FunctionDecl>(&declaration)) {
    visit_function(*plain);
  } else if (const auto* global = dyn_cast<clang::VarDecl>(&declaration)) {
    visit_global(*global);
  } else if (const auto* generic = dyn_cast<clang::FunctionTemplateDecl>(&declaration)) {
    visit_function(*generic->getTemplatedDecl());
    for (const FunctionDecl* instance : generic->specializations()) visit_function(*instance);
  } else if (const auto* generic_class = dyn_cast<clang::ClassTemplateDecl>(&declaration)) {
    visit(*generic_class->getTemplatedDecl());
    for (const auto* instance : generic_class->specializations()) visit(*instance);
  } else if (const auto* befriended = dyn_cast<clang::FriendDecl>(&declaration)) {
    if (const auto* named = befriended->getFriendDecl(); named != nullptr && !is_system(*named))
      visit(*named);
  } else if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::ExportDecl,
                 clang::CXXRecordDecl>(declaration) &&
             visited_.insert(&declaration).second) {
    visit_members(*llvm::cast<clang::DeclContext>(&declaration));
  }
}

void unit_lowering::visit_function(const FunctionDecl& declaration) {
  const FunctionDecl* definition = nullptr;
  if (!declaration.hasBody(definition) || definition->getBody() == nullptr) return;
  if (definition->isDefaulted() || is_system(*definition)) return;
  if (!definition->isTemplated()) {
    function_of(*definition);
    if (is_lambda_body(*definition)) schedule(*definition);
  } else if (visited_.insert(definition).second) {
    patterns_.push_back(definition);
  }
}

// An initializer matters if it stores a pointer, runs code or defines a lambda.
void unit_lowering::visit_global(const clang::VarDecl& declaration) {
  const clang::VarDecl* definition = nullptr;
  const clang::Expr* initializer = declaration.getAnyInitializer(definition);
  if (initializer == nullptr || definition->isTemplated() || is_system(*definition)) return;
  if (!visited_.insert(definition).second) return;
  const bool is_constant = definition->hasConstantInitialization();
  if (!is_constant && definition->isStaticLocal()) return;  // its function runs it
  bool matters = !is_constant || contents_of(definition->getType()).pointers;
  if (!matters && ast.getLangOpts().CPlusPlus)
    walk(initializer, [&](const clang::Stmt& part) { matters |= isa<clang::LambdaExpr>(part); });
  if (matters) initialized_globals_.push_back(definition);
}

bool unit_lowering::add_lambda(const clang::LambdaExpr& lambda, captures captured) {
  const bool is_new = !lambdas_.contains(lambda.getLambdaClass());
  lambdas_[lambda.getLambdaClass()] = std::move(captured);
  if (const auto* generic = lambda.getDependentCallOperator()) {
    visit(*generic);
  } else {
    visit(*lambda.getCallOperator());
  }
  return is_new;
}

void unit_lowering::schedule(const FunctionDecl& definition) {
  if (link.claim(function_of(definition))) scheduled_.push_back(&definition);
}

void unit_lowering::lower_scheduled() {
  while (!scheduled_.empty()) {
    const FunctionDecl& definition = *scheduled_.front();
    scheduled_.pop_front();
    if (definition.getBody() == nullptr) continue;
    lowered_.push_back(&definition);
    if (definition.isTemplateInstantiation() || is_lambda_body(definition))
      link.add_lowered_body(span_of(definition.getBody()->getSourceRange(), {}));
    const auto* closure = dyn_cast<clang::CXXRecordDecl>(definition.getDeclContext());
    function_lowering(*this, function_of(definition), lambdas_.lookup(closure)).lower(definition);
  }
}

void unit_lowering::add_template_loops(const FunctionDecl& pattern, span body) {
  walk(pattern.getBody(), [&](const clang::Stmt& statement) {
    if (is_loop(statement, ast) && body.file != none)
      link.add_template_loop(body, {span_of(statement.getSourceRange(), body), name_of(pattern)});
    const auto* declarations = dyn_cast<clang::DeclStmt>(&statement);
    if (declarations == nullptr) return;
    for (const auto* declaration : declarations->decls()) {
      if (const auto* local_class = dyn_cast<clang::CXXRecordDecl>(declaration))
        for (const auto* method : local_class->methods()) add_template_loops(*method, body);
    }
  });
}

struct program_builder::state {
  linker link;
};

program_builder::program_builder(table<source_file> files)
    : state_(std::make_unique<state>(state{linker(std::move(files))})) {}

program_builder::~program_builder() = default;

void program_builder::add(clang::ASTContext& unit, syntax* written) {
  unit_lowering lowering(unit, state_->link);
  lowering.lower();
  if (written != nullptr) read_syntax(lowering, *written);
}

program program_builder::finish() && { return std::move(state_->link).finish(); }

}  // namespace tally::advisor
