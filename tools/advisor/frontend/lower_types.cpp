// Types and their fields.

#include "frontend/lower_unit.hpp"

namespace tally::advisor {
namespace {

using clang::QualType;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

constexpr contents anything{
    .pointers = true, .constructors = true, .copies = true, .destructors = true};

bool has_empty_body(const clang::FunctionDecl& function) {
  const auto* body = dyn_cast_or_null<clang::CompoundStmt>(function.getBody());
  return body != nullptr && body->body_empty();
}

bool is_copy(const clang::CXXMethodDecl& method) {
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&method))
    return constructor->isCopyOrMoveConstructor();
  return method.isCopyAssignmentOperator() || method.isMoveAssignmentOperator();
}

// How many of a library template's arguments are elements. The others are policies.
std::size_t element_arguments(family kind, std::size_t all) {
  if (kind == family::tuple) return all;
  return kind == family::map ? 2 : 1;
}

}  // namespace

void contents::operator|=(const contents& other) {
  pointers |= other.pointers;
  user_classes |= other.user_classes;
  closures |= other.closures;
  vectors |= other.vectors;
  constructors |= other.constructors;
  copies |= other.copies;
  destructors |= other.destructors;
}

llvm::SmallVector<QualType, 4> type_arguments(QualType type) {
  llvm::SmallVector<QualType, 4> types;
  const auto* instance =
      dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
  if (instance == nullptr) return types;
  for (const auto& argument : instance->getTemplateArgs().asArray()) {
    const bool is_pack = argument.getKind() == clang::TemplateArgument::Pack;
    for (const auto& one : is_pack ? argument.pack_elements() : llvm::ArrayRef(argument))
      if (one.getKind() == clang::TemplateArgument::Type) types.push_back(one.getAsType());
  }
  return types;
}

bool is_in_std(const clang::Decl& declaration) {
  llvm::StringRef outermost;
  for (const auto* scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    if (const auto* space = dyn_cast<clang::NamespaceDecl>(scope)) outermost = space->getName();
  }
  return outermost == "std" || outermost == "__gnu_cxx";
}

family unit_lowering::family_of(QualType type) {
  const auto* record = type->getAsRecordDecl();
  if (record == nullptr) return family::built_in;
  if (const auto known = families_.find(record); known != families_.end()) return known->second;
  const family kind = classify(*record);
  return families_[record] = kind;
}

family unit_lowering::classify(const clang::RecordDecl& record) const {
  if (record.isLambda()) return family::closure;
  if (!is_system(record)) return family::user;
  if (!is_in_std(record)) return family::other;
  const family kind = family_named(record.getName());
  const auto arguments = type_arguments(ast.getRecordType(&record));
  if (arguments.empty()) return kind;
  const QualType first = arguments.front();
  if (record.getName() == "vector" && first->isBooleanType()) return family::value;
  const bool is_unusual = (kind == family::complex && !first->isFloatingType()) ||
                          (kind == family::iterator && !first->isPointerType()) ||
                          llvm::any_of(arguments, [](QualType t) { return t->isReferenceType(); });
  return is_unusual ? family::other : kind;
}

type_kind unit_lowering::kind_of(QualType type) {
  if (const auto* atomic = type->getAs<clang::AtomicType>()) type = atomic->getValueType();
  if (type->isIntegralOrEnumerationType() || type->isMemberPointerType()) return type_kind::integer;
  if (type->isRealFloatingType() || type->isAnyComplexType()) return type_kind::floating;
  if (type->hasPointerRepresentation()) return type_kind::pointer;
  if (type->isVoidType() || type->isFunctionType() || type->isPlaceholderType())
    return type_kind::nothing;
  switch (family_of(type)) {
    case family::complex:
      return type_kind::floating;
    case family::iterator:
    case family::owner:
    case family::view:
      return type_kind::pointer;
    default:
      return type_kind::aggregate;
  }
}

QualType unit_lowering::element_type(QualType type) {
  if (const auto* array = ast.getAsArrayType(type)) return array->getElementType();
  if (const QualType target = type->getPointeeType(); !target.isNull()) return target;
  const auto arguments = type_arguments(type);
  if (arguments.empty()) return ast.VoidTy;
  const QualType first = arguments.front();
  const family kind = family_of(type);
  const bool is_wrapped =
      kind == family::iterator || (kind == family::owner && first->isArrayType());
  return is_wrapped ? element_type(first) : first;
}

