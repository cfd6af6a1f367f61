// On each vector unit, a formula has the bits of the same expression in C++.
#include <bit>
#include <cmath>
#include <functional>
#include <random>
#include <tally/core.hpp>
#include <tally/math.hpp>
#include <thread>

#include "formula/support.hpp"

namespace tally::test {
namespace {

using cli::formula_block;
using function = std::function<double(double, double, double)>;

struct expression {
  std::string text;
  function value;
};

// Every pair of special values, and then ordinary ones.
rows<3> make_points() {
  constexpr double special[] = {0, -0.0, 1, -1, 0.5, 3, inf, -inf, nan, 5e-324, 1e308};
  constexpr std::size_t n = std::size(special);
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> ordinary(-2, 2);
  rows<3> points;
  for (std::size_t i = 0; i < formula_block; ++i) {
    points.at[0][i] = i < n * n ? special[i % n] : ordinary(random);
    points.at[1][i] = i < n * n ? special[i / n] : ordinary(random);
    points.at[2][i] = ordinary(random);
  }
  return points;
}

bool same(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
         (std::isnan(a) && std::isnan(b));
}

// Evaluates the expressions as the values of one formula.
void expect_bits(const std::vector<expression>& expressions, int count = formula_block) {
  std::string text;
  for (const expression& e : expressions) text += e.text + ';';
  rows<3> points = make_points();
  rows<cli::max_formula_values> out;
  of_xyz(text).evaluate(points.data(), count, out.data());
  const auto& [x, y, z] = points.at;
  for (std::size_t v = 0; v < expressions.size(); ++v) {
    for (int i = 0; i < count; ++i) {
      ASSERT_PRED2(same, out.at[v][i], expressions[v].value(x[i], y[i], z[i]))
          << "value " << v << " of " << text << " at " << x[i] << ", " << y[i] << ", " << z[i];
    }
  }
}

#define AS(text, ...)                                                   \
  expression {                                                          \
    text,                                                               \
        []([[maybe_unused]] double x, [[maybe_unused]] double y,        \
           [[maybe_unused]] double z) -> double { return __VA_ARGS__; } \
  }

double unless_nan(double a, double b, double result) {
  return std::isnan(a) || std::isnan(b) ? nan : result;
}

template <class Compare>
double compared(double a, double b) {
  return unless_nan(a, b, Compare{}(a, b) ? 1 : 0);
}

std::vector<expression> binary_operators() {
  return {AS("+", x + y),
          AS("-", x - y),
          AS("*", x * y),
          AS("/", x / y),
          AS("<", compared<std::less<>>(x, y)),
          AS("<=", compared<std::less_equal<>>(x, y)),
          AS(">", compared<std::greater<>>(x, y)),
          AS(">=", compared<std::greater_equal<>>(x, y)),
          AS("==", compared<std::equal_to<>>(x, y)),
          AS("!=", compared<std::not_equal_to<>>(x, y))};
}

expression combine(const expression& a, const expression& op, const expression& b) {
  return {'(' + a.text + op.text + b.text + ')',
          [f = op.value, left = a.value, right = b.value](double x, double y, double z) {
            return f(left(x, y, z), right(x, y, z), 0);
          }};
}

// Puts `inner` in place of the x of `outer`.
expression compose(const expression& outer, const expression& inner) {
  std::string text = outer.text;
  text.replace(text.find('x'), 1, inner.text);
  return {'(' + text + ')', [f = outer.value, g = inner.value](double x, double y, double z) {
            return f(g(x, y, z), y, z);
          }};
}

// What the interpreter may join into one pass, and what it must not.
std::vector<expression> cheap_steps() {
  return {AS("x+0.1", x + 0.1),
          AS("0.3+x", 0.3 + x),
          AS("x-0.5", x - 0.5),
          AS("1-x", 1 - x),
          AS("x+0", x + 0.0),
          AS("0-x", 0.0 - x),
          AS("x*0.7", x * 0.7),
          AS("-3*x", -3 * x),
          AS("x/4", x / 4),
          AS("x/3", x / 3),
          AS("x/5e-324", x / 5e-324),
          AS("3/x", 3 / x),
          AS("-x", -x),
          AS("x^2", x * x),
          AS("abs(x)", std::abs(x)),
          AS("x<0.5", compared<std::less<>>(x, 0.5)),
          AS("0.5<x", compared<std::less<>>(0.5, x)),
          AS("x<=1", compared<std::less_equal<>>(x, 1)),
          AS("1<=x", compared<std::less_equal<>>(1, x)),
          AS("x>0", compared<std::greater<>>(x, 0)),
          AS("0>x", compared<std::greater<>>(0, x)),
          AS("x>=3", compared<std::greater_equal<>>(x, 3)),
          AS("3>=x", compared<std::greater_equal<>>(3, x))};
}

class formula_bits : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { use_vector_unit(GetParam()); }
  void TearDown() override { use_vector_unit(vector_units().front()); }
};

INSTANTIATE_TEST_SUITE_P(on, formula_bits, testing::ValuesIn(vector_units()),
                         [](const auto& unit) { return unit.param; });

TEST_P(formula_bits, of_functions) {
#define SAME_NAME(f) AS(#f "(x)", math::f(x))
  expect_bits({SAME_NAME(exp), SAME_NAME(expm1), SAME_NAME(log), SAME_NAME(log1p), SAME_NAME(sin),
               SAME_NAME(cos), SAME_NAME(tan), SAME_NAME(asin), SAME_NAME(acos), SAME_NAME(atan),
               SAME_NAME(sinh), SAME_NAME(cosh), SAME_NAME(tanh), SAME_NAME(erf), SAME_NAME(erfc)});
  expect_bits({AS("pow(x,y)", math::pow(x, y)), AS("atan2(x,y)", math::atan2(x, y)),
               AS("sqrt(x)", std::sqrt(x)), AS("floor(x)", std::floor(x)),
               AS("ceil(x)", std::ceil(x)), AS("min(x,y)", unless_nan(x, y, std::min(x, y))),
               AS("max(x,y)", unless_nan(x, y, std::max(x, y))),
               AS("if(x,y,z)", unless_nan(x, 0, x != 0 ? y : z)),
               AS("if(x,2,2)", unless_nan(x, 0, 2)), AS("not x", compared<std::equal_to<>>(x, 0)),
               AS("sin(1e22*z)", math::sin(1e22 * z)),
               AS("sin(1)*exp(0.3)", math::sin(1.0) * math::exp(0.3))});
}

TEST_P(formula_bits, of_powers) {
  expect_bits({AS("x^1", x), AS("x^2", x * x), AS("x^3", x * x * x), AS("x^-1", 1 / x),
               AS("x^-4", 1 / ((x * x) * (x * x))), AS("x^(2+3)", (x * x) * (x * x) * x),
               AS("x^6", (x * x * x) * (x * x * x)), AS("x^17", math::pow(x, 17.0)), AS("x^0", 1),
               AS("x^0.5", math::pow(x, 0.5)), AS("x^y", math::pow(x, y)),
               AS("2^x", math::pow(2.0, x)), AS("e^x", math::exp(x)),
               AS("pow(x,3)", math::pow(x, 3.0)), AS("1.1^3", 1.1 * 1.1 * 1.1)});
}

TEST_P(formula_bits, of_each_operator_after_each_step) {
  const expression other = AS("y", y);
  for (const expression& op : binary_operators()) {
    for (const expression& step : cheap_steps()) {
      const expression stepped = compose(step, AS("x", x));
      expect_bits({combine(stepped, op, other)});
      expect_bits({combine(other, op, stepped)});
    }
  }
}

TEST_P(formula_bits, of_random_formulas) {
  const std::vector<expression> operators = binary_operators();
  const std::vector<expression> steps = cheap_steps();
  std::mt19937 random(2);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<expression> made = {AS("0.25", 0.25), AS("x", x), AS("y", y), AS("z", z)};
    const auto any = [&] { return made[random() % made.size()]; };
    for (int term = 0; term < 6; ++term) {
      expression e = any();
      // Mostly arithmetic, since a comparison hides the bits of its operands.
      for (auto n = random() % 6; n > 0; --n) {
        e = compose(steps[random() % (random() % 4 == 0 ? steps.size() : 15)], e);
      }
      const expression& op = operators[random() % (random() % 4 == 0 ? operators.size() : 4)];
      made.push_back(random() % 2 == 0 ? combine(e, op, any()) : combine(any(), op, e));
    }
    expect_bits({made.back(), any(), any()});
  }
}

