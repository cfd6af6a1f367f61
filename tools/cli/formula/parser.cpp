#include "formula/parser.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "formula/mistakes.hpp"
#include "formula/names.hpp"
#include "formula/tokens.hpp"

namespace tally::cli {
namespace {

using enum token_kind;

// 1 for < and <=, -1 for > and >=, and 0 for == and !=.
int direction(operation op) {
  if (op == operation::less || op == operation::less_equal) return 1;
  return op == operation::greater || op == operation::greater_equal ? -1 : 0;
}

// One function for each level of precedence, from the loosest.
// NOLINTBEGIN(misc-no-recursion): every cycle passes through nested(), which bounds the depth
class parser {
 public:
  explicit parser(const mistakes& context) : refuse_(context), tokens_(context.tokens) {}

  tree read() {
    tree_.results.push_back(disjunction());
    while (!refuse_.constant && accept(semicolon) && next().kind != end) {
      if (tree_.results.size() == max_formula_values) {
        refuse_.input.fail(next().position,
                           "more than {} values: integrate the rest in another run",
                           max_formula_values);
      }
      tree_.results.push_back(disjunction());
    }
    if (next().kind != end) refuse_.expected_operator(at_);
    return std::move(tree_);
  }

 private:
  using level = node_id (parser::*)();

  [[nodiscard]] const token& next() const { return tokens_[at_]; }
  [[nodiscard]] const token& previous() const { return tokens_[at_ - 1]; }

  bool accept(token_kind kind) {
    if (next().kind != kind) return false;
    ++at_;
    return true;
  }

  node_id add(operation op, node_id a, node_id b = 0, node_id c = 0) {
    return tree_.add({.op = op, .slots = {a, b, c}});
  }

  node_id add_constant(double value) { return tree_.add({.value = value}); }

  node_id nested(level inner) {
    if (++depth_ > max_formula_depth) {
      refuse_.input.fail(previous().position,
                         "nested more than {} deep: flatten it, or call tally::integrate from C++",
                         max_formula_depth);
    }
    const node_id result = (this->*inner)();
    --depth_;
    return result;
  }

  node_id left_to_right(token_kind kind, level operand) {
    node_id left = (this->*operand)();
    while (accept(kind)) {
      const operation op = previous().op;
      left = add(op, left, (this->*operand)());
    }
    return left;
  }

  node_id disjunction() { return left_to_right(logical_or, &parser::conjunction); }
  node_id conjunction() { return left_to_right(logical_and, &parser::negation); }

  node_id negation() {
    return accept(not_word) ? add(operation::logical_not, nested(&parser::negation)) : chain();
  }

  // a < b < c is (a < b) * (b < c), which loses no NaN.
  node_id chain() {
    const node_id first = sum();
    if (!accept(comparison)) return first;
    const operation first_op = previous().op;
    node_id middle = sum();
    node_id all = add(first_op, first, middle);
    while (accept(comparison)) {
      const operation op = previous().op;
      if (direction(op) * direction(first_op) != 1) {
        refuse_.input.fail(previous().position,
                           "a chain of comparisons must run one way, as 0<x<=1 does: join these "
                           "with 'and', or add parentheses");
      }
      const node_id right = sum();
      all = add(operation::multiply, all, add(op, middle, right));
      middle = right;
    }
    return all;
  }

  node_id sum() { return left_to_right(plus_or_minus, &parser::product); }
  node_id product() { return left_to_right(times_or_over, &parser::prefixed); }

  node_id prefixed() {
    if (!accept(plus_or_minus) && !accept(prefix)) return raised();
    const operation op = previous().op;
    const node_id operand = nested(&parser::prefixed);
    if (op == operation::add) return operand;
    return add(op == operation::subtract ? operation::negate : op, operand);
  }

  node_id raised() {
    const node_id base = primary();
    if (accept(power)) return add(operation::power, base, nested(&parser::prefixed));
    if (!accept(superscript)) return base;
    const node_id size = add_constant(previous().value);
    const bool negative = previous().op == operation::negate;
    return add(operation::power, base, negative ? add(operation::negate, size) : size);
  }

  node_id primary() {
    const std::size_t start = at_;
    if (accept(number)) return add_constant(previous().value);
    if (accept(name)) return named(start);
    if (!accept(open)) refuse_.expected_value(at_);
    const node_id inside = nested(&parser::disjunction);
    if (!accept(close)) refuse_.unclosed(start, at_);
    return inside;
  }

  node_id named(std::size_t at) {
    const std::string_view text = tokens_[at].text;
    if (const auto value = find_constant(text)) return add_constant(*value);
    if (const auto function = find_function(text)) return call(at, *function);
    const auto variables = refuse_.variables;
    const auto found = std::ranges::find(variables, text, &variable::name);
    if (found == variables.end() || refuse_.constant) refuse_.unknown_name(at);
    return tree_.add({.op = operation::variable,
                      .dimension = static_cast<std::size_t>(found - variables.begin())});
  }

  node_id call(std::size_t at, operation function) {
    if (!accept(open)) refuse_.not_called(at, function);
    if (next().kind == close) refuse_.wrong_arguments(at, function, 0);
    std::vector<node_id> arguments{nested(&parser::disjunction)};
    std::vector<std::size_t> commas;
    while (accept(comma)) {
      commas.push_back(at_ - 1);
      arguments.push_back(nested(&parser::disjunction));
    }
    if (!accept(close)) refuse_.unclosed(at + 1, at_);

    const std::size_t given = arguments.size();
    const std::size_t wanted = traits(function).operands;
    const bool takes_more = function == operation::min || function == operation::max;
    if (given > wanted) {
      for (const std::size_t mark : commas) refuse_.refuse_decimal_comma(mark, takes_more);
    }
    if (given < wanted || (given > wanted && !takes_more)) {
      refuse_.wrong_arguments(at, function, given);
    }
    node first{.op = function};
    std::copy_n(arguments.begin(), wanted, first.slots.begin());
    node_id result = tree_.add(first);
    for (std::size_t i = wanted; i < given; ++i) result = add(function, result, arguments[i]);
    return result;
  }

  mistakes refuse_;
  std::span<const token> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
  tree tree_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

tree parse_formula(const source& input, std::span<const variable> variables) {
  input.check_length();
  const std::vector<token> tokens = tokenize(input, 0, input.text.size());
  return parser({input, tokens, variables}).read();
}

double parse_value(const source& input, std::size_t first, std::size_t last,
                   std::span<const variable> variables) {
  input.check_length();
  const std::vector<token> tokens = tokenize(input, first, last);
  const tree folded = simplify(parser({input, tokens, variables, true}).read());
  const double value = folded.nodes[folded.results.front()].value;
  if (std::isnan(value)) {
    input.fail(tokens.front().position,
               "this is not a number (NaN): avoid 0/0, inf-inf, and roots or logs below 0");
  }
  return value;
}

}  // namespace tally::cli
