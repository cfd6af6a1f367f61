#include "frontend/read_syntax.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "frontend/lower_function.hpp"

namespace tally::advisor {
namespace {

using clang::Expr;
using clang::FunctionDecl;
using clang::Stmt;
using clang::VarDecl;
using llvm::dyn_cast;
using llvm::isa;

// The lowering gives up before this too.
constexpr int deepest_syntax = 1000;

value_kind kind_of(clang::QualType type) {
  type = type.getNonReferenceType();
  if (type->isSpecificBuiltinType(clang::BuiltinType::Double)) return value_kind::binary64;
  if (type->isSpecificBuiltinType(clang::BuiltinType::Float)) return value_kind::binary32;
  if (type->isFloatingType() || type->isAnyComplexType()) return value_kind::other_number;
  if (type->isIntegerType() && !type->isEnumeralType()) return value_kind::integer;
  if (type->isPointerType()) return value_kind::pointer;
  if (type->isArrayType()) return value_kind::array;
  return type->isRecordType() ? value_kind::record : value_kind::other;
}

// The statement that ends another.
const Stmt* last_of(const Stmt& s) {
  const Stmt* last = nullptr;
  if (const auto* test = dyn_cast<clang::IfStmt>(&s)) {
    last = test->getElse() != nullptr ? test->getElse() : test->getThen();
  } else if (isa<clang::ForStmt, clang::WhileStmt, clang::CXXForRangeStmt, clang::SwitchStmt,
                 clang::AttributedStmt, clang::CXXTryStmt, clang::CXXCatchStmt>(s)) {
    for (const Stmt* part : s.children()) last = part;
  }
  return last == nullptr ? &s : last_of(*last);
}

span whole_statement(unit_lowering& unit, const Stmt& s) {
  // In a macro's argument, a directive would be undefined.
  if (unit.ast.getSourceManager().isMacroArgExpansion(s.getBeginLoc()) &&
      !unit.ast.getSourceManager().isAtStartOfImmediateMacroExpansion(
          unit.ast.getSourceManager().getImmediateExpansionRange(s.getBeginLoc()).getBegin())) {
    return {};
  }
  const bool is_closed = isa<clang::CompoundStmt, clang::NullStmt, clang::DeclStmt>(last_of(s));
  return is_closed ? exact_span(unit, s.getSourceRange())
                   : with_semicolon(unit, s.getSourceRange());
}

bool is_unmappable(const clang::DeclContext* scope) {
  const auto* record = dyn_cast<clang::CXXRecordDecl>(scope);
  const auto is_static = [](const clang::Decl* member) { return isa<VarDecl>(member); };
  return record != nullptr &&
         (record->isDynamicClass() || llvm::any_of(record->decls(), is_static));
}

const Stmt* only_statement(const Stmt* s) {
  for (const auto* block = dyn_cast<clang::CompoundStmt>(s); block != nullptr && block->size() == 1;
       block = dyn_cast<clang::CompoundStmt>(s)) {
    s = block->body_front();
  }
  return s;
}

const Stmt* body_of(const Stmt& s) {
  if (const auto* loop = dyn_cast<clang::ForStmt>(&s)) return loop->getBody();
  if (const auto* loop = dyn_cast<clang::WhileStmt>(&s)) return loop->getBody();
  if (const auto* loop = dyn_cast<clang::DoStmt>(&s)) return loop->getBody();
  const auto* loop = dyn_cast<clang::CXXForRangeStmt>(&s);
  return loop == nullptr ? nullptr : loop->getBody();
}

// Whether `part` stands in `s` as a statement of its own.
bool is_statement_of(const Stmt& s, const Stmt* part) {
  if (const auto* test = dyn_cast<clang::IfStmt>(&s)) {
    return part == test->getThen() || part == test->getElse();
  }
  if (const auto* label = dyn_cast<clang::SwitchCase>(&s)) return part == label->getSubStmt();
  return isa<clang::CompoundStmt, clang::LabelStmt>(s) || part == body_of(s);
}

class function_reader {
 public:
  function_reader(unit_lowering& unit, const FunctionDecl& definition, syntax& written)
      : unit_(unit),
        definition_(definition),
        owner_(unit.function_of(definition)),
        written_(written),
        found_(written.functions[owner_]) {}

