// What a formula can compute. Each rule stands here once: the interpreter compiles it, constants
// are folded by the interpreter, and the GPU's code quotes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// X(name, operands, rule in a, b and c). Checkpoints hold the names, so they never change.
// Where a comparison and its opposite are both false, an operand is NaN, and so is a + b.
// clang-format off
#define TALLY_FORMULA_RULES(X)                                                              \
  X(add, 2, a + b)                                                                          \
  X(subtract, 2, a - b)                                                                     \
  X(multiply, 2, a * b)                                                                     \
  X(divide, 2, a / b)                                                                       \
  X(negate, 1, -a)                                                                          \
  X(less, 2, a < b ? 1.0 : a >= b ? 0.0 : a + b)                                            \
  X(less_equal, 2, a <= b ? 1.0 : a > b ? 0.0 : a + b)                                      \
  X(greater, 2, a > b ? 1.0 : a <= b ? 0.0 : a + b)                                         \
  X(greater_equal, 2, a >= b ? 1.0 : a < b ? 0.0 : a + b)                                   \
  X(equal, 2, a == b ? 1.0 : a < b || a > b ? 0.0 : a + b)                                  \
  X(not_equal, 2, a == b ? 0.0 : a < b || a > b ? 1.0 : a + b)                              \
  X(logical_not, 1, a == 0 ? 1.0 : a < 0 || a > 0 ? 0.0 : a)                                \
  X(select, 3, a == 0 ? c : a < 0 || a > 0 ? b : a)                                         \
  X(min, 2, b < a ? b : b >= a ? a : a + b)                                                 \
  X(max, 2, b > a ? b : b <= a ? a : a + b)                                                 \
  X(floor, 1, ::floor(a))                                                                   \
  X(ceil, 1, ::ceil(a))                                                                     \
  X(abs, 1, tally::math::abs(a))                                                            \
  X(sqrt, 1, tally::math::sqrt(a))                                                          \
  X(exp, 1, tally::math::exp(a))                                                            \
  X(expm1, 1, tally::math::expm1(a))                                                        \
  X(log, 1, tally::math::log(a))                                                            \
  X(log1p, 1, tally::math::log1p(a))                                                        \
  X(pow, 2, tally::math::pow(a, b))                                                         \
  X(sin, 1, tally::math::sin(a))                                                            \
  X(cos, 1, tally::math::cos(a))                                                            \
  X(tan, 1, tally::math::tan(a))                                                            \
  X(asin, 1, tally::math::asin(a))                                                          \
  X(acos, 1, tally::math::acos(a))                                                          \
  X(atan, 1, tally::math::atan(a))                                                          \
  X(atan2, 2, tally::math::atan2(a, b))                                                     \
  X(sinh, 1, tally::math::sinh(a))                                                          \
  X(cosh, 1, tally::math::cosh(a))                                                          \
  X(tanh, 1, tally::math::tanh(a))                                                          \
  X(erf, 1, tally::math::erf(a))                                                            \
  X(erfc, 1, tally::math::erfc(a))

// The leaves of a tree, and what simplify() rewrites in terms of the rules.
#define TALLY_FORMULA_FORMS(X) \
  X(constant, 0, )             \
  X(variable, 0, )             \
  X(power, 2, )                \
  X(logical_and, 2, )          \
  X(logical_or, 2, )           \
  X(log2, 1, )                 \
  X(log10, 1, )
// clang-format on

namespace tally::cli {

#define TALLY_FORMULA_NAME(name, operands, ...) name,
enum class operation : std::uint8_t {
  TALLY_FORMULA_RULES(TALLY_FORMULA_NAME) TALLY_FORMULA_FORMS(TALLY_FORMULA_NAME)
};
#undef TALLY_FORMULA_NAME

struct operation_traits {
  std::string_view name;
  std::size_t operands;
  std::string_view rule;
};

#define TALLY_FORMULA_TRAITS(name, operands, ...) {#name, operands, #__VA_ARGS__},
inline constexpr operation_traits all_traits[] = {TALLY_FORMULA_RULES(TALLY_FORMULA_TRAITS)
                                                      TALLY_FORMULA_FORMS(TALLY_FORMULA_TRAITS)};
#undef TALLY_FORMULA_TRAITS

constexpr const operation_traits& traits(operation op) {
  return all_traits[static_cast<std::size_t>(op)];
}

}  // namespace tally::cli