TEST_P(formula_bits, of_sums_that_must_not_be_reordered_or_fused) {
  expect_bits({AS("x*y+z", x * y + z), AS("z+1e16+1-1e16", z + 1e16 + 1 - 1e16),
               AS("z*0.1*0.3", z * 0.1 * 0.3), AS("0.1*z+0.7", 0.1 * z + 0.7),
               AS("0.1*(0.3*z+0.7)^2+0.9+y", 0.1 * ((0.3 * z + 0.7) * (0.3 * z + 0.7)) + 0.9 + y),
               AS("x*(0.1*abs(0.3*z+0.7)+0.9)", x * (0.1 * std::abs(0.3 * z + 0.7) + 0.9))});
}

TEST_P(formula_bits, of_values_that_repeat_or_read_each_other) {
  for (const int count : {1, 7, 8, 9, 21, 255, 256}) {
    expect_bits({AS("x*y+z", x * y + z), AS("x*y", x * y), AS("x*y", x * y), AS("z", z), AS("7", 7),
                 AS("7", 7), AS("(x*y+z)/7", (x * y + z) / 7)},
                count);
  }
}

// Each term is needed twice, so there are more at once than fit in full rows.
TEST_P(formula_bits, of_a_formula_with_many_values_at_once) {
  for (const int terms : {40, 1000}) {
    std::string sum;
    for (int k = 1; k <= terms; ++k) sum += "+z/" + std::to_string(k);
    const auto plus_terms = [terms](double total, double z) {
      for (int k = 1; k <= terms; ++k) total += z / k;
      return total;
    };
    expect_bits({{"x" + sum, [&](double x, double, double z) { return plus_terms(x, z); }},
                 {"y" + sum, [&](double, double y, double z) { return plus_terms(y, z); }}},
                250);
  }
}

TEST(formula_evaluate, reaches_the_last_of_64_variables) {
  std::vector<cli::variable> variables;
  rows<cli::max_variables> x;
  for (int d = 0; d < cli::max_variables; ++d) {
    variables.push_back({std::string("x").append(std::to_string(d))});
    x.at[d][255] = d;
  }
  rows<1> out;
  cli::formula("x63*x2", variables).evaluate(x.data(), formula_block, out.data());
  EXPECT_EQ(out.at[0][255], 126);
}

TEST(formula_evaluate, serves_several_threads_at_once) {
  const cli::formula f = of_xyz("(x+y)*(x-y)+x*y");
  std::vector<std::jthread> threads;
  for (int t = 1; t <= 4; ++t) {
    threads.emplace_back([&f, t] {
      rows<3> x;
      rows<1> out;
      std::ranges::fill(x.at[0], t);
      for (int repeat = 0; repeat < 5000; ++repeat) {
        f.evaluate(x.data(), formula_block, out.data());
        ASSERT_EQ(std::ranges::count(out.at[0], t * t), formula_block);
      }
    });
  }
}

}  // namespace
}  // namespace tally::test
