// Statements, scopes and the declarations in them.

#include "frontend/lower_function.hpp"
// It is slow to compile, so clang_tree.hpp leaves it out.
#include <clang/AST/Attr.h>

namespace tally::advisor {
namespace {

using clang::Expr;
using clang::QualType;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

template <class T>
const T& as(const Stmt& s) {
  return llvm::cast<T>(s);
}

// The `*begin` in the initializer of a range-for's variable.
const Expr* find_item(const Stmt* s, const clang::Decl* begin) {
  if (s == nullptr) return nullptr;
  const Expr* iterator = nullptr;
  if (const auto* built_in = dyn_cast<clang::UnaryOperator>(s)) iterator = built_in->getSubExpr();
  if (const auto* overloaded = dyn_cast<clang::CXXOperatorCallExpr>(s))
    iterator = overloaded->getArg(0);
  if (iterator != nullptr) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(iterator->IgnoreImplicit());
    if (name != nullptr && name->getDecl() == begin) return llvm::cast<Expr>(s);
  }
  for (const Stmt* part : s->children())
    if (const Expr* found = find_item(part, begin)) return found;
  return nullptr;
}

// The a and b of std::views::iota(a, b), or nothing.
llvm::ArrayRef<const Expr*> iota_bounds(const Expr* range) {
  const auto* record = range->getType()->getAsRecordDecl();
  if (record == nullptr || record->getName() != "iota_view") return {};
  range = bare(bare(range->IgnoreImplicit())->IgnoreImplicit());
  llvm::ArrayRef<const Expr*> bounds;
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(range);
  if (call != nullptr && call->getCalleeDecl() != nullptr && is_in_std(*call->getCalleeDecl()) &&
      isa<clang::DeclRefExpr>(call->getArg(0)->IgnoreImplicit()))
    bounds = llvm::ArrayRef(call->getArgs(), call->getNumArgs()).drop_front();
  if (const auto* made = dyn_cast<clang::CXXConstructExpr>(range))
    bounds = {made->getArgs(), made->getNumArgs()};
  const auto is_integer = [](const Expr* e) { return e->getType()->isIntegerType(); };
  return bounds.size() == 2 && llvm::all_of(bounds, is_integer) ? bounds : decltype(bounds){};
}

llvm::ArrayRef<const Stmt*> statements_of(const clang::CompoundStmt& block) {
  return {block.body_begin(), block.size()};
}

}  // namespace

bool runs_once(const clang::DoStmt& loop, const clang::ASTContext& ast) {
  const Expr* test = loop.getCond();
  bool repeats = true;
  return !test->isInstantiationDependent() && !test->HasSideEffects(ast) &&
         test->EvaluateAsBooleanCondition(repeats, ast) && !repeats;
}

function_lowering::function_lowering(unit_lowering& in_unit, id function_id, captures captured)
    : unit(in_unit), owner(function_id), tree(in_unit.link, owner), captured_(std::move(captured)) {
  tree.here = unit.link.model().functions[owner].where;
}

llvm::SaveAndRestore<span> function_lowering::at(clang::SourceRange range) {
  return {tree.here, keeps_span_ ? tree.here : unit.span_of(range, tree.here)};
}

void function_lowering::lower(const clang::FunctionDecl& definition) {
  is_generated_ = keeps_span_ = definition.isDefaulted();
  std::vector<id> parameters;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&definition);
  if (method != nullptr && method->isImplicitObjectMemberFunction() && !is_lambda_body(*method)) {
    captured_.self = tree.add_variable("this", type_of(method->getThisType()), storage::parameter);
    unit.link.model().variables[captured_.self].is_reference = true;
    parameters.push_back(captured_.self);
  }
  node_list steps;
  for (const auto* parameter : definition.parameters()) {
    parameters.push_back(unit.variable_of(*parameter, owner));
    evaluate_extents(parameter->getType(), steps);
  }
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&definition))
    initialize_bases_and_members(*constructor, steps);
  if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(&definition))
    destroy_members_at_exit(*destructor->getParent());
  steps.push_back(statement(definition.getBody()));
  const id body = end_scope(0, steps);
  tree.finish(body, std::move(parameters));
}

