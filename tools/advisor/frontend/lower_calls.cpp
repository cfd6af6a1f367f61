// Calls of the user's functions and lambdas, and what a lambda captures.

#include "frontend/lower_library.hpp"

namespace tally::advisor {
namespace {

using clang::CXXConstructExpr;
using clang::CXXMethodDecl;
using clang::Expr;
using clang::FunctionDecl;
using clang::QualType;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

// The object of which `e` is a bitwise copy, or null.
const Expr* trivially_copied(const Expr* e) {
  e = bare(e);
  if (const auto* read = dyn_cast<clang::ImplicitCastExpr>(e))
    return read->getCastKind() == clang::CK_LValueToRValue ? read->getSubExpr() : nullptr;
  const auto* made = dyn_cast<CXXConstructExpr>(e);
  const bool is_copy = made != nullptr && made->getConstructor()->isCopyOrMoveConstructor() &&
                       made->getConstructor()->isTrivial();
  return is_copy ? made->getArg(0) : nullptr;
}

// Whether a cast only lets its operand be read.
bool only_reads(const clang::ImplicitCastExpr& cast) {
  return cast.getCastKind() == clang::CK_LValueToRValue ||
         (cast.getCastKind() == clang::CK_NoOp && cast.getType().isConstQualified());
}

// How many vectors an operand lets a callee change: none, one, or two for any more.
int vectors_open_to(unit_lowering& unit, const Expr* operand) {
  QualType type = operand->getType();
  const family kind = unit.family_of(type);
  const bool is_indirect = unit.kind_of(type) == type_kind::pointer;
  if (is_indirect) type = unit.element_type(type);
  if ((!is_indirect && !operand->isGLValue()) || type.isConstQualified() ||
      !unit.contents_of(type).vectors)
    return 0;
  const bool is_lone =
      !is_indirect && kind == family::vector && !unit.contents_of(unit.element_type(type)).vectors;
  return is_lone ? 1 : 2;
}

bool can_swap_vectors(unit_lowering& unit, const call_site& site) {
  int vectors = site.object == nullptr ? 0 : vectors_open_to(unit, site.object);
  for (const Expr* given : site.arguments) vectors += vectors_open_to(unit, given);
  return vectors > 1;
}

}  // namespace

bool is_lambda_body(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  return method != nullptr && method->getParent()->isLambda() &&
         method->getOverloadedOperator() == clang::OO_Call;
}

id function_lowering::call(const clang::CallExpr& e) {
  const FunctionDecl* callee = e.getDirectCallee();
  if (callee == nullptr) return indirect_call(e);
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  const bool is_from_library = is_library(*callee);
  if (callee->isConstexpr() && (method == nullptr || method->isStatic() || !is_from_library))
    if (const id number = evaluated(e); number != none) return number;

  call_site site{&e, callee, nullptr, {e.getArgs(), e.getNumArgs()}};
  const auto* access = dyn_cast<clang::MemberExpr>(e.getCallee()->IgnoreParenImpCasts());
  if (access != nullptr) {
    site.object = access->getBase();
  } else if (method != nullptr && isa<clang::CXXOperatorCallExpr>(e) &&
             !method->isExplicitObjectMemberFunction()) {
    site.object = site.arguments.front();
    site.arguments = site.arguments.drop_front();
  }
  node_list steps;
  if (site.object != nullptr && (method == nullptr || method->isStatic()))
    steps.push_back(effect(std::exchange(site.object, nullptr)));

  if (is_from_library) return tree.after(steps, library_call(*this, site).lower());
  if (is_lambda_body(*callee)) return tree.after(steps, lambda_call(site));
  if (site.object == nullptr) return tree.after(steps, direct_call(site, none));
  return method_call(site, access != nullptr && access->hasQualifier());
}

id function_lowering::indirect_call(const clang::CallExpr& e) {
  const Expr* pointer = e.getCallee();
  if (const auto* trivial = dyn_cast<clang::CXXPseudoDestructorExpr>(bare(pointer)))
    return effect(trivial->getBase());
  node_list operands{operand(pointer)};
  for (const Expr* given : e.arguments()) operands.push_back(operand(given));
  const auto* named = dyn_cast_or_null<clang::NamedDecl>(e.getCalleeDecl());
  const std::string question = named == nullptr
                                   ? "which function is called through the pointer"
                                   : "which function `" + named->getNameAsString() + "` points to";
  const call_site site{&e, nullptr, nullptr, {e.getArgs(), e.getNumArgs()}};
  return tree.moving_storage(unknown(&e, question, operands), can_swap_vectors(unit, site));
}

id function_lowering::method_call(call_site site, bool is_qualified) {
  const auto& method = llvm::cast<CXXMethodDecl>(*site.callee);
  const clang::CXXRecordDecl& record = *method.getParent();
  const QualType type = unit.ast.getRecordType(&record);
  if (record.isLambda()) {  // it is converted to a pointer to a function
    unit.expose(type);
    return tree.opaque(type_of(site.whole->getType()), {effect(site.object)});
  }
  if (method.isVirtual() && !is_qualified &&
      method.getDevirtualizedMethod(site.object, false) != &method)
    return unknown_call(site, "which override of `" + unit.name_of(method) + "` is called");

  const bool assigns = method.isCopyAssignmentOperator() || method.isMoveAssignmentOperator();
  if (assigns && (method.isTrivial() || (method.isDefaulted() && !unit.contents_of(type).copies)))
    return copy(object(site.object), site.arguments.front());
  if (isa<clang::CXXDestructorDecl>(method)) return destroy(object(site.object), type);
  return direct_call(site, tree.address(object(site.object)));
}

id function_lowering::lambda_call(const call_site& site) {
  const auto& closure = *llvm::cast<CXXMethodDecl>(site.callee)->getParent();
  // The body names its parent's variables, which are gone once the parent has returned.
  const auto* parent = dyn_cast_or_null<FunctionDecl>(closure.getParentFunctionOrMethod());
  if (closure.capture_size() > 0 && parent != nullptr &&
      unit.contents_of(parent->getReturnType()).closures)
    return unknown_call(site, "what the " + unit.name_of(*site.callee) + " has captured");
  node_list steps;
  if (site.object != nullptr && !isa<clang::DeclRefExpr>(bare(site.object)))
    steps.push_back(effect(site.object));
  return tree.after(steps, direct_call(site, none));
}

id function_lowering::direct_call(const call_site& site, id this_pointer) {
  node_list arguments{this_pointer};
  for (const Expr* given : site.arguments) arguments.push_back(argument(given));
  const bool returns_place = site.whole->isGLValue();
  const id type =
      isa<CXXConstructExpr>(site.whole) ? unit.link.nothing() : type_of(site.whole->getType());
  const id called = tree.make(node_kind::call, returns_place ? unit.link.pointer_to(type) : type,
                              arguments, unit.function_of(*site.callee));
  tree.moving_storage(called, can_swap_vectors(unit, site));
  if (site.callee->isNoReturn()) return tree.make(node_kind::stop, type, {called});
  return returns_place ? tree.pointee(called, type) : called;
}

id function_lowering::unknown_call(const call_site& site, std::string_view question, id target) {
  unit.expose(*site.callee);
  node_list operands{target};
  if (site.object != nullptr) operands.push_back(tree.address(object(site.object)));
  for (const Expr* given : site.arguments) {
    unit.expose(given->getType());
    operands.push_back(operand(given));
  }
  return tree.moving_storage(unknown(site.whole, question, operands), can_swap_vectors(unit, site));
}

bool function_lowering::is_library(const FunctionDecl& callee) const {
  if (const FunctionDecl* definition = callee.getDefinition()) return unit.is_system(*definition);
  if (callee.getBuiltinID() != 0 || unit.is_system(*callee.getFirstDecl())) return true;
  return callee.isExternC() && callee.getIdentifier() != nullptr &&
         function_named(callee.getName(), false).does != routine::unknown;
}

id function_lowering::argument(const Expr* e) {
  if (e->isGLValue() || unit.kind_of(e->getType()) != type_kind::aggregate) return operand(e);
  const auto where = at(e->getSourceRange());
  const Expr* original = trivially_copied(e);
  node_list steps;
  const id passed = tree.anchor(place(original != nullptr ? original : e), steps);
  steps.push_back(tree.load(passed));
  return tree.after(steps, tree.address(passed));
}

id function_lowering::lambda(const clang::LambdaExpr& e) {
  captures inner = captured_;
  node_list steps;
  for (const auto [capture, initializer] : llvm::zip(e.captures(), e.capture_inits())) {
    if (capture.getCaptureKind() == clang::LCK_StarThis) {
      const id address = tree.address(tree.anchor(temporary(initializer, true), steps));
      inner.self = tree.add_variable("this", tree.type_of(address), storage::local);
      steps.push_back(tree.assign(tree.declare(inner.self, steps), address));
    }
    if (!capture.capturesVariable()) continue;
    const clang::ValueDecl& original = *capture.getCapturedVar();
    if (e.isInitCapture(&capture)) {
      declare(llvm::cast<clang::VarDecl>(original), steps);
    } else if (capture.getCaptureKind() == clang::LCK_ByCopy &&
               (e.isMutable() || !is_steady(original))) {
      const QualType type = initializer->getType();
      const id own = tree.add_variable(original.getNameAsString(), type_of(type), storage::local);
      const id target = tree.declare(own, steps);
      initialize(target, type, initializer, steps);
      if (unit.contents_of(type).destructors) cleanups_.push_back({target, type});
      inner.copies[&original] = own;
    }
  }
  // A default member initializer is lowered for each constructor, and its lambda only once.
  const bool is_new = unit.add_lambda(e, std::move(inner));
  if (!is_new && e.capture_size() > 0)
    steps.push_back(tree.unknown("what the lambda has captured", unit.link.nothing()));
  return tree.after(steps, tree.zero(type_of(e.getType())));
}

// Whether a variable keeps its value for as long as a lambda that is made here can be called.
bool function_lowering::is_steady(const clang::ValueDecl& captured) {
  const QualType type = captured.getType();
  const auto* declarer = dyn_cast<FunctionDecl>(captured.getDeclContext());
  if (declarer == nullptr || !isa<clang::VarDecl>(captured) || type->isReferenceType() ||
      unit.kind_of(type) == type_kind::aggregate)
    return false;
  if (searched_for_changes_.insert(declarer).second) find_changes(declarer->getBody());
  const auto change = changes_.find(&captured);
  return change == changes_.end() || llvm::any_of(exits_, [&](const exit_target& open) {
           return open.statement == change->second;
         });
}

void function_lowering::find_changes(const Stmt* body) {
  llvm::SmallVector<std::pair<const Stmt*, const Stmt*>, 32> pending{{body, nullptr}};
  while (!pending.empty()) {
    const auto [s, header_of] = pending.pop_back_val();
    if (s == nullptr) continue;
    const auto* cast = dyn_cast<clang::ImplicitCastExpr>(s);
    if (cast != nullptr && only_reads(*cast) && isa<clang::DeclRefExpr>(bare(cast->getSubExpr())))
      continue;
    const auto* named = dyn_cast<clang::DeclRefExpr>(s);
    if (named != nullptr && !named->getType().isConstQualified()) {
      const Stmt*& sole_loop = changes_.try_emplace(named->getDecl(), header_of).first->second;
      if (sole_loop != header_of) sole_loop = nullptr;
    }
    const auto* loop = dyn_cast<clang::ForStmt>(s);
    for (const Stmt* part : s->children())
      pending.emplace_back(part, loop != nullptr && part != loop->getBody() ? loop : header_of);
  }
}

}  // namespace tally::advisor
