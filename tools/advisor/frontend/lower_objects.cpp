// How objects are made, copied and destroyed.

#include "frontend/lower_library.hpp"

namespace tally::advisor {
namespace {

using clang::CXXConstructExpr;
using clang::Expr;
using clang::FunctionDecl;
using clang::QualType;
using llvm::dyn_cast;
using llvm::isa;

call_site site_of(const CXXConstructExpr& e) {
  return {&e, e.getConstructor(), nullptr, {e.getArgs(), e.getNumArgs()}};
}

// What a default argument or a default member initializer stands for, or null.
const Expr* default_value(const Expr& e) {
  if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&e)) return argument->getExpr();
  const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(&e);
  return member != nullptr ? member->getExpr() : nullptr;
}

const clang::FieldDecl* union_member(const Expr& list) {
  if (const auto* braced = dyn_cast<clang::InitListExpr>(&list))
    return braced->getInitializedFieldInUnion();
  return llvm::cast<clang::CXXParenListInitExpr>(list).getInitializedFieldInUnion();
}

const Expr* array_filler(const Expr& list) {
  if (const auto* braced = dyn_cast<clang::InitListExpr>(&list)) return braced->getArrayFiller();
  return llvm::cast<clang::CXXParenListInitExpr>(list).getArrayFiller();
}

// Whether the zeros that start a brace initializer already stand for it.
bool is_left_zero(const Expr* e) {
  return e == nullptr || isa<clang::ImplicitValueInitExpr, clang::NoInitExpr>(e);
}

}  // namespace

bool is_moved_from(const Expr* e) {
  return e->isXValue() && !e->getType().isConstQualified() &&
         !isa<clang::MaterializeTemporaryExpr>(bare(e));
}

// None for an expression that is not about an object's life.
id function_lowering::object_expression(const Expr& e) {
  if (const auto* held = dyn_cast<clang::MaterializeTemporaryExpr>(&e))
    return temporary(held->getSubExpr(), held->getExtendingDecl() != nullptr);
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(&e))
    return temporary(literal->getInitializer(), true);
  if (const auto* bound = dyn_cast<clang::CXXBindTemporaryExpr>(&e)) {
    const bool is_destroyed = unit.contents_of(e.getType()).destructors;
    return is_destroyed ? temporary(bound->getSubExpr(), false) : expression(bound->getSubExpr());
  }
  if (const auto* full = dyn_cast<clang::ExprWithCleanups>(&e)) return full_expression(*full);
  if (const auto* made = dyn_cast<CXXConstructExpr>(&e)) {
    if (unit.kind_of(e.getType()) == type_kind::aggregate) return temporary(&e, false);
    return library_call(*this, site_of(*made)).construct_scalar();
  }
  if (isa<clang::InitListExpr, clang::CXXParenListInitExpr>(e)) return temporary(&e, false);
  if (const auto* list = dyn_cast<clang::CXXStdInitializerListExpr>(&e)) {
    const QualType array = list->getSubExpr()->getType();
    const id first = element_of(place(list->getSubExpr()), array, index(0));
    return with_count(tree.address(first), size_of(none, array));
  }
  if (const Expr* written = default_value(e)) {
    const llvm::SaveAndRestore elsewhere(keeps_span_, true);
    return expression(written);
  }
  if (const auto* created = dyn_cast<clang::CXXNewExpr>(&e)) return new_expression(*created);
  if (const auto* deleted = dyn_cast<clang::CXXDeleteExpr>(&e)) return delete_expression(*deleted);
  if (const auto* closure = dyn_cast<clang::LambdaExpr>(&e)) return lambda(*closure);
  return none;
}

id function_lowering::temporary(const Expr* e, bool outlives_expression) {
  const auto where = at(e->getSourceRange());
  const QualType type = e->getType();
  node_list steps;
  const id target = tree.temporary(type_of(type), steps);
  initialize(target, type, e, steps);
  if (unit.contents_of(type).destructors)
    (outlives_expression ? cleanups_ : temporaries_).push_back({target, type});
  return tree.after(steps, target);
}

