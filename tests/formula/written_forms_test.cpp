// The canonical text, and the code for the GPU.
#include <set>

#include "formula/support.hpp"

namespace tally::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string canonical(const std::string& text) { return of_xyz(text).canonical(); }

TEST(formula_canonical, ignores_spelling) {
  const std::pair<const char*, const char*> pairs[] = {{"x^2", " ( x ) ** 2.0 "},
                                                       {"x^-2", "x⁻²"},
                                                       {"ln(x)", "log(x)"},
                                                       {"-pi*x", "−π×x"},
                                                       {"sqrt(x)", "√x"},
                                                       {"x<=inf", "x ≤ ∞"},
                                                       {"0.5*x", "+5e-1*x"},
                                                       {"x and y", "x&&y"},
                                                       {"not x", "!x"},
                                                       {"x;y", "x; y;"},
                                                       {"min(x,y,z)", "min(min(x,y),z)"}};
  for (const auto& [a, b] : pairs) EXPECT_EQ(canonical(a), canonical(b)) << a;
  EXPECT_EQ(cli::formula("u-θ", cli::parse_limits({"u=0..1", "θ=0..1"})).canonical(),
            canonical("x-y"));
}

TEST(formula_canonical, tells_formulas_apart) {
  std::set<std::string> seen;
  for (const char* text :
       {"x", "y", "x-y", "y-x", "x;y", "y;x", "x+y+z", "x+(y+z)", "x^3", "pow(x,3)", "0.1",
        "0.10000000000000002", "0", "-0", "0<x<1", "(0<x)<1"}) {
    EXPECT_TRUE(seen.insert(canonical(text)).second) << text;
  }
}

// A change to these texts makes every saved checkpoint useless.
TEST(formula_canonical, never_changes) {
  EXPECT_EQ(canonical("4/(1+x^2); y"),
            "t0=power(x0,#4000000000000000);t1=add(#3ff0000000000000,t0);"
            "t2=divide(#4010000000000000,t1);t2,x1");
  EXPECT_EQ(canonical("if(x<y<=z, -x, y-z)"),
            "t0=less(x0,x1);t1=less_equal(x1,x2);t2=multiply(t0,t1);t3=negate(x0);"
            "t4=subtract(x1,x2);t5=select(t2,t3,t4);t5");
  EXPECT_EQ(canonical("x>y and x>=z or not x==y; x!=z"),
            "t0=greater(x0,x1);t1=greater_equal(x0,x2);t2=logical_and(t0,t1);t3=equal(x0,x1);"
            "t4=logical_not(t3);t5=logical_or(t2,t4);t6=not_equal(x0,x2);t5,t6");
  for (const std::string f :
       {"abs",  "sqrt", "exp",  "expm1", "log",  "log1p", "log2", "log10", "sin",   "cos", "tan",
        "asin", "acos", "atan", "sinh",  "cosh", "tanh",  "erf",  "erfc",  "floor", "ceil"}) {
    EXPECT_EQ(canonical(f + "(x)"), "t0=" + f + "(x0);t0");
  }
  for (const std::string f : {"pow", "atan2", "min", "max"}) {
    EXPECT_EQ(canonical(f + "(x,y)"), "t0=" + f + "(x0,x1);t0");
  }
}

TEST(formula_cuda, is_straight_line_code_with_nothing_computed_twice) {
  EXPECT_EQ(
      of_xyz("exp(z^2)*(1+1); z*z").cuda_source(),
      R"(__device__ __forceinline__ double formula_multiply(double a, double b) { return a * b; }
__device__ __forceinline__ double formula_exp(double a) { return tally::math::exp(a); }
__device__ __forceinline__ void formula(const double* x, double* out) {
  const double t0 = x[2];
  const double t1 = __longlong_as_double(static_cast<long long>(0x4000000000000000ULL));
  const double t2 = formula_multiply(t0, t0);
  const double t3 = formula_exp(t2);
  const double t4 = formula_multiply(t3, t1);
  out[0] = t4;
  out[1] = t2;
}
)");
}

TEST(formula_cuda, holds_none_of_the_users_text) {
  const std::string code =
      cli::formula("asm*1.2345", cli::parse_limits({"asm=0..1"})).cuda_source();
  EXPECT_THAT(code, Not(HasSubstr("asm")));
  EXPECT_THAT(code, Not(HasSubstr("1.2345")));
}

}  // namespace
}  // namespace tally::test
