// Mathematics, memory, input and output, and the standard algorithms.
#include "frontend/lower_library.hpp"

#include <clang/Basic/Builtins.h>

namespace tally::advisor {
namespace {

using clang::Expr;
using clang::QualType;
using llvm::dyn_cast;

bool is_number(type_kind kind) { return kind == type_kind::integer || kind == type_kind::floating; }

bool is_file(QualType pointer, const clang::ASTContext& ast) {
  const QualType file = ast.getFILEType();
  return !file.isNull() && pointer->isPointerType() &&
         ast.hasSameUnqualifiedType(pointer->getPointeeType(), file);
}

// Without its casts to void* and void**.
const Expr* typed_pointer(const Expr* e) {
  const auto* cast = dyn_cast<clang::CastExpr>(bare(e));
  if (cast == nullptr || cast->getCastKind() != clang::CK_BitCast) return e;
  const QualType to = cast->getType();
  const bool is_untyped =
      to->isVoidPointerType() || (to->isPointerType() && to->getPointeeType()->isVoidPointerType());
  return is_untyped ? typed_pointer(cast->getSubExpr()) : e;
}

}  // namespace

library_call::library_call(function_lowering& caller, const call_site& site)
    : caller_(caller),
      unit_(caller.unit),
      tree_(caller.tree),
      site_(site),
      result_(site.whole->getType()),
      name_(site.callee->getIdentifier() != nullptr ? site.callee->getName() : ""),
      operator_(site.callee->getOverloadedOperator()) {
  if (site.object != nullptr) operands_.push_back(site.object);
  for (const Expr* argument : site.arguments) {
    const auto* omitted = dyn_cast<clang::CXXDefaultArgExpr>(argument);
    if (omitted == nullptr || !unit_.is_system(*omitted->getParam())) operands_.push_back(argument);
  }
  // A class may leave its methods to a base, as shared_ptr and the streams do.
  for (const Expr*& operand : operands_) {
    const auto* cast = dyn_cast<clang::ImplicitCastExpr>(bare(operand));
    if (cast == nullptr || cast->path_empty()) continue;
    const QualType from = cast->getSubExpr()->getType();
    const family kind = unit_.family_of(from->isPointerType() ? from->getPointeeType() : from);
    if (kind != family::user && kind != family::other) operand = cast->getSubExpr();
  }
}

id library_call::lower() {
  if (site_.callee->isNoReturn()) {
    node_list operands;
    for (const Expr* operand : operands_) operands.push_back(caller_.operand(operand));
    return tree_.make(node_kind::stop, result_type(), operands);
  }
  const bool is_method = site_.object != nullptr || operator_ != clang::OO_None;
  const id result = finish(is_method && count() > 0 ? method() : function());
  return result != none ? result : unknown();
}

id library_call::unknown(id target) {
  unit_.expose(result_);
  if (site_.object != nullptr) unit_.expose(site_.object->getType());
  if (operator_ == clang::OO_Call && count() > 0 && site_.object != nullptr &&
      type_at(0)->getAsRecordDecl()->getName() == "function")
    return caller_.unknown_call(site_, "what the `std::function` calls", target);
  return caller_.unknown_call(site_, effects_of(unit_.name_of(*site_.callee)), target);
}

bool library_call::is_arrow(std::size_t i) const {
  return i == 0 && site_.object != nullptr && operands_[0]->getType()->isPointerType();
}

QualType library_call::type_at(std::size_t i) const {
  const QualType type = operands_[i]->getType();
  return is_arrow(i) ? type->getPointeeType() : type;
}

id library_call::value_at(std::size_t i) {
  return is_arrow(i) ? tree_.load(place_at(i)) : caller_.value(operands_[i]);
}

id library_call::place_at(std::size_t i) {
  return is_arrow(i) ? caller_.object(operands_[i]) : caller_.place(operands_[i]);
}

QualType library_call::parameter_at(std::size_t i) const {
  const auto position = static_cast<unsigned>(site_.object != nullptr ? i - 1 : i);
  if (position >= site_.callee->getNumParams()) return type_at(i);
  return site_.callee->getParamDecl(position)->getType();
}

bool library_call::is_null(std::size_t i) const {
  return operands_[i]->IgnoreParenImpCasts()->isNullPointerConstant(
             unit_.ast, Expr::NPC_ValueDependentIsNotNull) != Expr::NPCK_NotNull;
}

bool library_call::is_output(std::size_t i) const {
  const QualType type = parameter_at(i);
  return type->isLValueReferenceType() && !type->getPointeeType().isConstQualified();
}

bool library_call::is_named(std::initializer_list<llvm::StringRef> names) const {
  return llvm::is_contained(names, name_);
}

id library_call::function() {
  const clang::FunctionDecl& callee = *site_.callee;
  const bool is_standard = is_in_std(callee);
  const bool is_global = callee.getDeclContext()->getRedeclContext()->isTranslationUnit();
  if (!is_standard && !is_global) return none;
  library_function known = function_named(name_, is_standard);

  const unsigned builtin = callee.getBuiltinID();
  const auto& builtins = unit_.ast.BuiltinInfo;
  const bool is_constant_builtin =
      builtin != 0 && (builtins.isConst(builtin) || builtins.isPure(builtin));
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee);
  const bool is_limit = method != nullptr && method->getParent()->getName() == "numeric_limits";
  if (is_limit ||
      (known.does == routine::unknown && is_constant_builtin && is_number(unit_.kind_of(result_))))
    known = {routine::plain, "n", {}};
  // The static methods of other classes only share a name with a function that we know.
  if (method != nullptr && !is_limit && name_ != "now") return none;