id function_lowering::full_expression(const clang::ExprWithCleanups& e) {
  const std::size_t depth = temporaries_.size();
  id result = expression(e.getSubExpr());
  if (temporaries_.size() == depth) return result;
  node_list steps;
  if (tree.is_place(result)) {
    result = tree.bind(result, steps);
  } else if (tree.kind_of(result) != type_kind::nothing) {
    result = tree.save(e.isGLValue() ? tree.address(tree.as_place(result)) : result, steps);
    if (e.isGLValue()) result = tree.pointee(result);
  } else {
    steps.push_back(std::exchange(result, none));
  }
  end_temporaries(depth, steps);
  return tree.after(steps, result);
}

void function_lowering::end_temporaries(std::size_t depth, node_list& steps) {
  for (; temporaries_.size() > depth; temporaries_.pop_back())
    steps.push_back(destroy(temporaries_.back().place, temporaries_.back().type));
}

void function_lowering::initialize(id target, QualType type, const Expr* e, node_list& steps) {
  e = bare(e);
  if (const auto* full = dyn_cast<clang::ExprWithCleanups>(e)) {
    const std::size_t depth = temporaries_.size();
    initialize(target, type, full->getSubExpr(), steps);
    end_temporaries(depth, steps);
  } else if (const Expr* written = default_value(*e)) {
    const llvm::SaveAndRestore elsewhere(keeps_span_, true);
    initialize(target, type, written, steps);
  } else if (type->isReferenceType()) {
    steps.push_back(tree.assign(target, tree.address(place(e))));
  } else if (const auto* bound = dyn_cast<clang::CXXBindTemporaryExpr>(e)) {
    initialize(target, type, bound->getSubExpr(), steps);
  } else if (const auto* braced = dyn_cast<clang::InitListExpr>(e)) {
    initialize_list(target, *e, braced->inits(), steps);
  } else if (const auto* listed = dyn_cast<clang::CXXParenListInitExpr>(e)) {
    initialize_list(target, *e, listed->getInitExprs(), steps);
  } else if (const auto* each = dyn_cast<clang::ArrayInitLoopExpr>(e);
             each != nullptr && !unit.contents_of(type).copies) {
    steps.push_back(copy(target, each->getCommonExpr()->getSourceExpr()));
  } else if (isa<CXXConstructExpr>(e) && unit.kind_of(type) == type_kind::aggregate) {
    steps.push_back(construct(target, llvm::cast<CXXConstructExpr>(*e)));
  } else if (isa<clang::CXXInheritedCtorInitExpr>(e)) {
    unit.expose(type);
    steps.push_back(unknown(e, "what the inherited constructor does", {tree.address(target)}));
  } else {
    steps.push_back(store(target, type, value(e)));
  }
}

void function_lowering::initialize_list(id target, const Expr& list,
                                        llvm::ArrayRef<const Expr*> items, node_list& steps) {
  const QualType type = list.getType();
  if (unit.family_of(type) == family::array && items.size() == 1 &&
      items.front()->getType()->isArrayType()) {
    initialize(target, items.front()->getType(), items.front(), steps);
    return;
  }
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (record == nullptr && !type->isArrayType()) {  // a scalar, a complex number or a SIMD vector
    node_list values;
    for (const Expr* item : items) values.push_back(value(item));
    const id whole = tree.type_of(target);
    steps.push_back(
        tree.assign(target, items.empty() ? tree.zero(whole) : tree.opaque(whole, values)));
    return;
  }
  if (!only_pointers_) steps.push_back(tree.assign(target, tree.zero(tree.type_of(target))));
  if (record == nullptr) {
    initialize_array(target, list, items, steps);
  } else {
    initialize_record(target, list, items, steps);
  }
}

void function_lowering::initialize_record(id target, const Expr& list,
                                          llvm::ArrayRef<const Expr*> items, node_list& steps) {
  const auto initialize_next = [&](id place, QualType type) {
    if (items.empty()) return;
    const Expr* item = items.front();
    items = items.drop_front();
    const bool is_default = llvm::isa_and_nonnull<clang::CXXDefaultInitExpr>(item);
    const llvm::SaveAndRestore object(braced_object_, is_default ? target : braced_object_);
    if (!is_left_zero(item)) initialize_member(place, type, item, steps);
  };
  const clang::RecordDecl& record = *list.getType()->getAsRecordDecl();
  if (const auto* derived = dyn_cast<clang::CXXRecordDecl>(&record)) {
    for (const auto& base : derived->bases()) {
      const QualType type = base.getType();
      initialize_next(tree.member(target, unit.base_field(type), type_of(type)), type);
    }
  }
  for (const clang::FieldDecl* field : record.fields()) {
    if (record.isUnion() ? field == union_member(list) : !field->isUnnamedBitField())
      initialize_next(field_place(target, *field), field->getType());
  }
}