void function_lowering::lower_globals(llvm::ArrayRef<const clang::VarDecl*> globals) {
  node_list steps;
  for (const clang::VarDecl* global : globals) {
    const auto where = at(global->getLocation());
    only_pointers_ = global->hasConstantInitialization();
    const id target = tree.named(unit.variable_of(*global, owner));
    initialize_member(target, global->getType(), global->getInit(), steps);
  }
  tree.finish(tree.sequence(steps), {});
}

id function_lowering::statement(const Stmt* s) {
  if (s == nullptr) return tree.sequence();
  if (const auto* e = dyn_cast<Expr>(s)) return effect(e);
  const auto where = at(s->getSourceRange());
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (depth_ > deepest)
    return tree.unknown("what code nested this deeply does", unit.link.nothing());
  return dispatch(*s);
}

id function_lowering::dispatch(const Stmt& s) {
  switch (s.getStmtClass()) {
    case Stmt::NullStmtClass:
      return tree.sequence();
    case Stmt::CompoundStmtClass:
      return block(statements_of(as<clang::CompoundStmt>(s)));
    case Stmt::DeclStmtClass:
      return declarations(as<clang::DeclStmt>(s));
    case Stmt::IfStmtClass:
      return if_statement(as<clang::IfStmt>(s));
    case Stmt::ForStmtClass:
      return for_loop(as<clang::ForStmt>(s));
    case Stmt::WhileStmtClass:
      return while_loop(as<clang::WhileStmt>(s));
    case Stmt::DoStmtClass:
      return do_loop(as<clang::DoStmt>(s));
    case Stmt::CXXForRangeStmtClass:
      return range_loop(as<clang::CXXForRangeStmt>(s));
    case Stmt::SwitchStmtClass:
      return switch_statement(as<clang::SwitchStmt>(s));
    case Stmt::CaseStmtClass:
    case Stmt::DefaultStmtClass:
      return tree.sequence(
          {tree.statement(node_kind::label, {}, label_of(&s)),
           tree.unknown("when the `switch` jumps into this block", unit.link.nothing()),
           statement(as<clang::SwitchCase>(s).getSubStmt())});
    case Stmt::BreakStmtClass:
      return break_statement();
    case Stmt::ContinueStmtClass:
      return continue_statement();
    case Stmt::ReturnStmtClass:
      return return_statement(as<clang::ReturnStmt>(s));
    case Stmt::GotoStmtClass:
      return goto_statement(as<clang::GotoStmt>(s));
    case Stmt::LabelStmtClass:
      return tree.sequence(
          {tree.statement(node_kind::label, {}, label_of(as<clang::LabelStmt>(s).getDecl())),
           statement(as<clang::LabelStmt>(s).getSubStmt())});
    case Stmt::CXXTryStmtClass:
      return try_statement(as<clang::CXXTryStmt>(s));
    case Stmt::AttributedStmtClass:
      return statement(as<clang::AttributedStmt>(s).getSubStmt());
    case Stmt::CapturedStmtClass:
      return statement(as<clang::CapturedStmt>(s).getCapturedStmt());
    default:
      return unknown_statement(s);
  }
}

id function_lowering::unknown_statement(const Stmt& s) {
  node_list operands;
  node_list steps;
  for (const Stmt* part : s.children()) {
    if (const auto* e = dyn_cast_or_null<Expr>(part)) {
      operands.push_back(operand(e));
    } else {
      steps.push_back(statement(part));
    }
    if (isa<clang::CoroutineBodyStmt>(s)) break;  // the rest is not the user's
  }
  // The program is read as serial, so an OpenMP directive is only its statement.
  const bool is_directive = s.getStmtClass() >= Stmt::firstOMPExecutableDirectiveConstant &&
                            s.getStmtClass() <= Stmt::lastOMPExecutableDirectiveConstant;
  if (is_directive) return tree.sequence(steps);
  std::string_view question = "what this statement does";
  if (isa<clang::AsmStmt>(s)) question = "what the assembly code reads and writes";
  if (isa<clang::IndirectGotoStmt>(s)) question = "where the computed `goto` leads";
  steps.insert(steps.begin(), tree.unknown(question, unit.link.nothing(), operands));
  return tree.sequence(steps);
}