  if (is_global && !name_.starts_with("__") && !callee.isDefined())
    unit_.link.assume_library(caller_.owner, tree_.here, unit_.function_of(callee));
  return routine_call(known);
}

id library_call::routine_call(const library_function& known) {
  if (known.does == routine::plain) return plain(known);
  if (count() == 0 && known.does != routine::make_owner) return none;
  switch (known.does) {
    case routine::values:
      return values();
    case routine::minimum:
      return extremum(operation::minimum);
    case routine::maximum:
      return extremum(operation::maximum);
    case routine::clamp:
      return clamp();
    case routine::multiply_add:
      return multiply_add();
    case routine::first_argument:
      if (name_ == "move" && count() > 1) return none;
      for (std::size_t i = 1; i < count(); ++i)
        if (const id hint = value_at(i); tree_.at(hint).kind != node_kind::integer)
          steps_.push_back(hint);
      return caller_.expression(operands_[0]);
    case routine::address:
      return tree_.address(place_at(0));
    case routine::accessor:
      return family_at(0) == family::view ? view_method() : accessor();
    case routine::get:
      return get();
    case routine::make_tuple:
      return unit_.family_of(result_) == family::tuple ? construct_temporary() : none;
    case routine::swap:
      return swap();
    case routine::exchange:
      return exchange();
    case routine::stream:
      return stream();
    case routine::allocate:
    case routine::allocate_through:
    case routine::reallocate:
    case routine::make_owner:
      return allocation(known.does);
    case routine::copy_bytes:
    case routine::set_bytes:
      return bytes(known.does);
    case routine::advance:
      return step(operation::add);
    case routine::retreat:
      return step(operation::subtract);
    case routine::fill:
    case routine::fill_n:
    case routine::copy:
    case routine::copy_n:
    case routine::permute:
      return writing_algorithm(known.does);
    case routine::distance:
    case routine::sum:
    case routine::inner_product:
    case routine::search:
      return reading_algorithm(known.does);
    default:
      return none;
  }
}

