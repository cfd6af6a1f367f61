// OpenMP and OpenACC take only a `for` whose counter moves by a fixed step towards a fixed bound.
#include "frontend/read_syntax.hpp"

namespace tally::advisor {
namespace {

using clang::Expr;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

const clang::VarDecl* variable_named_by(const Expr* e) {
  const auto* name =
      dyn_cast_or_null<clang::DeclRefExpr>(e == nullptr ? e : e->IgnoreUnlessSpelledInSource());
  return name == nullptr ? nullptr : dyn_cast<clang::VarDecl>(name->getDecl());
}

bool names(const clang::Stmt* s, const clang::VarDecl* variable) {
  if (s == nullptr) return false;
  const auto* name = dyn_cast<clang::DeclRefExpr>(s);
  if (name != nullptr && name->getDecl() == variable) return true;
  return llvm::any_of(s->children(),
                      [&](const clang::Stmt* part) { return names(part, variable); });
}

class header_reader {
 public:
  header_reader(unit_lowering& unit, const clang::ForStmt& loop) : unit_(unit), loop_(loop) {}

  // Returns the flaw.
  std::string read(id function, loop_syntax& found) {
    read_start();
    if (counter_ == nullptr || names(first_, counter_)) {
      return "its first clause must set the counter and nothing else, as `int i = 0` does";
    }
    const clang::QualType type = counter_->getType();
    const bool is_integer = type->isIntegerType() && !type->isEnumeralType();
    if (type->isBooleanType() || !(is_integer || type->isPointerType() || type->isRecordType())) {
      return "its counter must be an integer, a pointer or an iterator";
    }
    if (!read_step()) return "its third clause must only step the counter, as `i += 2` does";
    if (!read_test()) return "its test must only compare the counter with a bound, as `i < n` does";
    if (bound_->getType()->isFloatingType()) {
      return "its bound is a floating-point number, and must be an integer";
    }
    found.counter = unit_.variable_of(*counter_, function);
    found.declares_counter = llvm::isa<clang::DeclStmt>(loop_.getInit());
    found.tests_inequality = parts_of(loop_.getCond()).sign == "!=";
    found.header = exact_span(unit_, {loop_.getForLoc(), loop_.getRParenLoc()});
    found.test = exact_span(unit_, loop_.getCond()->getSourceRange());
    found.start = exact_span(unit_, loop_.getInit()->getSourceRange());
    if (is_integer) found.counter_type = type.getUnqualifiedType().getAsString();
    if (is_integer && counts_up_) {
      found.first = exact_span(unit_, first_->getSourceRange());
      found.end = exact_span(unit_, bound_->getSourceRange());
    }
    return "";
  }

 private:
  [[nodiscard]] bool is_counter(const Expr* e) const { return variable_named_by(e) == counter_; }

  void read_start() {
    if (const auto* declared = dyn_cast_or_null<clang::DeclStmt>(loop_.getInit())) {
      const auto* only =
          declared->isSingleDecl() ? dyn_cast<clang::VarDecl>(declared->getSingleDecl()) : nullptr;
      if (only == nullptr || !only->hasInit() || only->getInitStyle() != clang::VarDecl::CInit) {
        return;
      }
      counter_ = only;
      first_ = only->getInit();
    } else if (const operator_parts start = parts_of(loop_.getInit()); start.sign == "=") {
      counter_ = variable_named_by(start.left);
      first_ = start.right;
    }
  }

  bool read_step() {
    const operator_parts step = parts_of(loop_.getInc());
    if (!is_counter(step.left)) return false;
    is_unit_ = step.sign == "++" || step.sign == "--";
    counts_up_ = step.sign == "++";
    const auto is_amount = [&](const Expr* e) {
      return e != nullptr && !names(e, counter_) && e->getType()->isIntegerType();
    };
    if (is_unit_) return true;
    if (step.sign == "+=" || step.sign == "-=") return is_amount(step.right);
    const operator_parts sum = parts_of(step.right);
    if (step.sign != "=" || (sum.sign != "+" && sum.sign != "-")) return false;
    return (is_counter(sum.left) && is_amount(sum.right)) ||
           (sum.sign == "+" && is_counter(sum.right) && is_amount(sum.left));
  }

  bool read_test() {
    const operator_parts test = parts_of(loop_.getCond());
    const bool is_order = test.sign == "<" || test.sign == "<=" || test.sign == ">" ||
                          test.sign == ">=" || (test.sign == "!=" && is_unit_);
    if (!is_order || (!is_counter(test.left) && !is_counter(test.right))) return false;
    bound_ = is_counter(test.left) ? test.right : test.left;
    counts_up_ = counts_up_ && test.sign == (bound_ == test.right ? "<" : ">");
    return !names(bound_, counter_) && loop_.getConditionVariable() == nullptr;
  }

  unit_lowering& unit_;
  const clang::ForStmt& loop_;
  const clang::VarDecl* counter_ = nullptr;
  const Expr* first_ = nullptr;
  const Expr* bound_ = nullptr;
  bool is_unit_ = false;
  bool counts_up_ = false;
};

}  // namespace

operator_parts parts_of(const clang::Stmt* s) {
  const auto* e = dyn_cast_or_null<Expr>(s);
  if (e == nullptr) return {};
  e = e->IgnoreImplicit();
  if (const auto* both = dyn_cast<clang::BinaryOperator>(e)) {
    return {both->getOpcodeStr(), both->getLHS(), both->getRHS()};
  }
  if (const auto* turned = dyn_cast<clang::CXXRewrittenBinaryOperator>(e)) {
    return {turned->getOpcodeStr(), turned->getLHS(), turned->getRHS()};
  }
  if (const auto* one = dyn_cast<clang::UnaryOperator>(e)) {
    if (!one->isIncrementDecrementOp()) return {};
    return {one->isIncrementOp() ? "++" : "--", one->getSubExpr(), nullptr};
  }
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(e);
  if (call == nullptr) return {};
  const std::string_view sign = clang::getOperatorSpelling(call->getOperator());
  if (sign == "++" || sign == "--") return {sign, call->getArg(0), nullptr};
  if (!call->isInfixBinaryOp()) return {};
  return {sign, call->getArg(0), call->getArg(1)};
}

void read_loop_header(unit_lowering& unit, id function, const clang::Stmt& loop,
                      loop_syntax& found) {
  if (const auto* counted = dyn_cast<clang::ForStmt>(&loop)) {
    found.flaw = header_reader(unit, *counted).read(function, found);
  } else if (const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(&loop)) {
    if (ranged->getInit() != nullptr) found.flaw = "a statement before its range must move out";
  } else {
    found.flaw = "it must be written as a `for` loop";
  }
}

}  // namespace tally::advisor