id function_lowering::block(llvm::ArrayRef<const Stmt*> statements) {
  const std::size_t depth = cleanups_.size();
  node_list steps;
  for (const Stmt* s : statements) steps.push_back(statement(s));
  return end_scope(depth, steps);
}

id function_lowering::statement_expression(const clang::StmtExpr& e) {
  const auto statements = statements_of(*e.getSubStmt());
  if (e.getType()->isVoidType()) return block(statements);
  const std::size_t depth = cleanups_.size();
  node_list steps;
  id result = none;
  for (const Stmt* s : statements) {
    if (s != e.getSubStmt()->getStmtExprResult()) {
      steps.push_back(statement(s));
    } else if (const auto* last = dyn_cast<Expr>(s)) {
      result = value(last);
    } else {
      result = unknown(&e, "the value after this label", {statement(s)});
    }
  }
  if (cleanups_.size() > depth) result = tree.save(result, steps);
  return tree.sequence({end_scope(depth, steps), result});
}

id function_lowering::end_scope(std::size_t depth, node_list& steps) {
  unwind(depth, steps);
  cleanups_.resize(depth);
  return steps.size() == 1 ? steps.front() : tree.sequence(steps);
}

void function_lowering::unwind(std::size_t depth, node_list& steps) {
  for (std::size_t i = cleanups_.size(); i > depth; --i)
    steps.push_back(destroy(cleanups_[i - 1].place, cleanups_[i - 1].type));
}

id function_lowering::declarations(const clang::DeclStmt& s) {
  node_list steps;
  for (const clang::Decl* declaration : s.decls()) {
    if (const auto* local = dyn_cast<clang::VarDecl>(declaration)) {
      declare(*local, steps);
    } else if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(declaration)) {
      evaluate_extents(alias->getUnderlyingType(), steps);
    } else if (isa<clang::CXXRecordDecl>(declaration)) {
      unit.visit(*declaration);
    }
  }
  return tree.sequence(steps);
}

void function_lowering::declare(const clang::VarDecl& declaration, node_list& steps) {
  const QualType type = declaration.getType();
  const auto where = at(declaration.getLocation());
  evaluate_extents(type, steps);
  if (declaration.hasLocalStorage()) {
    const id target = tree.declare(unit.variable_of(declaration, owner), steps);
    if (const Expr* initializer = declaration.getInit()) {
      const auto whole = at({declaration.getLocation(), declaration.getEndLoc()});
      initialize(target, type, initializer, steps);
    }
    if (declaration.hasAttr<clang::CleanupAttr>()) {
      const auto& handler = *declaration.getAttr<clang::CleanupAttr>()->getFunctionDecl();
      unit.expose(handler);
      steps.push_back(tree.unknown(effects_of(unit.name_of(handler)), unit.link.nothing(),
                                   {tree.address(target)}));
    }
    if (unit.contents_of(type).destructors) cleanups_.push_back({target, type});
  } else if (declaration.isStaticLocal()) {
    declare_static(declaration, steps);
  }

  const auto* decomposed = dyn_cast<clang::DecompositionDecl>(&declaration);
  if (decomposed == nullptr) return;
  const family kind = unit.family_of(type.getNonReferenceType());
  for (const clang::BindingDecl* binding : decomposed->bindings()) {
    const clang::VarDecl* holder = binding->getHoldingVar();
    if (holder != nullptr && !has_plain_members(kind)) declare(*holder, steps);
  }
}