id library_call::plain(const library_function& known) {
  const auto access = [&](std::size_t i) {
    return known.pointers[std::min(i, known.pointers.size() - 1)];
  };
  for (std::size_t i = 0; i < count(); ++i)
    if (!is_plain_operand(i, access(i))) return none;
  const bool gives_pointer = unit_.kind_of(result_) == type_kind::pointer;
  if (site_.whole->isGLValue()) return none;
  if (gives_pointer && known.state.empty() && count() > 0 && access(0) != 'w' && access(0) != 'u')
    return none;

  node_list operands;
  node_list inputs;  // on which what it sets through a pointer depends
  id first_pointer = none;
  for (std::size_t i = 0; i < count(); ++i) {
    if (kind_at(i) != type_kind::pointer || is_file(type_at(i), unit_.ast)) {
      inputs.push_back(access(i) == 's' ? tree_.keep(value_at(i), steps_) : value_at(i));
      operands.push_back(inputs.back());
      continue;
    }
    const id pointer = tree_.keep(untyped_pointer(i), steps_);
    if (i == 0) first_pointer = pointer;
    operands.push_back(access_through(pointer, access(i), inputs));
  }
  if (!known.state.empty()) return tree_.hidden(known.state, result_type(), operands);
  if (result_->isVoidType()) return tree_.sequence(operands);
  if (gives_pointer && first_pointer != none) return tree_.after(operands, first_pointer);
  return tree_.make(node_kind::pure, result_type(), operands, hash_of(name_) + result_type());
}

bool library_call::is_plain_operand(std::size_t i, char access) {
  if (kind_at(i) != type_kind::pointer) return is_number(kind_at(i));
  if (family_at(i) != family::built_in) return false;
  return access != 'n' || is_null(i);
}

id library_call::access_through(id pointer, char access, tree_builder::ids inputs) {
  const node_kind kind = tree_.at(pointer).kind;
  if (kind == node_kind::integer || kind == node_kind::pure) return pointer;  // null or a literal
  switch (access) {
    case 'r':
      return tree_.read_range(pointer);
    case 'w':
      return tree_.write_range(pointer);
    case 'u':
      return tree_.sequence({tree_.write_range(pointer), tree_.read_range(pointer)});
    case 'm':
      return tree_.modify(tree_.pointee(pointer));
    case 's': {
      const id target = tree_.pointee(pointer);
      return tree_.assign(target, tree_.opaque(tree_.type_of(target), inputs));
    }
    default:
      return pointer;
  }
}

id library_call::extremum(operation op) {
  llvm::ArrayRef<const Expr*> compared = operands_;
  if (const auto* list = dyn_cast<clang::CXXStdInitializerListExpr>(bare(compared.front()))) {
    const auto* items = dyn_cast<clang::InitListExpr>(list->getSubExpr()->IgnoreImplicit());
    if (items == nullptr || count() > 1) return none;
    compared = items->inits();
  } else if (count() != 2) {
    return none;
  }
  if (!result_->isArithmeticType() && !result_->isPointerType()) return none;
  id result = none;
  for (const Expr* next : compared) {
    const id number = caller_.convert(caller_.ordered_value(next), result_);
    result = result == none ? number
                            : tree_.binary(op, result_type(), result, number,
                                           result_->isUnsignedIntegerType());
  }
  return result;
}

id library_call::clamp() {
  if (count() != 3 || !result_->isArithmeticType()) return none;
  const bool is_unsigned = result_->isUnsignedIntegerType();
  id result = caller_.ordered_value(operands_[0]);
  result = tree_.binary(operation::maximum, result_type(), result,
                        caller_.ordered_value(operands_[1]), is_unsigned);
  return tree_.binary(operation::minimum, result_type(), result,
                      caller_.ordered_value(operands_[2]), is_unsigned);
}

id library_call::multiply_add() {
  if (count() != 3 || !result_->isRealFloatingType()) return none;
  node_list terms;
  for (std::size_t i = 0; i < 3; ++i) terms.push_back(caller_.convert(value_at(i), result_));
  return tree_.binary(operation::add, result_type(),
                      tree_.binary(operation::multiply, result_type(), terms[0], terms[1]),
                      terms[2]);
}

id library_call::swap() {
  if (count() != 2) return none;
  const QualType type = type_at(0);
  const contents held = unit_.contents_of(type);
  const bool swaps_handles = family_at(0) == family::vector || family_at(0) == family::owner;
  if (held.copies && !swaps_handles) return none;
  // A user's class in a library's can have a swap of its own.
  if (held.user_classes && !swaps_handles && (family_at(0) != family::user || held.destructors))
    return none;

  id first = tree_.anchor(place_at(0), steps_);
  id second = tree_.anchor(place_at(1), steps_);
  // A variable is assigned last, since the other place's subscript may use it.
  if (tree_.at(first).kind == node_kind::variable) std::swap(first, second);
  const bool moves = kind_at(0) == type_kind::aggregate && !type.isTriviallyCopyableType(unit_.ast);
  if (!moves || (held.pointers && !swaps_handles)) {
    const id was_first = tree_.save(tree_.load(first), steps_);
    const id was_second = tree_.save(tree_.load(second), steps_);
    steps_.append({tree_.assign(first, was_second), tree_.assign(second, was_first)});
  }
  if (moves) steps_.append({tree_.modify(first, true), tree_.modify(second, true)});
  return tree_.sequence();
}

