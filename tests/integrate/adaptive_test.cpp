// Adaptive quadrature, against closed forms.
#include <numbers>

#include "integrate/on_a_line.hpp"
#include "support/back_ends.hpp"

namespace tally::test {
namespace {

using std::numbers::pi;
using testing::Contains;
using testing::HasSubstr;

// It converges, within its error, and that error is at most `most`.
#define EXPECT_INTEGRAL(expression, lower, upper, exact, most) \
  expect_integral(                                             \
      #expression, [](double x) -> double { return expression; }, lower, upper, exact, most)

void expect_integral(const char* name, double (*f)(double), double lower, double upper,
                     double exact, double most) {
  const integral<double> found = on_a_line(f, lower, upper);
  EXPECT_EQ(found.method, method::adaptive);
  EXPECT_TRUE(found.converged) << name;
  EXPECT_NEAR(found.value, exact, found.error) << name;
  EXPECT_LE(found.error, most) << name;
}

TEST(adaptive, reaches_full_precision_on_smooth_functions) {
  EXPECT_INTEGRAL(4 / (1 + x * x), 0, 1, pi, 1e-14);
  EXPECT_INTEGRAL(std::sin(x), 0, 2 * pi, 0, 1e-14);
  EXPECT_INTEGRAL(std::cos(1e4 * x), 0, 1, std::sin(1e4) / 1e4, 1e-12);
  EXPECT_INTEGRAL(std::exp(-x), 0, 1e6, 1, 1e-14);
  EXPECT_INTEGRAL(1e300 * x, 1, 0, -0.5e300, 1e286);
  EXPECT_INTEGRAL(1e-300 * x, 0, 1, 0.5e-300, 1e-314);
}

TEST(adaptive, takes_infinite_limits) {
  EXPECT_INTEGRAL(std::exp(-x * x), infinity, 0, -std::sqrt(pi) / 2, 1e-14);
  EXPECT_INTEGRAL(1 / (1 + x * x), -infinity, infinity, pi, 1e-14);
  EXPECT_INTEGRAL(std::exp(x), -infinity, 1, std::numbers::e, 1e-14);
  EXPECT_INTEGRAL(x * x * x / std::expm1(x), 0, infinity, pi * pi * pi * pi / 15, 1e-13);
  EXPECT_INTEGRAL(std::pow(x, -1.125), 1, infinity, 8, 1e-12);
  EXPECT_INTEGRAL(1 / (x * x), 1e10, infinity, 1e-10, 1e-23);
  EXPECT_INTEGRAL(std::exp(-(x - 1000) * (x - 1000)), -infinity, infinity, std::sqrt(pi), 1e-12);
}

TEST(adaptive, copes_with_singular_ends) {
  EXPECT_INTEGRAL(std::log(1 - x), 0, 1, -1, 1e-13);
  EXPECT_INTEGRAL(std::log(x) / std::sqrt(x), 0, 1, -4, 1e-13);
  EXPECT_INTEGRAL(std::log(1 - x) / std::sqrt(1 - x), 0, 1, -4, 1e-9);
  EXPECT_INTEGRAL(1 / std::sqrt(1 - x * x), -1, 1, pi, 1e-12);
  EXPECT_INTEGRAL(std::pow(x, -0.99), 0, 1, 100, 1e-9);
  EXPECT_INTEGRAL(std::pow(1 - x, -0.9), 0, 1, 10, 1e-8);
  EXPECT_INTEGRAL(std::exp(-x) / std::sqrt(x), 0, infinity, std::sqrt(pi), 1e-13);
}

TEST(adaptive, does_not_take_a_near_singularity_for_one) {
  EXPECT_INTEGRAL(1 / std::sqrt(x + 1e-10), 0, 1, 2 * (std::sqrt(1 + 1e-10) - 1e-5), 1e-13);
  EXPECT_INTEGRAL(1 / std::sqrt(1 - x + 1e-10), 0, 1, 2 * (std::sqrt(1 + 1e-10) - 1e-5), 1e-10);
}

TEST(adaptive, finds_kinks_and_jumps_wherever_they_are) {
  for (int k = 1; k < 60; ++k) {
    // Some lie just past an edge of the first pieces, where no node sees them.
    const double at = k % 4 == 0 ? k / 64.0 + 1e-5 : std::fmod(k * std::numbers::phi, 1);
    const auto kink = on_a_line([=](double x) { return std::abs(x - at); }, 0, 1);
    EXPECT_NEAR(kink.value, (at * at + (1 - at) * (1 - at)) / 2, std::min(kink.error, 1e-13)) << at;
    const auto jump = on_a_line([=](double x) { return x > at ? 1 : 0; }, 0, 1, {.atol = 1e-9});
    EXPECT_NEAR(jump.value, 1 - at, std::min(jump.error, 1e-9)) << at;
  }
}

TEST(adaptive, steps_over_a_singular_point) {
  EXPECT_INTEGRAL(1 / std::sqrt(std::abs(x)), -1, 31, 2 + 2 * std::sqrt(31), 1e-12);
  EXPECT_INTEGRAL(std::sin(x) / x, -1, 1, 1.892166140734366, 1e-14);
}

TEST(adaptive, is_honest_at_a_loose_tolerance) {
  const auto found = on_a_line([](double x) { return std::pow(x, -0.9); }, 0, 1, {.rtol = 1e-3});
  EXPECT_TRUE(found.converged);
  EXPECT_NEAR(found.value, 10, found.error);
}

TEST(adaptive, is_not_fooled_where_its_two_rules_agree_by_chance) {
  for (const double at : {0.9453, 0.8358, 0.4958, 0.0021}) {
    for (const double rtol : {1e-4, 1e-7}) {
      const auto pole = on_a_line([=](double x) { return 1 / std::sqrt(std::abs(x - at)); }, 0, 1,
                                  {.rtol = rtol});
      EXPECT_NEAR(pole.value, 2 * (std::sqrt(at) + std::sqrt(1 - at)), pole.error) << at;
      const auto kink = on_a_line([=](double x) { return std::abs(x - at); }, 0, 1, {.rtol = rtol});
      EXPECT_NEAR(kink.value, (at * at + (1 - at) * (1 - at)) / 2, kink.error) << at;
    }
  }
}

TEST(adaptive, says_where_an_integral_diverges) {
  const auto expect_warning = [](const integral<double>& found, const std::string& place) {
    EXPECT_FALSE(found.converged);
    EXPECT_THAT(found.warnings,
                Contains(HasSubstr("near " + place + ": the integral may diverge")));
  };
  expect_warning(on_a_line([](double x) { return 1 / x; }, 0, 1), "0");
  expect_warning(on_a_line([](double x) { return 1 / x; }, 1, infinity, {.rtol = 1e-2}), "inf");
  expect_warning(on_a_line([](double x) { return std::pow(1 - x, -1.5); }, 0, 1), "1");
  expect_warning(on_a_line([](double x) { return 1 / (x - 0.5); }, 0, 1), "0.5");
  expect_warning(on_a_line([](double x) { return 1 / std::abs(x - 0.3); }, 0, 1, {.rtol = 0.1}),
                 "0.3");
}

TEST(adaptive, says_when_rounding_or_the_budget_stops_it) {
  const auto exact = on_a_line([](double x) { return std::exp(x); }, 0, 1, {.rtol = 1e-17});
  EXPECT_FALSE(exact.converged);
  EXPECT_THAT(exact.warnings, Contains(HasSubstr("rounding allows no smaller error")));
  const auto brief = on_a_line([](double x) { return std::log(x); }, 0, 1, {.samples = 100});
  EXPECT_LE(brief.samples, 100);
  EXPECT_NEAR(brief.value, -1, brief.error);
  EXPECT_THAT(brief.warnings, Contains(HasSubstr("the samples ran out")));
}

TEST(adaptive, refines_for_each_value) {
  const auto both = [](const point<1>& x) {
    return values(1e60 * std::log(x[0]), std::abs(x[0] - 0.3));
  };
  const auto found = integrate(cpu{}, both, box<1>{{0}, {1}});
  EXPECT_NEAR(found.value[0], -1e60, 1e46);
  EXPECT_NEAR(found.value[1], 0.29, 1e-14);
}

}  // namespace
}  // namespace tally::test