// The same in C and C++, and wherever a header was found.
std::string unit_lowering::name_of(QualType type) const {
  std::string name = type.getAsString(policy_);
  if (const auto* record = type->getAsRecordDecl();
      record != nullptr && !record->hasNameForLinkage())
    for (const auto* member : record->fields()) name += ' ' + member->getNameAsString();
  return name;
}

id unit_lowering::type_of(QualType type) {
  const clang::Type* canonical = type.getCanonicalType().getTypePtr();
  if (const auto known = types_.find(canonical); known != types_.end()) return known->second;
  const QualType bare(canonical, 0);
  if (canonical->isPointerType() || canonical->isReferenceType()) {
    const id target = type_of(canonical->getPointeeType());
    return types_[canonical] = link.pointer_to(target);
  }
  const std::string name = canonical->isArrayType()
                               ? std::to_string(type_of(element_type(bare))) + name_of(bare)
                               : name_of(bare);
  // Its fields are known by its id, so it has one before they are described.
  const id result = types_[canonical] = link.named_type(name, {});
  link.named_type(name, describe(bare));
  return result;
}

type unit_lowering::describe(QualType canonical) {
  type result;
  result.kind = kind_of(canonical);
  if (result.kind == type_kind::nothing) return result;
  result.is_bool = canonical->isBooleanType();
  result.is_unsigned = canonical->isUnsignedIntegerOrEnumerationType();
  const bool has_size = !canonical->isIncompleteType() && !canonical->isDependentType() &&
                        !canonical->isUndeducedType() && canonical->isConstantSizeType();
  if (has_size) result.bytes = ast.getTypeSizeInChars(canonical).getQuantity();
  if (result.kind == type_kind::pointer) result.pointee = type_of(element_type(canonical));
  if (result.kind == type_kind::aggregate) {
    result.only_floating = true;
    add_members(canonical, result);
  }
  return result;
}

void unit_lowering::add_members(QualType type, advisor::type& whole) {
  const family kind = family_of(type);
  if (type->isArrayType() || kind == family::array || kind == family::vector) {
    const QualType element = element_type(type);
    if (contents_of(element).pointers) whole.element_types.push_back(type_of(element));
  }
  if (type->isArrayType() || kind == family::array) {
    add_member(element_type(type), none, whole);
    return;
  }
  if (kind == family::tuple) {
    for (const auto [i, member] : llvm::enumerate(type_arguments(type)))
      add_member(member, tuple_field(type, i), whole);
    return;
  }
  const bool is_open = kind == family::user || kind == family::other;
  const auto* record = is_open ? type->getAsRecordDecl()->getDefinition() : nullptr;
  if (record == nullptr) {
    whole.only_floating = false;
    return;
  }
  for (const auto* member : record->fields())
    add_member(member->getType(), field_of(*member), whole);
  if (const auto* derived = dyn_cast<clang::CXXRecordDecl>(record))
    for (const auto& base : derived->bases()) add_member(base.getType(), none, whole);
}

void unit_lowering::add_member(QualType type, id field_id, advisor::type& whole) {
  const type_kind kind = kind_of(type);
  if (kind == type_kind::aggregate) {
    add_members(type, whole);
    return;
  }
  if (kind != type_kind::floating) whole.only_floating = false;
  if (kind == type_kind::pointer && field_id != none &&
      !llvm::is_contained(whole.pointer_fields, field_id))
    whole.pointer_fields.push_back(field_id);
}

id unit_lowering::field_of(const clang::FieldDecl& member) {
  if (const auto known = ids_.find(&member); known != ids_.end()) return known->second;
  const id record = type_of(ast.getRecordType(member.getParent()));
  const std::string name = member.getNameAsString();
  const std::string key = name.empty() ? std::to_string(member.getFieldIndex()) : name;
  return ids_[&member] = link.member(record, key, {name, member.getType().isRestrictQualified()});
}

id unit_lowering::base_field(QualType base) { return link.member(type_of(base), {}, {}); }

id unit_lowering::tuple_field(QualType tuple, std::size_t index) {
  std::string name = std::to_string(index);
  if (tuple->getAsRecordDecl()->getName() == "pair") name = index == 0 ? "first" : "second";
  return link.member(type_of(tuple), name, {name});
}

contents unit_lowering::contents_of(QualType type) {
  type_set seen;
  const contents result = gather(type, seen);
  // Only the outermost answer is whole, since a class may hold a container of itself.
  if (type->isRecordType()) contents_[type.getCanonicalType().getTypePtr()] = result;
  return result;
}