id library_call::exchange() {
  if (count() != 2 || !type_at(0)->isScalarType() || !type_at(1)->isScalarType()) return none;
  const id target = tree_.anchor(place_at(0), steps_);
  const id old = tree_.save(tree_.load(target), steps_);
  steps_.push_back(tree_.assign(target, caller_.convert(value_at(1), type_at(0))));
  return old;
}

id library_call::untyped_pointer(std::size_t i) {
  return caller_.value(typed_pointer(operands_[i]));
}

// How many elements of that size there are in so many bytes, or none.
id library_call::elements_in(id bytes, std::int64_t size) {
  if (size <= 1) return size == 1 ? bytes : none;
  const node product = tree_.at(bytes);
  if (product.kind == node_kind::integer)
    return product.value % size == 0 ? tree_.integer(product.value / size, product.type) : none;
  if (product.kind != node_kind::binary || product.op != operation::multiply) return none;
  for (const id side : {1, 0}) {
    const id factor = elements_in(tree_.child(bytes, side), size);
    if (factor == none) continue;
    const id other = tree_.child(bytes, 1 - side);
    const bool is_one = tree_.at(factor).kind == node_kind::integer && tree_.at(factor).value == 1;
    return is_one ? other : tree_.binary(operation::multiply, product.type, other, factor);
  }
  return none;
}

id library_call::allocation(routine does) {
  node_list operands;
  if (does == routine::make_owner) {
    const contents held = unit_.contents_of(unit_.element_type(result_));
    const auto is_simple = [&](const Expr* e) { return e->getType()->isArithmeticType(); };
    if (held.constructors || !llvm::all_of(operands_, is_simple)) return none;
  } else if (does != routine::allocate && kind_at(0) != type_kind::pointer) {
    return none;
  }
  if (does == routine::reallocate) {
    if (unit_.contents_of(unit_.element_type(typed_pointer(operands_[0])->getType())).pointers)
      return none;
    const id old = tree_.keep(untyped_pointer(0), steps_);
    steps_.append({tree_.read_range(old), tree_.write_range(old)});
  }
  const bool starts_with_pointer = does == routine::reallocate || does == routine::allocate_through;
  for (std::size_t i = starts_with_pointer ? 1 : 0; i < count(); ++i)
    operands.push_back(value_at(i));
  allocation_size size = allocation_size::bytes_in_product;
  if (name_.contains("align")) size = allocation_size::bytes_in_last;
  if (does == routine::make_owner || name_ == "_mm_malloc") size = allocation_size::unknown;
  if (does != routine::allocate_through) {
    if (unit_.kind_of(result_) != type_kind::pointer) return none;
    return tree_.make(node_kind::allocate, result_type(), operands, std::int64_t(size));
  }
  const id target = tree_.pointee(untyped_pointer(0));
  steps_.push_back(tree_.assign(target, tree_.make(node_kind::allocate, tree_.type_of(target),
                                                   operands, std::int64_t(size))));
  return tree_.opaque(result_type());
}

id library_call::bytes(routine does) {
  const bool copies = does == routine::copy_bytes;
  if (count() != 3 || kind_at(0) != type_kind::pointer) return none;
  if (copies) {
    const QualType to = unit_.element_type(typed_pointer(operands_[0])->getType());
    const QualType from = unit_.element_type(typed_pointer(operands_[1])->getType());
    const bool may_be_pointers = to->isVoidType() && from->isVoidType();
    if (kind_at(1) != type_kind::pointer || may_be_pointers || unit_.contents_of(to).pointers ||
        unit_.contents_of(from).pointers)
      return none;
  }
  const id target = tree_.keep(untyped_pointer(0), steps_);
  const id source = copies ? tree_.keep(untyped_pointer(1), steps_) : value_at(1);
  const id size = tree_.keep(value_at(2), steps_);
  const auto count_for = [&](id pointer) {
    const id element = tree_.type_of(tree_.pointee(pointer));
    const id elements = elements_in(size, tree_.described(element).bytes);
    if (elements == none) steps_.push_back(size);
    return elements;
  };
  const id read = copies ? tree_.read_range(source, count_for(source)) : source;
  const id written = tree_.write_range(target, count_for(target));
  steps_.append({read, written});
  return target;
}