void function_lowering::declare_static(const clang::VarDecl& declaration, node_list& steps) {
  const id target = tree.named(unit.variable_of(declaration, owner));
  const Expr* initializer = declaration.getInit();
  if (initializer == nullptr || declaration.hasConstantInitialization()) return;
  const auto* made = dyn_cast<clang::CXXConstructExpr>(initializer->IgnoreImplicit());
  if (made != nullptr && made->getNumArgs() == 0 &&
      !unit.contents_of(declaration.getType()).constructors)
    return;
  node_list first_time;
  initialize(target, declaration.getType(), initializer, first_time);
  const id is_first = tree.unknown(
      "whether the static `" + declaration.getNameAsString() + "` is already initialized",
      type_of(unit.ast.BoolTy));
  steps.push_back(tree.statement(node_kind::branch, {is_first, tree.sequence(first_time)}));
}

void function_lowering::evaluate_extents(QualType type, node_list& steps) {
  for (; type->isVariablyModifiedType(); type = unit.element_type(type)) {
    const auto* array = unit.ast.getAsVariableArrayType(type);
    const Expr* size = array != nullptr ? array->getSizeExpr() : nullptr;
    if (size == nullptr || extents_.contains(size)) continue;
    const id saved = tree.save(value(size), steps);
    extents_[size] = saved;
  }
}

// A loop's condition, which may declare a variable.
id function_lowering::test(const clang::DeclStmt* declaration, const Expr* e) {
  if (e == nullptr) return tree.sequence();
  if (declaration == nullptr) return condition(e);
  return tree.sequence({statement(declaration), condition(e)});
}

id function_lowering::if_statement(const clang::IfStmt& s) {
  if (s.isConsteval()) return statement(s.isNegatedConsteval() ? s.getThen() : s.getElse());
  const std::size_t depth = cleanups_.size();
  node_list steps;
  if (s.getInit() != nullptr) steps.push_back(statement(s.getInit()));
  if (s.hasVarStorage()) steps.push_back(statement(s.getConditionVariableDeclStmt()));
  if (const auto kept = s.getNondiscardedCase(unit.ast)) {
    steps.push_back(block({*kept}));
  } else {
    steps.push_back(
        tree.statement(node_kind::branch, {condition(s.getCond()), block({s.getThen()}),
                                           s.getElse() != nullptr ? block({s.getElse()}) : none}));
  }
  return end_scope(depth, steps);
}

id function_lowering::loop_body(const Stmt& loop, llvm::ArrayRef<const Stmt*> statements) {
  exits_.push_back({&loop, cleanups_.size(), true});
  const id body = block(statements);
  exits_.pop_back();
  return body;
}

id function_lowering::for_loop(const clang::ForStmt& s) {
  if (is_generated_)
    return tree.unknown("what copying each element of an array does", unit.link.nothing());
  const std::size_t depth = cleanups_.size();
  node_list steps{tree.statement(
      node_kind::loop, {statement(s.getInit()), test(s.getConditionVariableDeclStmt(), s.getCond()),
                        statement(s.getInc()), loop_body(s, {s.getBody()})})};
  return end_scope(depth, steps);
}

id function_lowering::while_loop(const clang::WhileStmt& s) {
  const std::size_t depth = cleanups_.size();
  const id tested = test(s.getConditionVariableDeclStmt(), s.getCond());
  node_list body{loop_body(s, {s.getBody()})};
  return tree.statement(node_kind::loop,
                        {tree.sequence(), tested, tree.sequence(), end_scope(depth, body)});
}

id function_lowering::do_loop(const clang::DoStmt& s) {
  if (!runs_once(s, unit.ast)) {
    const id body = loop_body(s, {s.getBody()});
    return tree.do_while(body, condition(s.getCond()));
  }
  exits_.push_back({&s, cleanups_.size(), false});
  id body = block({s.getBody()});
  const exit_target exit = exits_.back();
  exits_.pop_back();
  if (exit.is_left) {
    const id only_case = tree.statement(node_kind::case_label, {}, 1);
    body = tree.statement(node_kind::multiway, {index(0), tree.sequence({only_case, body})});
  }
  if (exit.label == none) return body;
  return tree.sequence({body, tree.statement(node_kind::label, {}, exit.label)});
}