  void read() {
    found_.is_cxx = unit_.ast.getLangOpts().CPlusPlus;
    found_.is_cxx20 = unit_.ast.getLangOpts().CPlusPlus20;
    found_.is_lambda = is_lambda_body(definition_);
    found_.is_member = definition_.isCXXClassMember();
    found_.is_of_unmappable_class = is_unmappable(definition_.getDeclContext());
    found_.key = key_of(unit_, definition_);
    visit(*definition_.getBody(), 0);
  }

 private:
  struct open_loop {
    const Stmt* statement;
    loop_syntax* found;
    bool is_in_header = true;
  };

  void visit(const Stmt& s, int depth) {
    if (depth > deepest_syntax) return;
    const Stmt* body = body_of(s);
    if (body != nullptr) open(s, *body);
    if (const auto* e = dyn_cast<Expr>(&s)) read_expression(*e);
    if (isa<clang::ContinueStmt>(s) && !open_.empty()) open_.back().found->has_continue = true;
    for (const Stmt* part : s.children()) {
      if (part == nullptr) continue;
      if (part == body) open_.back().is_in_header = false;
      if (const auto* declared = dyn_cast<clang::DeclStmt>(part)) read_declarations(*declared, s);
      visit(*part, depth + 1);
      if (is_statement_of(s, part)) read_statement(*part);
    }
    if (body != nullptr) open_.pop_back();
  }

  void open(const Stmt& s, const Stmt& body) {
    const auto [place, is_new] = found_.loops.try_emplace(unit_.span_of(s.getSourceRange(), {}));
    loop_syntax& loop = place->second;
    open_.push_back({&s, &loop});
    loop.statement = whole_statement(unit_, s);
    if (const Stmt* inner = only_statement(&body); body_of(*inner) != nullptr) {
      loop.only_child = unit_.span_of(inner->getSourceRange(), {});
    }
    read_loop_header(unit_, owner_, s, loop);
    if (!is_new || loop.statement.file == none) loop.flaw = "it must be written out of its macro";
    if (definition_.isConstexpr() && !found_.is_lambda) {
      loop.flaw = "its function must not be `constexpr`";
    }
  }

  void read_statement(const Stmt& s) {
    const auto* test = dyn_cast<clang::IfStmt>(&s);
    const bool only_guards = test != nullptr && test->getElse() == nullptr &&
                             !test->hasInitStorage() && !test->hasVarStorage();
    const auto* e = dyn_cast<Expr>(only_guards ? only_statement(test->getThen()) : &s);
    if (e != nullptr) {
      const span where = unit_.span_of(e->IgnoreImplicit()->IgnoreParens()->getSourceRange(), {});
      if (const auto store = found_.stores.find(where); store != found_.stores.end()) {
        (only_guards ? store->second.guarded : store->second.statement) = whole_statement(unit_, s);
      }
    }
    const span start = unit_.span_of(s.getBeginLoc(), {});
    if (start.file == none) return;
    written_.statements[{start.file, start.offset}] = unit_.span_of(s.getSourceRange(), {});
  }

  void read_expression(const Expr& e) {
    add_constant(unit_, e, written_);
    if (isa<clang::DeclRefExpr, clang::MemberExpr>(e) && e.getType()->isRecordType()) {
      found_.class_names.insert(unit_.span_of(e.getSourceRange(), {}));
    }
    if (e.getType()->isSpecificBuiltinType(clang::BuiltinType::LongDouble)) {
      forbid_gpus("`long double`");
    }
    if (isa<clang::CXXBindTemporaryExpr>(e)) forbid_gpus("an object with a destructor");
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(&e)) read_name(*name);
    if (const auto* member = dyn_cast<clang::MemberExpr>(&e)) read_member(*member);
    const operator_parts parts = parts_of(&e);
    const bool compares =
        parts.sign == "==" || parts.sign == "!=" || parts.sign == "<=" || parts.sign == ">=";
    const bool stores =
        (parts.sign.ends_with('=') && !compares) || parts.sign == "++" || parts.sign == "--";
    if (stores && e.IgnoreImplicit() == &e) read_store(e, parts);
  }