void function_lowering::initialize_array(id target, const Expr& list,
                                         llvm::ArrayRef<const Expr*> items, node_list& steps) {
  // The values in a longer table of constants are of no use to the analysis.
  constexpr std::size_t longest_table = 16;
  const QualType type = list.getType();
  const QualType element = unit.element_type(type);
  const contents held = unit.contents_of(element);
  if (items.size() == 1 && items.front() != nullptr && !element->isArrayType() &&
      items.front()->getType()->isArrayType())
    return;  // a string in braces
  const bool is_table = items.size() > longest_table && !held.pointers && !held.runs_code();
  if (is_table && list.isConstantInitializer(unit.ast, false)) return;
  for (const auto [i, item] : llvm::enumerate(items)) {
    if (is_left_zero(item)) continue;
    const id place = element_of(target, type, index(static_cast<std::int64_t>(i)));
    initialize_member(place, element, item, steps);
  }
  if (!is_left_zero(array_filler(list)) && held.constructors) {
    unit.expose(element);
    steps.push_back(unknown(&list, "what constructing each element does", {tree.address(target)}));
  }
}

void function_lowering::initialize_member(id target, QualType type, const Expr* e,
                                          node_list& steps) {
  if (only_pointers_ && unit.kind_of(type) == type_kind::pointer &&
      e->isNullPointerConstant(unit.ast, Expr::NPC_ValueDependentIsNotNull) != Expr::NPCK_NotNull)
    return;
  if (only_pointers_ && !unit.contents_of(type).pointers) {
    value(e);  // for the lambdas in it
    return;
  }
  initialize(target, type, e, steps);
}

void function_lowering::initialize_bases_and_members(const clang::CXXConstructorDecl& constructor,
                                                     node_list& steps) {
  for (const clang::CXXCtorInitializer* initializer : constructor.inits()) {
    const auto where =
        at(initializer->isWritten() ? initializer->getSourceRange() : clang::SourceRange());
    const llvm::SaveAndRestore elsewhere(keeps_span_, keeps_span_ || !initializer->isWritten());
    id target = variable_place(captured_.self);
    QualType type = initializer->getInit()->getType();
    if (initializer->isBaseInitializer()) {
      target = initializer->isBaseVirtual()
                   ? tree.part(target, type_of(type))
                   : tree.member(target, unit.base_field(type), type_of(type));
    } else if (const clang::FieldDecl* field = initializer->getAnyMember()) {
      const auto name = at(initializer->getMemberLocation());
      if (const auto* indirect = initializer->getIndirectMember()) {
        for (const clang::NamedDecl* outer : indirect->chain().drop_back())
          target = field_place(target, llvm::cast<clang::FieldDecl>(*outer));
      }
      target = field_place(target, *field);
      type = field->getType();
    }
    const std::size_t depth = temporaries_.size();
    initialize(target, type, initializer->getInit(), steps);
    end_temporaries(depth, steps);
  }
}

id function_lowering::construct(id target, const CXXConstructExpr& e) {
  const clang::CXXConstructorDecl& constructor = *e.getConstructor();
  const call_site site = site_of(e);
  const QualType type = e.getType();
  const id zeros = tree.assign(target, tree.zero(tree.type_of(target)));
  if (constructor.isCopyOrMoveConstructor()) {
    if (e.isElidable() && isa<clang::MaterializeTemporaryExpr>(bare(e.getArg(0)))) {
      node_list steps;
      const auto& source = llvm::cast<clang::MaterializeTemporaryExpr>(*bare(e.getArg(0)));
      initialize(target, type, source.getSubExpr(), steps);
      return tree.sequence(steps);
    }
    const bool is_memberwise = constructor.isDefaulted() && !unit.contents_of(type).copies;
    if (constructor.isTrivial() || is_memberwise) return copy(target, e.getArg(0));
  } else if (constructor.isTrivial()) {
    return e.requiresZeroInitialization() ? zeros : tree.sequence();
  }
  if (type->isArrayType()) {
    if (!unit.contents_of(type).constructors) return zeros;
    return unknown_call(site, "what constructing each element does", tree.address(target));
  }
  if (is_library(constructor)) return library_call(*this, site).construct(target);
  const id called = direct_call(site, tree.address(target));
  return e.requiresZeroInitialization() ? tree.sequence({zeros, called}) : called;
}