id function_lowering::range_loop(const clang::CXXForRangeStmt& s) {
  const std::size_t depth = cleanups_.size();
  node_list steps;
  if (s.getInit() != nullptr) steps.push_back(statement(s.getInit()));
  const Expr* item = find_item(s.getLoopVariable()->getInit(), s.getBeginStmt()->getSingleDecl());
  id loop = none;
  if (item != nullptr && unit.family_of(s.getRangeInit()->getType()) != family::user) {
    loop = library_range_loop(s, item, steps);
  } else {
    steps.push_back(statement(s.getRangeStmt()));
    const id start = tree.sequence({statement(s.getBeginStmt()), statement(s.getEndStmt())});
    loop = tree.statement(node_kind::loop, {start, condition(s.getCond()), statement(s.getInc()),
                                            loop_body(s, {s.getLoopVarStmt(), s.getBody()})});
  }
  steps.push_back(loop);
  return end_scope(depth, steps);
}

id function_lowering::library_range_loop(const clang::CXXForRangeStmt& s, const Expr* item,
                                         node_list& steps) {
  const Expr* range = s.getRangeInit();
  const QualType type = range->getType();
  const family kind = unit.family_of(type);
  node_list start;
  id tested = none;
  id step = none;
  const auto count = [&](QualType counter_type, id first, id limit) {
    const id counter =
        tree.declare(tree.add_variable({}, type_of(counter_type), storage::local), start);
    start.push_back(tree.assign(counter, first));
    tested = tree.binary(operation::less, type_of(unit.ast.BoolTy), tree.load(counter), limit);
    step = tree.update(operation::add, counter, index(1));
    return tree.load(counter);
  };

  id current = none;
  if (const auto where = at(range->getSourceRange());
      type->isArrayType() || kind == family::array || kind == family::vector ||
      kind == family::view) {
    const id container = tree.bind(place(range), steps);
    const id position = count(unit.ast.LongTy, index(0), size_of(container, type));
    current = element_of(container, type, position);
  } else if (const auto bounds = iota_bounds(range); !bounds.empty()) {
    const id first = value(bounds[0]);
    current = count(item->getType(), first, tree.save(value(bounds[1]), steps));
  } else {
    const auto* record = type->getAsRecordDecl();
    const std::string question = "how to jump to an element of a `" +
                                 std::string(is_in_std(*record) ? "std::" : "") +
                                 record->getNameAsString() + "`";
    unit.expose(type);
    const id container = tree.address(tree.bind(place(range), steps));
    tested = tree.unknown(question, type_of(unit.ast.BoolTy), {container});
    step = tree.sequence();
    current = unknown(item, question, {container});
  }
  substitutes_[item] = current;
  return tree.statement(node_kind::loop, {tree.sequence(start), tested, step,
                                          loop_body(s, {s.getLoopVarStmt(), s.getBody()})});
}

id function_lowering::switch_statement(const clang::SwitchStmt& s) {
  const std::size_t depth = cleanups_.size();
  node_list steps;
  if (s.getInit() != nullptr) steps.push_back(statement(s.getInit()));
  if (s.hasVarStorage()) steps.push_back(statement(s.getConditionVariableDeclStmt()));
  const id chosen = value(s.getCond());

  const Stmt* body = s.getBody();
  const auto* braced = dyn_cast<clang::CompoundStmt>(body);
  exits_.push_back({&s, cleanups_.size(), false});
  node_list cases;
  for (const Stmt* part : braced != nullptr ? statements_of(*braced) : llvm::ArrayRef(body)) {
    while (const auto* label = dyn_cast<clang::SwitchCase>(part)) {
      const auto where = at(label->getKeywordLoc());
      cases.push_back(
          tree.statement(node_kind::case_label, {}, isa<clang::DefaultStmt>(label) ? 1 : 0));
      part = label->getSubStmt();
    }
    cases.push_back(statement(part));
  }
  unwind(exits_.back().cleanups, cases);
  cleanups_.resize(exits_.back().cleanups);
  exits_.pop_back();
  steps.push_back(tree.statement(node_kind::multiway, {chosen, tree.sequence(cases)}));
  return end_scope(depth, steps);
}