  void read_member(const clang::MemberExpr& e) {
    const auto* field = dyn_cast<clang::FieldDecl>(e.getMemberDecl());
    if (field == nullptr || field->isBitField() || field->getParent()->isUnion()) return;
    const id number = unit_.field_of(*field);
    found_.fields.insert(number);
    if (field->getAccess() == clang::AS_private || field->getAccess() == clang::AS_protected) {
      written_.private_fields.insert(number);
    }
    if (is_unmappable(field->getParent())) written_.unmappable_fields.insert(number);
  }

  void forbid_gpus(std::string_view cause) {
    found_.host_only = cause;
    for (const open_loop& loop : open_) loop.found->host_only = cause;
  }

  void read_declarations(const clang::DeclStmt& s, const Stmt& parent) {
    for (const clang::Decl* each : s.decls()) {
      const auto* local = dyn_cast<VarDecl>(each);
      if (local == nullptr) continue;
      add_extent(unit_, *local, owner_, written_);
      if (local->isStaticLocal()) add_declaration(unit_, *local, s.getSourceRange(), written_);
      if (local->getType()->isVariableArrayType()) forbid_gpus("an array of variable length");
      if (local->getType().isDestructedType() != clang::QualType::DK_none)
        forbid_gpus("an object with a destructor");
      written_.scopes[unit_.variable_of(*local, owner_)].insert(
          unit_.span_of({local->getEndLoc(), parent.getEndLoc()}, {}));
      declared_at_[local] = open_.size();
    }
  }

  void read_name(const clang::DeclRefExpr& name) {
    const auto* binding = dyn_cast<clang::BindingDecl>(name.getDecl());
    const auto* named =
        dyn_cast<VarDecl>(binding != nullptr ? binding->getDecomposedDecl() : name.getDecl());
    if (named == nullptr) return;
    // Clang wants a clause for a function's own constant, and a lambda need not capture one.
    const bool is_own = named->hasLocalStorage() && named->getDeclContext() == &definition_;
    if (found_.is_cxx && name.isNonOdrUse() == clang::NOUR_Constant && !is_own) return;
    outer_variable used{unit_.variable_of(*named, owner_), named->getNameAsString(),
                        kind_of(named->getType()),
                        unit_.ast.getBaseElementType(named->getType()).isConstQualified()};
    used.is_static_member = named->isStaticDataMember();
    if (const span spelt = exact_span(unit_, name.getSourceRange());
        name.hasQualifier() && spelt.file != none) {
      used.name = unit_.link.model().files[spelt.file].text(spelt);
    }
    if (!named->hasLocalStorage() && !unit_.is_system(*named)) {
      found_.globals.try_emplace(key_of(unit_, *named), used);
    }
    for (std::size_t i = declared_at_.lookup(named); i < open_.size(); ++i) {
      // A lambda's parameters and captures are declared by no statement.
      const auto& sources = unit_.ast.getSourceManager();
      if (named->hasLocalStorage() &&
          sources.isBeforeInTranslationUnit(open_[i].statement->getBeginLoc(),
                                            named->getLocation())) {
        continue;
      }
      add_outer(open_[i], used, binding != nullptr);
    }
  }

  static void add_outer(const open_loop& loop, const outer_variable& used, bool is_binding) {
    loop.found->names_binding |= is_binding;
    if (is_binding) return;
    std::vector<outer_variable>& all = loop.found->outer;
    auto known = std::ranges::find(all, used.variable, &outer_variable::variable);
    if (known == all.end()) known = all.insert(known, used);
    known->is_in_header |= loop.is_in_header;
  }