id function_lowering::copy(id target, const Expr* source) {
  const QualType type = source->getType();
  if (!is_moved_from(source) || type.isTriviallyCopyableType(unit.ast))
    return store(target, type, value(source));
  node_list steps;
  const id from = tree.anchor(place(source), steps);
  target = tree.anchor(target, steps);
  steps.append(
      {tree.assign(target, tree.load(from)), tree.modify(from, true), tree.modify(target, true)});
  return tree.after(steps, tree.load(target));
}

id function_lowering::destroy(id target, QualType type) {
  if (!unit.contents_of(type).destructors) return tree.sequence();
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const auto* destructor = unit.family_of(type) == family::user ? record->getDestructor() : nullptr;
  if (destructor != nullptr)
    return tree.statement(node_kind::call, {tree.address(target)}, unit.function_of(*destructor));
  unit.expose(type);
  return tree.unknown(record != nullptr
                          ? "what destroying a `" + record->getNameAsString() + "` does"
                          : "what destroying each element does",
                      unit.link.nothing(), {tree.address(target)});
}

void function_lowering::destroy_members_at_exit(const clang::CXXRecordDecl& record) {
  const id whole = variable_place(captured_.self);
  for (const auto& base : record.bases()) {
    const QualType type = base.getType();
    if (!unit.contents_of(type).destructors) continue;
    cleanups_.push_back({base.isVirtual()
                             ? tree.part(whole, type_of(type))
                             : tree.member(whole, unit.base_field(type), type_of(type)),
                         type});
  }
  for (const clang::FieldDecl* field : record.fields()) {
    if (!record.isUnion() && unit.contents_of(field->getType()).destructors)
      cleanups_.push_back({field_place(whole, *field), field->getType()});
  }
}

id function_lowering::new_expression(const clang::CXXNewExpr& e) {
  const QualType type = e.getAllocatedType();
  const Expr* initializer = e.getInitializer();
  const FunctionDecl* allocator = e.getOperatorNew();
  if (allocator == nullptr || !allocator->isReplaceableGlobalAllocationFunction() ||
      allocator->isDefined()) {
    unit.expose(type);
    return unknown_expression(e);
  }
  node_list operands;
  if (const auto size = e.getArraySize()) operands.push_back(value(*size));
  for (const Expr* placement : e.placement_arguments()) operands.push_back(effect(placement));
  const auto size = e.isArray() ? allocation_size::elements : allocation_size::unknown;
  const id memory =
      tree.make(node_kind::allocate, type_of(e.getType()), operands, std::int64_t(size));
  const bool is_default = initializer == nullptr || is_left_zero(initializer) ||
                          (e.isArray() && isa<CXXConstructExpr>(initializer));
  if (is_default && !unit.contents_of(type).constructors) return memory;
  if (initializer == nullptr) return memory;

  node_list steps;
  const id pointer = tree.save(memory, steps);
  const QualType whole = initializer->getType();
  initialize(tree.pointee(tree.recast(pointer, unit.link.pointer_to(type_of(whole)))), whole,
             initializer, steps);
  return tree.after(steps, pointer);
}

id function_lowering::delete_expression(const clang::CXXDeleteExpr& e) {
  const QualType type = e.getDestroyedType();
  const FunctionDecl* deallocator = e.getOperatorDelete();
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const bool may_be_derived = record != nullptr && record->hasDefinition() &&
                              record->isPolymorphic() && !record->isEffectivelyFinal();
  const bool destroys = unit.contents_of(type).destructors;
  if (may_be_derived || (destroys && e.isArrayForm()) || deallocator == nullptr ||
      !deallocator->isReplaceableGlobalAllocationFunction() || deallocator->isDefined()) {
    unit.expose(type);
    return unknown(&e, "what this `delete` runs", {value(e.getArgument())});
  }
  node_list steps;
  const id pointer = tree.keep(value(e.getArgument()), steps);
  if (destroys) steps.push_back(destroy(tree.pointee(pointer), type));
  return tree.after(steps, tree.write_range(pointer));
}

}  // namespace tally::advisor