id library_call::step(operation op) {
  if (!type_at(0)->isPointerType() && family_at(0) != family::iterator) return none;
  const id from = value_at(0);
  return tree_.binary(op, result_type(), from, count() > 1 ? value_at(1) : caller_.index(1));
}

// Whether an operand is a contiguous iterator, over elements that are copied as plain data.
bool library_call::is_range(std::size_t i, bool is_compared) {
  if (i >= count() || (!type_at(i)->isPointerType() && family_at(i) != family::iterator))
    return false;
  const QualType element = unit_.element_type(type_at(i));
  const contents held = unit_.contents_of(element);
  if (element.isVolatileQualified() || held.pointers || held.copies) return false;
  return !is_compared || !held.user_classes;
}

id library_call::length_from(id first) {
  return tree_.binary(operation::subtract, caller_.type_of(unit_.ast.LongTy),
                      tree_.keep(value_at(1), steps_), first);
}

id library_call::writing_algorithm(routine does) {
  const bool is_counted = does == routine::fill_n || does == routine::copy_n;
  const bool copies = does == routine::copy || does == routine::copy_n;
  const bool permutes = does == routine::permute;
  if (count() != (permutes ? 2U : 3U) || !is_range(0, permutes || name_ == "iota")) return none;
  if (is_counted ? kind_at(1) != type_kind::integer : !is_range(1, false)) return none;
  if (!permutes) {
    const QualType element = unit_.element_type(type_at(0));
    const QualType other = copies ? unit_.element_type(type_at(2)) : type_at(2);
    const bool converts_plainly =
        unit_.ast.hasSameUnqualifiedType(element, other) ||
        (is_number(unit_.kind_of(element)) && is_number(unit_.kind_of(other)));
    if (!converts_plainly || (copies && !is_range(2, false))) return none;
  }

  const id first = tree_.keep(value_at(0), steps_);
  const id length = is_counted ? tree_.keep(value_at(1), steps_) : length_from(first);
  const id target = copies ? tree_.keep(value_at(2), steps_) : first;
  const id read = copies || permutes ? tree_.read_range(first, length) : value_at(2);
  steps_.append({read, tree_.write_range(target, length)});
  if (permutes && unit_.contents_of(unit_.element_type(type_at(0))).vectors)
    steps_.push_back(tree_.modify(tree_.pointee(first), true));
  return result_->isVoidType() ? tree_.sequence() : tree_.offset(target, length);
}

id library_call::reading_algorithm(routine does) {
  if (!is_range(0, does != routine::distance) || !is_range(1, false)) return none;
  const bool has_two_ranges = does == routine::inner_product;
  if (has_two_ranges && !is_range(2, true)) return none;
  const std::size_t last = has_two_ranges ? 3 : 2;
  if (count() > last + 1 || (count() > last && !is_number(kind_at(last)))) return none;

  const id first = tree_.keep(value_at(0), steps_);
  const id length = length_from(first);
  if (does == routine::distance) return length;
  node_list operands{tree_.read_range(first, length)};
  if (has_two_ranges) operands.push_back(tree_.read_range(value_at(2), length));
  const bool starts_sum = does != routine::search && count() > last &&
                          kind_at(last) == unit_.kind_of(unit_.element_type(type_at(0))) &&
                          !has_two_ranges;
  if (starts_sum)
    return tree_.binary(operation::add, result_type(), value_at(last),
                        tree_.opaque(result_type(), operands));
  if (count() > last) operands.push_back(value_at(last));
  if (does != routine::search) return tree_.opaque(result_type(), operands);
  return tree_.offset(first, tree_.opaque(tree_.type_of(length), operands));
}

}  // namespace tally::advisor