  [[nodiscard]] bool is_same(const Expr* a, const Expr* b) const {
    llvm::FoldingSetNodeID first;
    llvm::FoldingSetNodeID second;
    a->IgnoreParenImpCasts()->Profile(first, unit_.ast, true);
    b->IgnoreParenImpCasts()->Profile(second, unit_.ast, true);
    return first == second;
  }

  void read_store(const Expr& e, const operator_parts& parts) {
    store_syntax& store = found_.stores[unit_.span_of(e.getSourceRange(), {})];
    const Expr* term = parts.right;
    store.sign = parts.sign.substr(0, parts.sign.size() - 1);
    if (const operator_parts inner = parts_of(term); parts.sign == "=" && inner.right != nullptr) {
      const bool commutes = inner.sign != "-" && inner.sign != "/";
      if (is_same(inner.left, parts.left)) term = inner.right;
      if (commutes && is_same(inner.right, parts.left)) term = inner.left;
      if (term != parts.right) store.sign = inner.sign;
    }
    store.place = exact_span(unit_, parts.left->getSourceRange());
    if (term != nullptr) store.term = exact_span(unit_, term->getSourceRange());
    store.is_plain = store.place.file != none && (term == nullptr || store.term.file != none) &&
                     e.getExprLoc().isFileID();
    const clang::QualType type = parts.left->getType().getUnqualifiedType();
    store.kind = kind_of(type);
    if (definition_.isTemplateInstantiation()) return;
    const auto* alias = type->getAs<clang::TypedefType>();
    const bool is_global_name = alias != nullptr &&
                                alias->getDecl()->getDeclContext()->isTranslationUnit() &&
                                !unit_.is_system(*alias->getDecl());
    store.type = is_global_name
                     ? alias->getDecl()->getNameAsString()
                     : type.getCanonicalType().getAsString(unit_.ast.getPrintingPolicy());
  }

  unit_lowering& unit_;
  const FunctionDecl& definition_;
  id owner_;
  syntax& written_;
  function_syntax& found_;
  std::vector<open_loop> open_;
  llvm::DenseMap<const VarDecl*, std::size_t> declared_at_;  // how many loops were open
};

}  // namespace

span with_semicolon(unit_lowering& unit, clang::SourceRange range) {
  const auto& sources = unit.ast.getSourceManager();
  const auto next = clang::Lexer::findNextToken(range.getEnd(), sources, unit.ast.getLangOpts());
  if (next && next->is(clang::tok::semi)) range.setEnd(next->getLocation());
  return exact_span(unit, range);
}

span exact_span(unit_lowering& unit, clang::SourceRange range) {
  const auto& sources = unit.ast.getSourceManager();
  const clang::CharSourceRange bytes = clang::Lexer::makeFileCharRange(
      clang::CharSourceRange::getTokenRange(range), sources, unit.ast.getLangOpts());
  if (bytes.isInvalid()) return {};
  span found = unit.span_of(bytes.getBegin(), {});
  if (found.file != none) found.length = sources.getFileOffset(bytes.getEnd()) - found.offset;
  return found;
}

void read_syntax(unit_lowering& unit, syntax& written) {
  // A header that holds only macros is part of the program too, and a span adds it.
  const auto& sources = unit.ast.getSourceManager();
  for (unsigned i = 1; i < sources.local_sloc_entry_size(); ++i) {
    const auto& entry = sources.getLocalSLocEntry(i);
    if (entry.isFile())
      unit.span_of(clang::SourceLocation::getFromRawEncoding(entry.getOffset()), {});
  }
  read_members(unit, *unit.ast.getTranslationUnitDecl(), written);
  for (const FunctionDecl* definition : std::vector(unit.lowered())) {
    function_reader(unit, *definition, written).read();
  }
}

}  // namespace tally::advisor