contents unit_lowering::gather(QualType type, type_set& seen) {
  type = ast.getBaseElementType(type).getCanonicalType();
  const auto* record = type->getAsRecordDecl();
  if (record == nullptr) return {.pointers = kind_of(type) == type_kind::pointer};
  if (const auto known = contents_.find(type.getTypePtr()); known != contents_.end())
    return known->second;
  if (!seen.insert(type.getTypePtr()).second) return {};

  switch (family_of(type)) {
    case family::closure:
      return {.user_classes = true, .closures = true};
    case family::iterator:
    case family::view:
      return {.pointers = true};
    case family::cursor:
    case family::string_stream:
      return {};
    case family::stream:
      return {.constructors = true, .copies = true};
    case family::user:
    case family::other:
      return record->isCompleteDefinition() ? gather_members(*record, seen) : anything;
    default:
      return gather_arguments(type, seen);
  }
}

contents unit_lowering::gather_members(const clang::RecordDecl& record, type_set& seen) {
  contents result{.user_classes = !is_system(record)};
  for (const auto* member : record.fields()) result |= gather(member->getType(), seen);
  const auto* with_methods = dyn_cast<clang::CXXRecordDecl>(&record);
  if (with_methods == nullptr) return result;

  for (const auto& base : with_methods->bases()) result |= gather(base.getType(), seen);
  for (const auto* member : record.decls()) {
    const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(member->getAsFunction());
    if (method == nullptr) continue;
    if (isa<clang::CXXDestructorDecl>(method)) {
      result.destructors |= !method->isDefaulted() && !has_empty_body(*method);
    } else if (is_copy(*method)) {
      result.copies |= method->isUserProvided();
    } else if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(method)) {
      result.constructors |= !only_fills(*constructor);
    }
  }
  return result;
}

contents unit_lowering::gather_arguments(QualType type, type_set& seen) {
  const family kind = family_of(type);
  const auto arguments = type_arguments(type);
  contents result{.vectors = kind == family::vector};
  for (const auto [i, argument] : llvm::enumerate(arguments)) {
    const family policy = family_of(argument);
    if (i < element_arguments(kind, arguments.size())) {
      result |= gather(argument, seen);
    } else if (policy == family::user || policy == family::closure || policy == family::other ||
               argument->isPointerType()) {
      result |= anything;
    }
  }
  if (arguments.empty()) return result;
  if (kind == family::owner) {
    const auto* owned = arguments.front()->getAsCXXRecordDecl();
    const bool may_be_derived =
        owned != nullptr && owned->hasDefinition() && owned->isPolymorphic();
    return {.pointers = true, .destructors = result.destructors || may_be_derived};
  }
  if (kind == family::set || kind == family::map) {
    type_set keys;
    const bool may_recur = family_of(arguments.front()) == family::user;
    if (may_recur || gather(arguments.front(), keys).user_classes) result.copies = true;
  }
  return result;
}

// Whether all that it does is to give members constants and its own numeric arguments.
bool unit_lowering::only_fills(const clang::CXXConstructorDecl& constructor) {
  if (constructor.isTemplated()) return false;
  if (constructor.isTrivial() || !constructor.isUsed()) return true;
  const auto* definition = dyn_cast_or_null<clang::CXXConstructorDecl>(constructor.getDefinition());
  if (definition == nullptr || !has_empty_body(*definition)) return false;
  const auto is_constant = [&](const clang::Expr* value) {
    if (const auto* nested = dyn_cast<clang::CXXConstructExpr>(value->IgnoreImplicit()))
      if (nested->getNumArgs() == 0) return true;
    if (kind_of(value->getType()) == type_kind::pointer) {
      bool is_set = true;
      return value->EvaluateAsBooleanCondition(is_set, ast) && !is_set;
    }
    return value->isEvaluatable(ast);
  };
  const bool has_constant_defaults = llvm::all_of(definition->parameters(), [&](const auto* p) {
    return !p->hasDefaultArg() || p->hasUninstantiatedDefaultArg() ||
           is_constant(p->getDefaultArg());
  });
  return has_constant_defaults && llvm::all_of(definition->inits(), [&](const auto* initializer) {
           const clang::Expr* value = initializer->getInit();
           const auto* name = dyn_cast<clang::DeclRefExpr>(value->IgnoreParenImpCasts());
           const bool is_argument = name != nullptr && isa<clang::ParmVarDecl>(name->getDecl());
           return (is_argument && value->isPRValue() && value->getType()->isArithmeticType()) ||
                  is_constant(value);
         });
}

}  // namespace tally::advisor
