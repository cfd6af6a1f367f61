// Names, literals, operators and conversions.
#include <llvm/Support/xxhash.h>

#include "frontend/lower_function.hpp"

namespace tally::advisor {
namespace {

using clang::BinaryOperatorKind;
using clang::Expr;
using clang::QualType;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

template <class T>
const T& as(const Expr& e) {
  return llvm::cast<T>(e);
}

operation operation_of(BinaryOperatorKind op) {
  switch (op) {
    case clang::BO_Add:
      return operation::add;
    case clang::BO_Sub:
      return operation::subtract;
    case clang::BO_Mul:
      return operation::multiply;
    case clang::BO_Div:
      return operation::divide;
    case clang::BO_Rem:
      return operation::remainder;
    case clang::BO_Shl:
      return operation::shift_left;
    case clang::BO_Shr:
      return operation::shift_right;
    case clang::BO_And:
      return operation::bit_and;
    case clang::BO_Or:
      return operation::bit_or;
    case clang::BO_Xor:
      return operation::bit_xor;
    case clang::BO_LAnd:
      return operation::logical_and;
    case clang::BO_LOr:
      return operation::logical_or;
    case clang::BO_LT:
    case clang::BO_GT:
      return operation::less;
    case clang::BO_LE:
    case clang::BO_GE:
      return operation::less_equal;
    case clang::BO_EQ:
      return operation::equal;
    case clang::BO_NE:
      return operation::not_equal;
    default:
      return operation::plain;
  }
}

bool is_to_bool(clang::CastKind kind) {
  return kind == clang::CK_IntegralToBoolean || kind == clang::CK_FloatingToBoolean ||
         kind == clang::CK_PointerToBoolean || kind == clang::CK_FloatingComplexToBoolean ||
         kind == clang::CK_IntegralComplexToBoolean;
}

bool holds_every_value(const type& to, const type& from) {
  if (from.is_bool) return true;
  if (to.is_unsigned == from.is_unsigned) return to.bytes >= from.bytes;
  return from.is_unsigned && to.bytes > from.bytes;
}

// What is left of a number in an integer of that type.
std::int64_t wrapped(std::int64_t number, const type& to) {
  if (to.bytes <= 0 || to.bytes >= 8) return number;
  const auto bits = static_cast<unsigned>(to.bytes * 8);
  const auto low = static_cast<std::uint64_t>(number) & llvm::maskTrailingOnes<std::uint64_t>(bits);
  return to.is_unsigned ? static_cast<std::int64_t>(low) : llvm::SignExtend64(low, bits);
}

// Of a const integer or real variable whose initializer is a constant, or null.
const clang::APValue* constant_value(const clang::ValueDecl& declaration) {
  const QualType type = declaration.getType();
  if (!type.isConstQualified() || type.isVolatileQualified()) return nullptr;
  const auto* named = dyn_cast<clang::VarDecl>(&declaration);
  const bool is_number = type->isIntegralOrEnumerationType() || type->isRealFloatingType();
  if (named == nullptr || isa<clang::ParmVarDecl>(named) || !is_number) return nullptr;
  const Expr* initializer = named->getAnyInitializer(named);
  if (initializer == nullptr || initializer->isValueDependent()) return nullptr;
  const clang::APValue* value = named->evaluateValue();
  return value != nullptr && (value->isInt() || value->isFloat()) ? value : nullptr;
}

// The expression inside a wrapper, or null.
const Expr* unwrapped(const Expr* e) {
  if (const auto* cast = dyn_cast<clang::CastExpr>(e)) {
    const auto kind = cast->getCastKind();
    const bool changes_nothing = kind == clang::CK_NoOp ||
                                 kind == clang::CK_UserDefinedConversion ||
                                 kind == clang::CK_ConstructorConversion;
    return changes_nothing ? cast->getSubExpr() : nullptr;
  }
  if (const auto* list = dyn_cast<clang::InitListExpr>(e)) {
    const bool is_one = list->getNumInits() == 1 && list->getInit(0) != nullptr;
    return is_one && (list->isGLValue() || list->isTransparent()) ? list->getInit(0) : nullptr;
  }
  if (const auto* known = dyn_cast<clang::ConstantExpr>(e)) return known->getSubExpr();
  const Expr* inner = e->IgnoreParens();
  return inner != e ? inner : nullptr;
}

}  // namespace

const Expr* bare(const Expr* e) {
  while (const Expr* inner = unwrapped(e)) e = inner;
  return e;
}

std::int64_t hash_of(llvm::StringRef name) {
  return static_cast<std::int64_t>(llvm::xxh3_64bits(name));
}

id function_lowering::expression(const Expr* e) {
  e = bare(e);
  if (const auto given = substitutes_.find(e); given != substitutes_.end()) return given->second;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (depth_ > deepest) return unknown(e, "what code nested this deeply does", {});
  // An implicit cast takes its operand's span, which saves working that out twice.
  const auto where =
      at(isa<clang::ImplicitCastExpr>(e) ? clang::SourceRange() : e->getSourceRange());
  return dispatch(*e);
}

id function_lowering::value(const Expr* e) {
  e = bare(e);
  if (const auto* held = dyn_cast<clang::MaterializeTemporaryExpr>(e))
    return value(held->getSubExpr());
  if (const auto* named = dyn_cast<clang::DeclRefExpr>(e)) {
    if (const clang::APValue* number = constant_value(*named->getDecl())) {
      const auto where = at(e->getSourceRange());
      return number->isInt() ? integer(number->getInt(), e->getType())
                             : real(number->getFloat(), e->getType());
    }
  }
  const id lowered = expression(e);
  return tree.is_place(lowered) ? guarded(e->getType(), tree.load(lowered)) : lowered;
}

id function_lowering::place(const Expr* e) {
  return e->isGLValue() ? tree.as_place(tree.winner(expression(e))) : temporary(e, false);
}

id function_lowering::operand(const Expr* e) {
  return e->isGLValue() ? tree.address(tree.as_place(expression(e))) : value(e);
}

id function_lowering::object(const Expr* e) {
  if (!e->getType()->isPointerType()) return place(e);
  const id pointer = value(e);
  const llvm::SaveAndRestore where(tree.here, tree.at(pointer).where);
  return tree.pointee(pointer, type_of(e->getType()->getPointeeType()));
}

id function_lowering::unknown(const Expr* e, std::string_view question,
                              tree_builder::ids operands) {
  const id type = type_of(e->getType());
  if (!e->isGLValue()) return tree.unknown(question, type, operands);
  return tree.pointee(tree.unknown(question, unit.link.pointer_to(type), operands), type);
}

id function_lowering::dispatch(const Expr& e) {
  switch (e.getStmtClass()) {
    case Stmt::DeclRefExprClass: {
      const auto& named = as<clang::DeclRefExpr>(e);
      const auto where = at(named.hasQualifier() ? named.getLocation() : clang::SourceLocation());
      return name(*named.getDecl(), e.getType());
    }
    case Stmt::CXXThisExprClass:
      return self(e);
    case Stmt::MemberExprClass:
      return member(as<clang::MemberExpr>(e));
    case Stmt::ArraySubscriptExprClass:
      return subscript(as<clang::ArraySubscriptExpr>(e));
    case Stmt::UnaryOperatorClass:
      return unary(as<clang::UnaryOperator>(e));
    case Stmt::BinaryOperatorClass:
    case Stmt::CompoundAssignOperatorClass:
      return binary(as<clang::BinaryOperator>(e));
    case Stmt::CXXRewrittenBinaryOperatorClass:
      return rewritten(as<clang::CXXRewrittenBinaryOperator>(e));
    case Stmt::ConditionalOperatorClass:
    case Stmt::BinaryConditionalOperatorClass:
      return conditional(as<clang::AbstractConditionalOperator>(e));
    case Stmt::UnaryExprOrTypeTraitExprClass:
      return size_expression(as<clang::UnaryExprOrTypeTraitExpr>(e));
    case Stmt::StmtExprClass:
      return statement_expression(as<clang::StmtExpr>(e));
    case Stmt::CXXThrowExprClass: {
      const Expr* thrown = as<clang::CXXThrowExpr>(e).getSubExpr();
      return tree.make(node_kind::stop, type_of(e.getType()),
                       {thrown != nullptr ? value(thrown) : none});
    }
    case Stmt::SubstNonTypeTemplateParmExprClass: {
      const llvm::SaveAndRestore elsewhere(keeps_span_, true);
      return expression(as<clang::SubstNonTypeTemplateParmExpr>(e).getReplacement());
    }
    default:
      if (const auto* conversion = dyn_cast<clang::CastExpr>(&e)) return cast(*conversion);
      if (const auto* called = dyn_cast<clang::CallExpr>(&e)) return call(*called);
      if (const id lowered = constant(e); lowered != none) return lowered;
      if (const id lowered = object_expression(e); lowered != none) return lowered;
      return unknown_expression(e);
  }
}

id function_lowering::unknown_expression(const Expr& e) {
  node_list operands;
  for (const Stmt* part : e.children()) {
    const auto* inner = dyn_cast_or_null<Expr>(part);
    operands.push_back(inner != nullptr ? operand(inner) : statement(part));
  }
  std::string_view question = "what this expression reads and writes";
  if (isa<clang::AtomicExpr>(e)) question = "whether the order of its atomic operations matters";
  if (isa<clang::VAArgExpr>(e)) question = "which argument `va_arg` takes";
  return unknown(&e, question, operands);
}

id function_lowering::constant(const Expr& e) {
  const QualType type = e.getType();
  if (const auto* whole = dyn_cast<clang::IntegerLiteral>(&e))
    return integer(llvm::APSInt(whole->getValue(), type->isUnsignedIntegerType()), type);
  if (const auto* fraction = dyn_cast<clang::FloatingLiteral>(&e))
    return real(fraction->getValue(), type);
  if (isa<clang::StringLiteral, clang::PredefinedExpr>(e))
    return tree.pointee(tree.opaque(unit.link.pointer_to(type_of(type))));
  if (isa<clang::CXXNullPtrLiteralExpr, clang::GNUNullExpr, clang::CXXScalarValueInitExpr,
          clang::ImplicitValueInitExpr>(e))
    return tree.zero(type_of(type));
  if (!isa<clang::CharacterLiteral, clang::CXXBoolLiteralExpr, clang::ImaginaryLiteral,
           clang::SizeOfPackExpr, clang::TypeTraitExpr, clang::ArrayTypeTraitExpr,
           clang::CXXNoexceptExpr, clang::OffsetOfExpr, clang::SourceLocExpr>(e) &&
      e.getStmtClass() != Stmt::ConceptSpecializationExprClass &&
      e.getStmtClass() != Stmt::RequiresExprClass)
    return none;
  if (const id number = evaluated(e); number != none) return number;
  return isa<clang::OffsetOfExpr>(e) ? none : tree.opaque(type_of(type));
}

id function_lowering::evaluated(const Expr& e) {
  Expr::EvalResult result;
  if (e.isValueDependent() || !e.isPRValue() || !e.EvaluateAsInt(result, unit.ast)) return none;
  return integer(result.Val.getInt(), e.getType());
}

id function_lowering::integer(const llvm::APSInt& number, QualType type) {
  const unsigned bits = number.isSigned() ? number.getSignificantBits() : number.getActiveBits();
  if (bits > 64) return tree.opaque(type_of(type));
  return tree.integer(number.extOrTrunc(64).getSExtValue(), type_of(type));
}

id function_lowering::real(llvm::APFloat number, QualType type) {
  bool is_rounded = false;
  number.convert(llvm::APFloat::IEEEdouble(), llvm::RoundingMode::NearestTiesToEven, &is_rounded);
  return tree.make(node_kind::pure, type_of(type), {},
                   std::bit_cast<std::int64_t>(number.convertToDouble()));
}

id function_lowering::name(const clang::ValueDecl& declaration, QualType type) {
  if (const auto copy = captured_.copies.find(&declaration); copy != captured_.copies.end())
    return variable_place(copy->second);
  if (const auto* named = dyn_cast<clang::VarDecl>(&declaration))
    return variable_place(unit.variable_of(*named, owner));
  if (const auto* enumerator = dyn_cast<clang::EnumConstantDecl>(&declaration))
    return integer(enumerator->getInitVal(), type);
  if (const auto* binding = dyn_cast<clang::BindingDecl>(&declaration)) {
    const llvm::SaveAndRestore elsewhere(keeps_span_, true);
    const clang::VarDecl* holder = binding->getHoldingVar();
    const QualType whole = binding->getDecomposedDecl()->getType().getNonReferenceType();
    const bool is_member = holder != nullptr && has_plain_members(unit.family_of(whole));
    return expression(is_member ? holder->getInit() : binding->getBinding());
  }
  if (const auto* callable = dyn_cast<clang::FunctionDecl>(&declaration)) unit.expose(*callable);
  return tree.pointee(tree.opaque(unit.link.pointer_to(type_of(type))));
}

id function_lowering::variable_place(id variable_id) {
  const id named = tree.named(variable_id);
  const bool is_reference = unit.link.model().variables[variable_id].is_reference;
  return is_reference ? tree.pointee(tree.load(named)) : named;
}

id function_lowering::self(const Expr& e) {
  if (braced_object_ != none) return tree.address(braced_object_);
  if (captured_.self == none) return unknown(&e, "what `this` points to", {});
  return tree.load(tree.named(captured_.self));
}

id function_lowering::member(const clang::MemberExpr& e) {
  const clang::ValueDecl& named = *e.getMemberDecl();
  const auto* field = dyn_cast<clang::FieldDecl>(&named);
  if (field == nullptr) return tree.sequence({effect(e.getBase()), name(named, e.getType())});
  const id found = field_place(object(e.getBase()), *field);
  return field->getType()->isReferenceType() ? tree.pointee(tree.load(found)) : found;
}

id function_lowering::field_place(id record, const clang::FieldDecl& field) {
  const id type = type_of(field.getType());
  if (field.isBitField() || field.getParent()->isUnion()) return tree.part(record, type);
  return tree.member(record, unit.field_of(field), type);
}

id function_lowering::base_place(id derived, QualType type, const clang::CastExpr& e) {
  for (const clang::CXXBaseSpecifier* base : e.path()) {
    // The bases of a known library class are its own business.
    const family kind = unit.family_of(type);
    if (kind != family::user && kind != family::other) break;
    type = base->getType();
    // Several paths may lead to one virtual base.
    derived = base->isVirtual() ? tree.part(derived, type_of(type))
                                : tree.member(derived, unit.base_field(type), type_of(type));
  }
  return derived;
}

id function_lowering::subscript(const clang::ArraySubscriptExpr& e) {
  const Expr* base = e.getBase();
  const id type = type_of(e.getType());
  const auto* decay = dyn_cast<clang::ImplicitCastExpr>(bare(base));
  if (decay != nullptr && decay->getCastKind() == clang::CK_ArrayToPointerDecay) {
    const id array = place(decay->getSubExpr());
    return element_of(array, decay->getSubExpr()->getType(), value(e.getIdx()));
  }
  if (!base->getType()->isPointerType())  // a lane of a SIMD vector
    return tree.sequence({value(e.getIdx()), tree.part(place(base), type)});
  const id pointer = value(base);
  return tree.pointee(tree.offset(pointer, value(e.getIdx())), type);
}

id function_lowering::element_of(id container, QualType type, id position) {
  const id element = type_of(unit.element_type(type));
  const node_kind holder = tree.at(tree.result_of(container)).kind;
  const bool is_row = holder == node_kind::element || holder == node_kind::pointee;
  if (const auto* array = unit.ast.getAsArrayType(type))
    return tree.element(element, container, position, is_row ? extent_of(*array) : none);
  const family kind = unit.family_of(type);
  if (kind == family::array && is_row)
    return tree.element(element, container, position, size_of(container, type));
  if (kind == family::view)
    return tree.pointee(tree.offset(tree.load(container), position), element);
  return tree.element(element, container, position, none, kind == family::vector);
}

id function_lowering::extent_of(const clang::ArrayType& array) {
  if (const auto* fixed = dyn_cast<clang::ConstantArrayType>(&array))
    return index(fixed->getSExtSize());
  const auto* varying = dyn_cast<clang::VariableArrayType>(&array);
  const auto known = extents_.find(varying != nullptr ? varying->getSizeExpr() : nullptr);
  return known != extents_.end() ? known->second : none;
}

id function_lowering::bytes_of(QualType type) {
  const id size = type_of(unit.ast.getSizeType());
  if (type->isConstantSizeType())
    return tree.integer(unit.ast.getTypeSizeInChars(type).getQuantity(), size);
  const id extent = extent_of(*unit.ast.getAsArrayType(type));
  return tree.binary(operation::multiply, size,
                     extent != none ? extent : tree.unknown("the size of an array", size),
                     bytes_of(unit.element_type(type)));
}

id function_lowering::size_expression(const clang::UnaryExprOrTypeTraitExpr& e) {
  const QualType measured = e.getTypeOfArgument();
  if (e.getKind() != clang::UETT_SizeOf || !measured->isVariableArrayType()) {
    const id number = evaluated(e);
    return number != none ? number : tree.opaque(type_of(e.getType()));
  }
  node_list steps;
  if (!e.isArgumentType()) steps.push_back(effect(e.getArgumentExpr()));
  evaluate_extents(measured, steps);
  return tree.after(steps, bytes_of(measured));
}

id function_lowering::guarded(QualType type, id access) {
  if (!type->isAtomicType() && !type.isVolatileQualified()) return access;
  const llvm::SaveAndRestore where(tree.here, tree.at(access).where);
  const id nothing = unit.link.nothing();
  return tree.sequence(
      {type->isAtomicType()
           ? tree.unknown("whether the order of its atomic operations matters", nothing)
           : tree.hidden("the state behind volatile memory", nothing),
       access});
}

id function_lowering::condition(const Expr* e) {
  const auto* conversion = dyn_cast<clang::CastExpr>(bare(e));
  const bool is_test = conversion != nullptr && is_to_bool(conversion->getCastKind());
  return value(is_test ? conversion->getSubExpr() : e);
}

id function_lowering::cast(const clang::CastExpr& e) {
  const Expr* source = e.getSubExpr();
  switch (e.getCastKind()) {
    case clang::CK_LValueToRValue:
      return value(source);
    case clang::CK_ToVoid:
      return effect(source);
    case clang::CK_FunctionToPointerDecay:
    case clang::CK_BuiltinFnToFnPtr:
      return operand(source);
    case clang::CK_ToUnion:
      return unknown_expression(e);
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase:
    case clang::CK_ArrayToPointerDecay:
      return cast_place(e, object(source));
    default:
      break;
  }
  if (e.isGLValue()) return cast_place(e, place(source));
  node_list steps;
  if (isa<clang::ExplicitCastExpr>(e)) evaluate_extents(e.getType(), steps);
  const id converted = cast_value(e, value(source));
  return tree.after(steps, converted);
}

id function_lowering::cast_place(const clang::CastExpr& e, id source) {
  if (isa<clang::ImplicitCastExpr>(e)) tree.here = tree.at(source).where;
  const QualType from = e.getSubExpr()->getType();
  switch (e.getCastKind()) {
    case clang::CK_ArrayToPointerDecay:
      if (isa<clang::StringLiteral, clang::PredefinedExpr>(bare(e.getSubExpr())))
        return tree.opaque(type_of(e.getType()));
      return tree.address(element_of(source, from, index(0)));
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase:
      if (!from->isPointerType()) return base_place(source, from, e);
      return tree.address(base_place(source, from->getPointeeType(), e));
    default:
      return tree.pointee(
          tree.recast(tree.address(source), unit.link.pointer_to(type_of(e.getType()))));
  }
}

id function_lowering::cast_value(const clang::CastExpr& e, id source) {
  if (isa<clang::ImplicitCastExpr>(e)) tree.here = tree.at(source).where;
  const id to = type_of(e.getType());
  switch (e.getCastKind()) {
    case clang::CK_NullToPointer:
      return tree.is_repeatable(source) ? tree.zero(to) : tree.sequence({source, tree.zero(to)});
    case clang::CK_LValueToRValueBitCast:
      if (unit.contents_of(e.getType()).pointers)
        return unknown(&e, "where the pointer that is made of these bits points", {source});
      [[fallthrough]];
    case clang::CK_FloatingComplexToReal:
    case clang::CK_IntegralComplexToReal:
      return tree.opaque(to, {source});
    default:
      return convert(source, e.getType());
  }
}

id function_lowering::convert(id source, QualType to) {
  const id to_id = type_of(to);
  const node given = tree.at(source);
  const type& target = tree.described(to_id);
  const type& origin = tree.described(given.type);
  if (given.type == to_id || origin.kind == type_kind::nothing) return source;
  if (target.is_bool) {
    if (given.kind == node_kind::integer) return tree.integer(given.value != 0 ? 1 : 0, to_id);
    if (given.kind == node_kind::binary && given.op >= operation::logical_and) return source;
    return tree.binary(operation::not_equal, to_id, source, tree.zero(given.type));
  }
  if (target.kind == type_kind::aggregate || origin.kind == type_kind::aggregate)
    return to->isAtomicType() ? source : tree.opaque(to_id, {source});
  if (target.kind != origin.kind) return tree.make(node_kind::convert, to_id, {source});
  if (target.kind == type_kind::pointer) return tree.recast(source, to_id);
  if (target.kind != type_kind::integer) return source;
  if (given.kind == node_kind::integer) return tree.integer(wrapped(given.value, target), to_id);
  const bool narrows = target.bytes < 4 && !holds_every_value(target, origin);
  return narrows ? tree.make(node_kind::convert, to_id, {source}) : source;
}

id function_lowering::unary(const clang::UnaryOperator& e) {
  const Expr* inner = e.getSubExpr();
  const id type = type_of(e.getType());
  switch (e.getOpcode()) {
    case clang::UO_AddrOf:
      if (!e.getType()->isMemberPointerType()) return tree.address(place(inner));
      return tree.opaque(type, {effect(inner)});
    case clang::UO_Deref:
      return tree.pointee(value(inner), type);
    case clang::UO_Plus:
      return value(inner);
    case clang::UO_Minus: {
      const id negated = value(inner);
      const node literal = tree.at(negated);
      if (literal.kind != node_kind::integer || literal.value == INT64_MIN)
        return arithmetic(clang::BO_Sub, e.getType(), tree.zero(type), negated);
      return tree.integer(wrapped(-literal.value, tree.described(type)), type);
    }
    case clang::UO_Not:
      if (!e.getType()->isIntegerType()) return tree.opaque(type, {value(inner)});
      return tree.binary(operation::bit_xor, type, value(inner),
                         tree.integer(wrapped(-1, tree.described(type)), type));
    case clang::UO_LNot: {
      const id tested = condition(inner);
      return arithmetic(clang::BO_EQ, e.getType(), tested, tree.zero(tree.type_of(tested)));
    }
    case clang::UO_Real:
    case clang::UO_Imag:
      return inner->isGLValue() ? tree.part(place(inner), type) : tree.opaque(type, {value(inner)});
    default:
      if (!e.isIncrementDecrementOp()) return unknown_expression(e);
      return guarded(
          inner->getType(),
          tree.update(e.isIncrementOp() ? operation::add : operation::subtract, place(inner),
                      tree.integer(1, type_of(unit.ast.IntTy)), e.isPostfix()));
  }
}

id function_lowering::binary(const clang::BinaryOperator& e) {
  const Expr* left = e.getLHS();
  const Expr* right = e.getRHS();
  const BinaryOperatorKind op = e.getOpcode();
  if (op == clang::BO_Comma) return tree.sequence({effect(left), expression(right)});
  if (e.isPtrMemOp())
    return tree.sequence({value(right), tree.part(object(left), type_of(e.getType()))});
  if (e.isAssignmentOp()) {
    const id target = place(left);
    return guarded(left->getType(), op == clang::BO_Assign
                                        ? tree.assign(target, value(right))
                                        : compound_assignment(op, target, value(right)));
  }
  const bool minds_sign =
      e.isComparisonOp() || e.isShiftOp() || op == clang::BO_Div || op == clang::BO_Rem;
  const auto side = [&](const Expr* one) {
    if (e.isLogicalOp()) return condition(one);
    return minds_sign ? ordered_value(one) : value(one);
  };
  const id first = side(left);
  return arithmetic(op, e.getType(), first, side(right));
}

// Its value where a negative number must be seen to wrap around.
id function_lowering::ordered_value(const Expr* e) {
  const id lowered = value(e);
  if (!e->getType()->isUnsignedIntegerType()) return lowered;
  const id type = type_of(e->getType());
  const bool is_signed = tree.kind_of(lowered) == type_kind::integer &&
                         !tree.described(tree.type_of(lowered)).is_unsigned;
  if (!is_signed) return lowered;
  const llvm::SaveAndRestore where(tree.here, tree.at(lowered).where);
  return tree.make(node_kind::convert, type, {lowered});
}

id function_lowering::arithmetic(BinaryOperatorKind op, QualType result, id left, id right) {
  const id type = type_of(result);
  const operation lowered = operation_of(op);
  if (lowered == operation::plain || tree.described(type).kind == type_kind::aggregate)
    return tree.opaque(type, {left, right});
  // Promotion leaves no node, so a small unsigned type is compared as an int.
  const auto is_unsigned = [&](id side) {
    const advisor::type& compared = tree.described(tree.type_of(side));
    return compared.is_unsigned && compared.bytes >= 4;
  };
  const auto is_signed_long = [&](id side) {
    const advisor::type& compared = tree.described(tree.type_of(side));
    return !compared.is_unsigned && compared.bytes > 4;
  };
  const bool compares_unsigned = lowered >= operation::less &&
                                 (is_unsigned(left) || is_unsigned(right)) &&
                                 !is_signed_long(left) && !is_signed_long(right);
  const bool swaps = op == clang::BO_GT || op == clang::BO_GE ||
                     (op == clang::BO_Add && tree.kind_of(right) == type_kind::pointer);
  if (swaps) std::swap(left, right);
  return tree.binary(lowered, type, left, right, compares_unsigned);
}

id function_lowering::compound_assignment(BinaryOperatorKind op, id target, id right) {
  if (tree.kind_of(target) != type_kind::aggregate) {
    return tree.update(operation_of(clang::BinaryOperator::getOpForCompoundAssignment(op)), target,
                       right);
  }
  node_list steps{right};
  target = tree.anchor(target, steps);
  steps.push_back(tree.modify(target));
  return tree.after(steps, target);
}

// Iterators compare through <=> in C++20.
id function_lowering::rewritten(const clang::CXXRewrittenBinaryOperator& e) {
  const auto form = e.getDecomposedForm();
  const auto* called = dyn_cast<clang::CallExpr>(form.InnerBinOp);
  const bool is_plain = called != nullptr && called->getDirectCallee() != nullptr &&
                        is_library(*called->getDirectCallee()) &&
                        unit.family_of(form.LHS->getType()) == family::iterator &&
                        unit.family_of(form.RHS->getType()) == family::iterator;
  if (!is_plain) return expression(e.getSemanticForm());
  const id left = value(form.LHS);
  return arithmetic(form.Opcode, e.getType(), left, value(form.RHS));
}

id function_lowering::conditional(const clang::AbstractConditionalOperator& e) {
  node_list steps;
  if (const auto* shortened = dyn_cast<clang::BinaryConditionalOperator>(&e)) {
    const Expr* common = shortened->getCommon();
    const id shared =
        common->isGLValue() ? tree.anchor(place(common), steps) : tree.keep(value(common), steps);
    substitutes_[shortened->getOpaqueValue()] = shared;
  }
  const id tested = condition(e.getCond());
  if (e.getType()->isVoidType()) {
    return tree.after(steps, tree.statement(node_kind::branch, {tested, effect(e.getTrueExpr()),
                                                                effect(e.getFalseExpr())}));
  }
  return tree.after(steps, tree.make(node_kind::select, type_of(e.getType()),
                                     {tested, value(e.getTrueExpr()), value(e.getFalseExpr())}));
}

}  // namespace tally::advisor
