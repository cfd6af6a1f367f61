// Containers, views, iterators, smart pointers, complex numbers and streams.

#include "frontend/lower_library.hpp"

namespace tally::advisor {
namespace {

using clang::Expr;
using clang::QualType;
using llvm::dyn_cast;
using llvm::isa;

bool is_stream(family kind) { return kind == family::stream || kind == family::string_stream; }

// Its methods touch nothing but the object and their arguments.
bool is_value(family kind) { return kind >= family::array && kind <= family::engine; }

bool is_comparison(clang::OverloadedOperatorKind op) {
  return op == clang::OO_Less || op == clang::OO_Greater ||
         (op >= clang::OO_EqualEqual && op <= clang::OO_Spaceship);
}

// The N of a std::array or of a span that has one.
std::optional<std::int64_t> fixed_size(QualType type) {
  const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
  if (instance == nullptr || instance->getTemplateArgs().size() != 2) return {};
  const auto& size = instance->getTemplateArgs()[1];
  if (size.getKind() != clang::TemplateArgument::Integral || size.getAsIntegral().isAllOnes())
    return {};
  return size.getAsIntegral().getExtValue();
}

std::string_view stream_state(QualType type) {
  const llvm::StringRef name = type->getAsRecordDecl()->getName();
  if (name == "random_device") return "the source of `std::random_device`";
  if (name == "basic_ostream" || name == "basic_ofstream") return "the output stream";
  return name == "basic_istream" || name == "basic_ifstream" ? "the input stream" : "the stream";
}

bool is_text(QualType pointee) { return pointee->isAnyCharacterType(); }

}  // namespace

id function_lowering::size_of(id container, QualType type) {
  const id size = type_of(unit.ast.getSizeType());
  if (const auto* array = unit.ast.getAsArrayType(type)) {
    const id extent = extent_of(*array);
    return extent != none ? extent : tree.unknown("the size of an array", size);
  }
  if (const auto fixed = fixed_size(type)) return tree.integer(*fixed, size);
  return tree.load(tree.member(container, size_field, size));
}

id function_lowering::with_count(id pointer, id count) {
  counts_[pointer] = count;
  return pointer;
}

id function_lowering::count_of(id view, QualType type) {
  if (fixed_size(type)) return size_of(none, type);
  if (const auto noted = counts_.find(view); noted != counts_.end()) return noted->second;
  const node read = tree.at(view);
  if (read.kind == node_kind::sequence && read.child_count > 0)
    return count_of(tree.child(view, read.child_count - 1), type);
  const bool is_stored = read.kind == node_kind::load && tree.is_repeatable(view);
  return is_stored ? size_of(tree.child(view, 0), type) : none;
}

id function_lowering::store(id target, QualType type, id stored) {
  const bool has_size = unit.family_of(type) == family::view && !fixed_size(type);
  id count = has_size ? count_of(stored, type) : none;
  if (count == none) return tree.assign(target, stored);
  node_list steps;
  stored = tree.keep(stored, steps);
  count = tree.save(count, steps);
  target = tree.anchor(target, steps);
  steps.append(
      {tree.assign(target, stored),
       tree.assign(tree.member(target, size_field, type_of(unit.ast.getSizeType())), count)});
  return tree.after(steps, target);
}

bool library_call::is_plain_assignment(const clang::CXXMethodDecl& own) {
  if (!own.isCopyAssignmentOperator() && !own.isMoveAssignmentOperator()) return false;
  if (family_at(0) == family::owner) return false;
  return own.isTrivial() ||
         (family_at(0) != family::other && !unit_.contents_of(type_at(0)).copies);
}

id library_call::method() {
  const family kind = family_at(0);
  if (name_ == "swap") return swap();
  if (name_ == "at" && caller_.is_in_try()) {
    steps_.push_back(caller_.perhaps(tree_.statement(node_kind::stop, {})));
  }
  if (is_stream(kind)) return stream();
  if (kind == family::bit) return bit_method();
  const auto* own = dyn_cast<clang::CXXMethodDecl>(site_.callee);
  if (own != nullptr && is_plain_assignment(*own)) return caller_.copy(place_at(0), operands_[1]);

  if (kind == family::view && own != nullptr) return view_method();
  const auto is_scalar = [&](std::size_t i) {
    return kind_at(i) != type_kind::aggregate && family_at(i) != family::view;
  };
  const bool are_scalars = is_scalar(0) && is_scalar(count() - 1) && count() <= 2;
  if (are_scalars && operator_ != clang::OO_None) return scalar_operator();
  if (kind == family::complex) return complex_method();
  if (kind == family::owner) return owner_method();
  if (kind == family::iterator) return name_ == "base" ? value_at(0) : none;
  if (kind == family::cursor) {
    if (!is_comparison(operator_) || count() != 2) return none;
    return tree_.opaque(result_type(), {value_at(0), value_at(1)});
  }
  if (own == nullptr) return values();
  if (const id accessed = accessor(); accessed != none) return accessed;
  return is_value(kind) ? value_method() : none;
}

id library_call::scalar_operator() {
  if (family_at(0) == family::built_in && family_at(count() - 1) == family::built_in) return none;
  switch (operator_) {
    case clang::OO_Arrow:
      return value_at(0);
    case clang::OO_Subscript: {
      const id pointer = value_at(0);
      return tree_.pointee(tree_.offset(pointer, value_at(1)), result_type());
    }
    case clang::OO_PlusPlus:
    case clang::OO_MinusMinus:
      return tree_.update(operator_ == clang::OO_PlusPlus ? operation::add : operation::subtract,
                          place_at(0), caller_.index(1), count() == 2);
    case clang::OO_Equal:
      return scalar_assignment();
    default:
      break;
  }
  if (count() == 1) {
    if (operator_ == clang::OO_Star) return tree_.pointee(value_at(0), result_type());
    if (operator_ == clang::OO_Plus) return value_at(0);
    if (operator_ != clang::OO_Minus) return none;
    return caller_.arithmetic(clang::BO_Sub, result_, tree_.zero(result_type()), value_at(0));
  }
  const bool is_binary = operator_ >= clang::OO_Plus && operator_ <= clang::OO_Spaceship;
  if (!is_binary) return none;
  const auto op = clang::BinaryOperator::getOverloadedOpcode(operator_);
  const bool assigns = clang::BinaryOperator::isCompoundAssignmentOp(op);
  const id left = assigns ? place_at(0) : value_at(0);
  if (assigns) return caller_.compound_assignment(op, left, value_at(1));
  return caller_.arithmetic(op, result_, left, value_at(1));
}

// It is also a smart pointer's reset.
id library_call::scalar_assignment() {
  if (family_at(0) != family::owner) {
    const id target = place_at(0);
    return tree_.assign(target, caller_.convert(value_at(1), type_at(0)));
  }
  if (unit_.contents_of(type_at(0)).destructors || count() > 2) return none;
  const id type = caller_.type_of(type_at(0));
  const id stored = count() == 2 ? tree_.recast(taken(1), type) : tree_.zero(type);
  const id target = tree_.anchor(place_at(0), steps_);
  steps_.push_back(tree_.write_range(tree_.load(target)));
  return tree_.assign(target, stored);
}

id library_call::complex_method() {
  if (!is_named({"real", "imag"})) return none;
  if (count() == 1)
    return tree_.make(node_kind::pure, result_type(), {value_at(0)}, hash_of(name_));
  return tree_.sequence({value_at(1), tree_.modify(place_at(0))});
}

id library_call::owner_method() {
  if (name_ == "get") return value_at(0);
  if (name_ == "reset") return scalar_assignment();
  if (name_ == "release") return emptied(0);
  return isa<clang::CXXConversionDecl>(site_.callee) ? caller_.convert(value_at(0), result_) : none;
}

// The value of an operand, which a move takes from a smart pointer.
id library_call::taken(std::size_t i) {
  return family_at(i) == family::owner && is_moved_from(operands_[i]) ? emptied(i) : value_at(i);
}

id library_call::emptied(std::size_t i) {
  const id source = tree_.anchor(place_at(i), steps_);
  const id pointer = tree_.save(tree_.load(source), steps_);
  steps_.push_back(tree_.assign(source, tree_.zero(tree_.type_of(source))));
  return pointer;
}

id library_call::view_method() {
  const bool is_subscript = operator_ == clang::OO_Subscript || name_ == "at";
  if (!is_subscript && !is_named({"size", "ssize", "length", "empty", "data", "begin", "cbegin",
                                  "end", "cend", "front", "back", "subspan", "first", "last"}))
    return none;
  const id view = value_at(0);
  if (is_subscript) return tree_.pointee(tree_.offset(view, value_at(1)), result_type());
  if (is_named({"data", "begin", "cbegin"})) return view;
  if (name_ == "front") return tree_.pointee(view, result_type());

  id size = caller_.count_of(view, type_at(0));
  const id pointer = tree_.keep(view, steps_);
  if (size == none) size = tree_.opaque(caller_.type_of(unit_.ast.getSizeType()), {pointer});
  if (is_named({"size", "ssize", "length"})) return size;
  if (name_ == "empty") return caller_.arithmetic(clang::BO_EQ, result_, size, caller_.index(0));
  if (is_named({"end", "cend"})) return tree_.offset(pointer, size);
  if (name_ == "back") return tree_.pointee(tree_.offset(pointer, minus(size, caller_.index(1))));
  return subview(pointer, size);
}

id library_call::subview(id pointer, id size) {
  node_list numbers;
  for (std::size_t i = 1; i < count(); ++i) numbers.push_back(tree_.keep(value_at(i), steps_));
  if (const auto* given = site_.callee->getTemplateSpecializationArgs()) {
    for (const auto& argument : given->asArray())
      numbers.push_back(
          caller_.index(static_cast<std::int64_t>(argument.getAsIntegral().getZExtValue())));
  }
  if (numbers.empty()) return none;
  const id last = numbers.back();
  if (!is_constant(last) && (name_ == "first" || numbers.size() == 2)) steps_.push_back(last);
  if (name_ == "first") return caller_.with_count(pointer, last);
  if (name_ == "last") return caller_.with_count(tree_.offset(pointer, minus(size, last)), last);
  const bool runs_to_end = numbers.size() == 1 || (is_constant(last) && tree_.at(last).value == -1);
  return caller_.with_count(tree_.offset(pointer, numbers[0]),
                            runs_to_end ? minus(size, numbers[0]) : last);
}

id library_call::construct_scalar() {
  const family kind = unit_.family_of(result_);
  const auto is_scalar = [&](const Expr* e) {
    return unit_.kind_of(e->getType()) != type_kind::aggregate;
  };
  id made = none;
  if (count() == 0) {
    made = caller_.with_count(tree_.zero(result_type()), caller_.index(0));
  } else if (kind == family::view) {
    made = construct_view();
  } else if (count() == 1 && is_scalar(operands_[0])) {
    made = caller_.convert(taken(0), result_);
  } else if (kind == family::complex && llvm::all_of(operands_, is_scalar)) {
    made =
        tree_.make(node_kind::pure, result_type(), {value_at(0), value_at(1)}, hash_of("complex"));
  }
  return made != none ? finish(made) : unknown();
}

id library_call::construct_view() {
  const family kind = family_at(0);
  if (kind == family::view) {
    const id view = value_at(0);
    return caller_.with_count(view, caller_.count_of(view, type_at(0)));
  }
  if (type_at(0)->isArrayType() || kind == family::array || kind == family::vector) {
    const id container = tree_.anchor(place_at(0), steps_);
    const id first = tree_.address(caller_.element_of(container, type_at(0), caller_.index(0)));
    if (count() == 1) return caller_.with_count(first, caller_.size_of(container, type_at(0)));
    return counted_view(first);
  }
  if (kind_at(0) != type_kind::pointer) return none;
  const id first = tree_.keep(value_at(0), steps_);
  if (count() > 1) return counted_view(first);
  steps_.push_back(access_through(first, 'r'));  // to find the end of a string
  return caller_.with_count(first, none);
}

id library_call::counted_view(id first) {
  if (kind_at(1) == type_kind::aggregate) return none;
  const id size =
      kind_at(1) == type_kind::pointer ? length_from(first) : tree_.keep(value_at(1), steps_);
  if (!is_constant(size)) steps_.push_back(size);
  return caller_.with_count(first, size);
}

// Of a built-in array or a contiguous container.
id library_call::accessor() {
  const QualType type = type_at(0);
  if (!type->isArrayType() && family_at(0) != family::array && family_at(0) != family::vector)
    return none;
  const auto element = [&](id container, id position) {
    return caller_.element_of(container, type, position);
  };
  if (operator_ == clang::OO_Subscript || name_ == "at") {
    if (kind_at(1) != type_kind::integer) return none;
    const id container = place_at(0);
    return element(container, value_at(1));
  }
  if (name_ == "front") return element(place_at(0), caller_.index(0));
  if (is_named({"data", "c_str", "begin", "cbegin"}))
    return tree_.address(element(place_at(0), caller_.index(0)));
  const bool fills =
      name_ == "fill" && !unit_.contents_of(type).pointers && !unit_.contents_of(type).copies;
  const bool makes_view =
      isa<clang::CXXConversionDecl>(site_.callee) && unit_.family_of(result_) == family::view;
  if (!fills && !makes_view &&
      !is_named({"size", "ssize", "length", "empty", "end", "cend", "back"}))
    return none;

  const id container = tree_.anchor(place_at(0), steps_);
  const id size = caller_.size_of(container, type);
  if (name_ == "back") return element(container, minus(size, caller_.index(1)));
  if (is_named({"end", "cend"})) return tree_.address(element(container, size));
  if (fills || makes_view) {
    const id first = tree_.address(element(container, caller_.index(0)));
    return fills ? tree_.sequence({value_at(1), tree_.write_range(first, size)})
                 : caller_.with_count(first, size);
  }
  if (name_ != "empty") return size;
  return caller_.arithmetic(clang::BO_EQ, result_, size, caller_.index(0));
}

id library_call::get() {
  const auto* given = site_.callee->getTemplateSpecializationArgs();
  if (given == nullptr || !has_plain_members(family_at(0)) ||
      given->get(0).getKind() != clang::TemplateArgument::Integral)
    return none;
  const std::int64_t position = given->get(0).getAsIntegral().getExtValue();
  if (family_at(0) == family::array)
    return caller_.element_of(place_at(0), type_at(0), caller_.index(position));
  return tree_.member(place_at(0),
                      unit_.tuple_field(type_at(0), static_cast<std::size_t>(position)),
                      result_type());
}

// Neighbouring bits share a word, so a write to one changes the whole container.
id library_call::bit_method() {
  const auto* subscript =
      dyn_cast<clang::CXXOperatorCallExpr>(bare(operands_[0]->IgnoreImplicit()));
  if (subscript == nullptr || subscript->getOperator() != clang::OO_Subscript ||
      unit_.family_of(subscript->getArg(0)->getType()) != family::value || count() > 2)
    return none;
  if (count() == 2 && kind_at(1) != type_kind::integer) return none;
  const id whole = tree_.anchor(caller_.place(subscript->getArg(0)), steps_);
  const id position = caller_.value(subscript->getArg(1));
  if (isa<clang::CXXConversionDecl>(site_.callee))
    return tree_.opaque(result_type(), {tree_.load(whole), position});
  steps_.append({position, count() == 2 ? value_at(1) : none, tree_.modify(whole)});
  return site_.whole->isGLValue() ? tree_.part(whole, result_type()) : tree_.sequence();
}

// The operand that a chain of << or >> starts from.
const Expr* library_call::first_in_chain(const Expr* e) {
  const auto* link = dyn_cast<clang::CXXOperatorCallExpr>(e->IgnoreParenImpCasts());
  const bool is_link = link != nullptr && link->getDirectCallee() != nullptr &&
                       caller_.is_library(*link->getDirectCallee()) &&
                       is_stream(unit_.family_of(link->getArg(0)->getType()));
  return is_link ? first_in_chain(link->getArg(0)) : e->IgnoreParenImpCasts();
}

id library_call::stream() {
  if (!is_stream(family_at(0)) || unit_.kind_of(result_) == type_kind::pointer) return none;
  // A manipulator such as std::endl is a function of the library's, and adds nothing.
  if (const auto* named = dyn_cast<clang::DeclRefExpr>(operands_.back()->IgnoreParenImpCasts())) {
    const auto* manipulator = dyn_cast<clang::FunctionDecl>(named->getDecl());
    if (manipulator != nullptr && is_in_std(*manipulator)) operands_.pop_back();
  }
  if (!are_values(1, true)) return none;
  const QualType origin = first_in_chain(operands_[0])->getType();
  const id whole = tree_.anchor(place_at(0), steps_);
  node_list operands;
  for (std::size_t i = 1; i < count(); ++i)
    operands.push_back(is_output(i) ? tree_.modify(place_at(i)) : read_value(i, none));

  const bool gives_place = site_.whole->isGLValue();
  const id type = gives_place ? unit_.link.nothing() : result_type();
  id result = none;
  if (unit_.family_of(origin) == family::string_stream) {
    operands.push_back(tree_.modify(whole));
    result = tree_.opaque(type, operands);
  } else {
    result = tree_.hidden(stream_state(type_at(0)), type, operands);
  }
  return gives_place ? tree_.sequence({result, whole}) : result;
}

// Whether the operands from `first` on are data, whose use runs no code of the user's.
bool library_call::are_values(std::size_t first, bool refuses_user_classes) {
  for (std::size_t i = first; i < count(); ++i) {
    const family kind = family_at(i);
    const QualType type = type_at(i);
    if (kind_at(i) == type_kind::nothing || type->isFunctionPointerType()) return false;
    const bool is_data = kind == family::built_in || kind == family::user || is_value(kind) ||
                         kind_at(i) != type_kind::aggregate;
    const bool is_read_through = kind == family::iterator || kind == family::view ||
                                 (type->isPointerType() && !parameter_at(i)->isReferenceType());
    const contents held = unit_.contents_of(is_read_through ? unit_.element_type(type) : type);
    if (!is_data || held.copies || held.closures || (is_read_through && held.pointers) ||
        (held.user_classes && refuses_user_classes))
      return false;
  }
  return true;
}

// Reads an operand. The pointers in it are noted as stored in `holder`, unless that is none.
id library_call::read_value(std::size_t i, id holder) {
  const QualType type = type_at(i);
  const family kind = family_at(i);
  if (kind == family::engine && is_output(i)) return tree_.modify(place_at(i));
  if (kind == family::view) {
    const id view = value_at(i);
    const id size = caller_.count_of(view, type);
    return tree_.read_range(view, size != none && is_constant(size) ? size : none);
  }
  const bool is_pointer = type->isPointerType() || kind == family::iterator;
  const bool is_by_value = !parameter_at(i)->isReferenceType();
  if (is_pointer && (is_by_value || is_text(unit_.element_type(type)))) {
    const id pointer = tree_.keep(value_at(i), steps_);
    if (holder != none)
      steps_.push_back(tree_.assign(tree_.part(holder, tree_.type_of(pointer)), pointer));
    const QualType target = parameter_at(i)->getPointeeType();
    const bool may_write = is_by_value && !target.isNull() && !target.isConstQualified() &&
                           site_.callee->getPrimaryTemplate() == nullptr;
    return access_through(pointer, may_write ? 'u' : 'r');
  }
  // The element that is made of it may point into it, as after `spans.emplace_back(row)`.
  const bool is_contiguous = type->isArrayType() || kind == family::array || kind == family::vector;
  if (holder != none && is_contiguous && operands_[i]->isLValue()) {
    const id whole = tree_.anchor(place_at(i), steps_);
    const id first = tree_.address(caller_.element_of(whole, type, caller_.index(0)));
    steps_.push_back(tree_.assign(tree_.part(holder, tree_.type_of(first)), first));
    return tree_.load(whole);
  }
  id read = none;
  if (type->isArrayType() && isa<clang::StringLiteral>(bare(operands_[i]))) {
    read = tree_.opaque(caller_.type_of(type));
  } else if (kind_at(i) == type_kind::aggregate && is_moved_from(operands_[i]) &&
             !type.isTriviallyCopyableType(unit_.ast)) {
    const id source = tree_.anchor(place_at(i), steps_);
    read = tree_.sequence({tree_.modify(source, true), tree_.load(source)});
  } else {
    read = taken(i);
  }
  if (holder == none || !unit_.contents_of(type).pointers) return read;
  return tree_.assign(tree_.part(holder, tree_.type_of(read)), read);
}

// A function of library objects, such as + on strings.
id library_call::values() {
  const family kind = unit_.family_of(result_);
  const bool gives_value =
      !site_.whole->isGLValue() && (is_value(kind) || result_->isArithmeticType());
  if (!gives_value || !are_values(0, true)) return none;
  node_list operands;
  for (std::size_t i = 0; i < count(); ++i) operands.push_back(read_value(i, none));
  return tree_.opaque(result_type(), operands);
}

id library_call::value_method() {
  const auto& callee = llvm::cast<clang::CXXMethodDecl>(*site_.callee);
  const contents held = unit_.contents_of(type_at(0));
  const family kind = family_at(0);
  const bool is_dereference =
      operator_ == clang::OO_Arrow || (operator_ == clang::OO_Star && count() == 1);
  const bool reads = callee.isConst() || only_looks(name_) || is_dereference ||
                     (operator_ == clang::OO_Subscript && kind != family::map);
  const bool may_construct = !is_named({"push_back", "push_front", "push", "pop_back", "pop_front",
                                        "pop", "clear", "erase", "reserve"});
  const bool runs_user_code = held.copies || (!reads && held.destructors) ||
                              (!reads && held.constructors && may_construct) ||
                              (held.user_classes && is_named({"sort", "unique", "remove"}));
  const family gives = unit_.family_of(result_);
  if (runs_user_code || is_named({"merge", "splice", "splice_after"}) || gives == family::other ||
      gives == family::bit || !are_values(1, !held.user_classes))
    return none;

  const id whole = tree_.anchor(place_at(0), steps_);
  node_list operands;
  for (std::size_t i = 1; i < count(); ++i)
    operands.push_back(read_value(i, held.pointers && !reads ? whole : none));
  if (name_ == "clear" || (name_ == "assign" && !held.pointers)) {
    operands.push_back(tree_.assign(whole, tree_.opaque(tree_.type_of(whole))));
  } else {
    const bool shifts_vectors = kind == family::vector &&
                                is_named({"insert", "emplace", "erase"}) &&
                                unit_.contents_of(unit_.element_type(type_at(0))).vectors;
    operands.push_back(reads ? tree_.load(whole) : tree_.modify(whole, shifts_vectors));
  }
  return value_result(whole, operands);
}

id library_call::value_result(id whole, node_list& effects) {
  if (result_->isVoidType()) return tree_.sequence(effects);
  const bool gives_place = site_.whole->isGLValue();
  if (!gives_place && unit_.kind_of(result_) != type_kind::pointer)
    return tree_.opaque(result_type(), effects);
  if (gives_place && result_type() == tree_.type_of(whole)) return tree_.after(effects, whole);
  const QualType target = gives_place ? result_ : unit_.element_type(result_);
  const id found =
      family_at(0) == family::vector
          ? caller_.element_of(whole, type_at(0),
                               tree_.opaque(caller_.type_of(unit_.ast.LongTy), effects))
          : tree_.after(effects, tree_.part(whole, caller_.type_of(target)));
  return gives_place ? found : tree_.address(found);
}

id library_call::construct(id target) {
  const id made = finish(construct_value(target));
  return made != none ? made : unknown(tree_.address(target));
}

id library_call::construct_temporary() {
  const id target = tree_.temporary(result_type(), steps_);
  const id made = construct_value(target);
  return made != none ? tree_.sequence({made, target}) : none;
}

id library_call::construct_value(id target) {
  const family kind = unit_.family_of(result_);
  const contents held = unit_.contents_of(result_);
  if (kind == family::cursor && count() == 1 && family_at(0) == family::cursor)
    return tree_.assign(target, tree_.opaque(result_type(), {value_at(0)}));
  if (!is_value(kind) && !is_stream(kind)) return none;
  const bool is_copy = count() == 1 && unit_.ast.hasSameUnqualifiedType(type_at(0), result_);
  if (is_copy && !held.copies) return caller_.copy(target, operands_[0]);
  const bool is_empty = count() == 0 && !has_plain_members(kind);
  if (kind != family::stream && !is_empty && (held.copies || held.constructors)) return none;
  if (!are_values(0, !held.user_classes)) return none;
  if (kind == family::tuple)
    if (const id filled = fill_tuple(target); filled != none) return filled;
  return fill_value(target);
}

// From operands that are all plain data.
id library_call::fill_value(id target) {
  const family kind = unit_.family_of(result_);
  // valarray(value, n) is the only one that takes its size second.
  const bool is_valarray = result_->getAsRecordDecl()->getName() == "valarray";
  const std::size_t sizing = is_valarray && count() == 2 ? 1 : 0;
  id size = kind == family::vector && count() == 0 ? caller_.index(0) : none;
  const id holder = unit_.contents_of(result_).pointers ? target : none;
  node_list operands;
  for (std::size_t i = 0; i < count(); ++i) {
    const bool is_size = kind == family::vector && i == sizing &&
                         kind_at(i) == type_kind::integer && type_at(i)->isUnsignedIntegerType();
    if (is_size) size = tree_.keep(value_at(i), steps_);
    if (!is_size) operands.push_back(read_value(i, holder));
  }
  const id contents = kind == family::stream
                          ? tree_.hidden(stream_state(result_), result_type(), operands)
                          : tree_.opaque(result_type(), operands);
  const id made = tree_.assign(target, contents);
  if (size == none) return made;
  const id size_place = tree_.member(target, size_field, caller_.type_of(unit_.ast.getSizeType()));
  return tree_.sequence({made, repeat_pointers(target), tree_.assign(size_place, size)});
}

// `vector(n, x)` gives every element the pointers in x.
id library_call::repeat_pointers(id vector) {
  if (count() != 2 || !unit_.contents_of(type_at(1)).pointers || is_null(1)) return none;
  const auto element = [&](int i) { return caller_.element_of(vector, result_, caller_.index(i)); };
  return tree_.assign(element(1), tree_.load(element(0)));
}

// Member by member, where each is given a scalar.
id library_call::fill_tuple(id target) {
  const auto members = type_arguments(result_);
  if (members.size() != count()) return none;
  for (std::size_t i = 0; i < count(); ++i)
    if (!members[i]->isScalarType() || !type_at(i)->isScalarType()) return none;
  node_list stores{tree_.assign(target, tree_.zero(result_type()))};
  for (std::size_t i = 0; i < count(); ++i) {
    const id member =
        tree_.member(target, unit_.tuple_field(result_, i), caller_.type_of(members[i]));
    stores.push_back(tree_.assign(member, caller_.convert(value_at(i), members[i])));
  }
  return tree_.sequence(stores);
}

}  // namespace tally::advisor