id function_lowering::break_statement() {
  // A statement expression can put one in a loop's header.
  if (exits_.empty()) return tree.unknown("what this `break` leaves", unit.link.nothing());
  node_list steps;
  unwind(exits_.back().cleanups, steps);
  exits_.back().is_left = true;
  return tree.after(steps, tree.statement(node_kind::leave));
}

id function_lowering::continue_statement() {
  const auto target = llvm::find_if(llvm::reverse(exits_), [](const exit_target& exit) {
    return !isa<clang::SwitchStmt>(exit.statement);
  });
  if (target == exits_.rend()) return tree.unknown("what `continue` skips", unit.link.nothing());
  if (!target->is_loop && target == exits_.rbegin()) return break_statement();
  node_list steps;
  unwind(target->cleanups, steps);
  if (target->is_loop) return tree.after(steps, tree.statement(node_kind::next));
  target->label = label_of(target->statement);
  return tree.after(steps, tree.statement(node_kind::jump, {}, target->label));
}

id function_lowering::return_statement(const clang::ReturnStmt& s) {
  node_list steps;
  id result = none;
  if (const Expr* e = s.getRetValue()) {
    const clang::VarDecl* local = s.getNRVOCandidate();
    if (e->getType()->isVoidType()) {
      steps.push_back(effect(e));
    } else if (local != nullptr && !unit.contents_of(local->getType()).copies) {
      const auto where = at(e->getSourceRange());
      result = tree.load(name(*local, local->getType()));
    } else {
      result = operand(e);
    }
  }
  if (result != none && !cleanups_.empty()) result = tree.save(result, steps);
  unwind(0, steps);
  return tree.after(steps, tree.statement(node_kind::give_back, {result}));
}

id function_lowering::goto_statement(const clang::GotoStmt& s) {
  // It may leave any of the scopes that are open.
  node_list destructors;
  unwind(0, destructors);
  node_list steps;
  for (const id call : destructors)
    steps.push_back(
        tree.statement(node_kind::branch, {tree.opaque(type_of(unit.ast.BoolTy)), call}));
  return tree.after(steps, tree.statement(node_kind::jump, {}, label_of(s.getLabel())));
}

id function_lowering::perhaps(id body) {
  return tree.statement(node_kind::branch, {tree.opaque(type_of(unit.ast.BoolTy)), body});
}

// The block is conditional too, or its handlers would be dead code where it ends in a return.
id function_lowering::try_statement(const clang::CXXTryStmt& s) {
  const bool was_in_try = std::exchange(is_in_try_, true);
  node_list steps{perhaps(statement(s.getTryBlock()))};
  is_in_try_ = was_in_try;
  for (unsigned i = 0; i < s.getNumHandlers(); ++i) {
    node_list handler;
    if (const clang::VarDecl* caught = s.getHandler(i)->getExceptionDecl()) {
      const auto where = at(caught->getLocation());
      const id target = tree.declare(unit.variable_of(*caught, owner), handler);
      handler.push_back(tree.assign(target, tree.unknown("what is thrown", tree.type_of(target))));
    }
    steps.push_back(perhaps(tree.after(handler, statement(s.getHandler(i)->getHandlerBlock()))));
  }
  return tree.sequence(steps);
}

id function_lowering::label_of(const void* label) {
  return labels_.try_emplace(label, static_cast<id>(labels_.size())).first->second;
}

}  // namespace tally::advisor
