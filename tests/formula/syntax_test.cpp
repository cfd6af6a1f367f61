// What each way of writing a formula means.
#include <cmath>
#include <numbers>

#include "formula/support.hpp"

namespace tally::test {
namespace {

using std::numbers::pi;

// At x = 2, y = 3 and z = 5.
void expect_values(const std::vector<std::pair<std::string, double>>& cases) {
  for (const auto& [text, expected] : cases) EXPECT_EQ(value(text, 2, 3, 5), expected) << text;
}

TEST(formula_syntax, reads_numbers) {
  expect_values({{"12", 12},
                 {"0.1", 0.1},
                 {".5", 0.5},
                 {"5.", 5},
                 {"007", 7},
                 {"1e3", 1e3},
                 {"1.5E+3", 1500},
                 {"2.e-3", 2e-3},
                 {"1e−5", 1e-5},
                 {"5e-324", 5e-324},
                 {"1.7976931348623157e308", 1.7976931348623157e308},
                 {"0e999", 0}});
}

TEST(formula_syntax, knows_constants) {
  expect_values({{"pi", pi},
                 {"PI", pi},
                 {"Pi", pi},
                 {"π", pi},
                 {"e", std::numbers::e},
                 {"inf", inf},
                 {"Inf", inf},
                 {"Infinity", inf},
                 {"∞", inf},
                 {"−∞", -inf}});
}

TEST(formula_syntax, has_the_usual_precedence) {
  expect_values({{"x+y*z", 17},
                 {"(x+y)*z", 25},
                 {"x-y-z", -6},
                 {"30/x/y", 5},
                 {"30/x*y", 45},
                 {"x*y^2", 18},
                 {"-x^2", -4},
                 {"(-x)^2", 4},
                 {"2^-x", 0.25},
                 {"2^-x*y", 0.75},
                 {"x^y^2", 512},
                 {"x**y**2", 512},
                 {"2^-x^2", 0.0625},
                 {"x*-y", -6},
                 {"x--y", 5},
                 {"+x", 2},
                 {"-+-x", 2},
                 {"x+1<y+1", 1},
                 {"-x<0", 1}});
}

TEST(formula_syntax, takes_pasted_symbols) {
  expect_values({{"−x", -2},
                 {"y–x", 1},
                 {"x×y·z", 30},
                 {"x⋅y", 6},
                 {"y÷x", 1.5},
                 {"x²+y³", 31},
                 {"-x²", -4},
                 {"x⁻¹", 0.5},
                 {"x¹⁰", 1024},
                 {"(x+y)²", 25},
                 {"√(x+2)", 2},
                 {"√4*x", 4},
                 {"√x^4", 4},
                 {"x≤2", 1},
                 {"x≥3", 0},
                 {"x≠y", 1},
                 {"\uFEFF x\u00A0+\u2009y\t\r\n", 5}});
}

TEST(formula_syntax, compares) {
  expect_values({{"x<2", 0},
                 {"x<=2", 1},
                 {"x>2", 0},
                 {"x>=2", 1},
                 {"x==2", 1},
                 {"x!=2", 0},
                 {"x<y", 1},
                 {"x>y", 0},
                 {"x==y", 0},
                 {"x!=y", 1},
                 {"inf==inf", 1},
                 {"-inf<inf", 1}});
}

TEST(formula_syntax, chains_comparisons_as_in_mathematics) {
  expect_values(
      {{"0<x<1", 0}, {"1<x<3", 1}, {"3<x<4", 0}, {"z>y>x", 1}, {"2<=x<y<z<=5", 1}, {"(0<x)<2", 1}});
}

TEST(formula_syntax, joins_conditions) {
  expect_values({{"x<y and y<z", 1},
                 {"x<y && z<y", 0},
                 {"y<x or y<z", 1},
                 {"y<x || z<y", 0},
                 {"x and y", 1},
                 {"0 or z", 1},
                 {"1 or 0 and 0", 1},
                 {"not x<1", 1},
                 {"not x<1 and y<1", 0},
                 {"not not z", 1},
                 {"!(x<1)*y", 3},
                 {"!x", 0},
                 {"if(x<y, 7, 8)", 7},
                 {"if(x-2, 7, 8)", 8},
                 {"if(-x, y, z)", 3}});
}

TEST(formula_syntax, calls_functions) {
  expect_values({{"abs(x-z)", 3},
                 {"sqrt (8*x)", 4},
                 {"min(y,x)", 2},
                 {"max(x,z,y)", 5},
                 {"max(0,5)", 5},
                 {"min(4, 1, x)", 1},
                 {"floor(-y/x)", -2},
                 {"ceil(y/x)", 2},
                 {"ln(x-1)", 0},
                 {"arccos(x-1)", 0},
                 {"pow(x,y)", 8}});
  EXPECT_DOUBLE_EQ(value("log2(x)", 1024), 10);
  EXPECT_DOUBLE_EQ(value("log10(x)", 1e-7), -7);
  EXPECT_DOUBLE_EQ(value("arcsin(x)", 0.5), pi / 6);
  EXPECT_DOUBLE_EQ(value("arctan(x)", 1), pi / 4);
}

TEST(formula_syntax, keeps_a_nan_wherever_it_counts) {
  for (const char* text :
       {"min(x,1)",  "min(1,x)",    "max(x,1)",  "max(1,x)",  "x<1",    "1<x",
        "x<=y",      "x>y",         "x>=1",      "x==x",      "x!=1",   "1<0<x",
        "if(x,1,1)", "if(x<1,1,2)", "not x",     "x and 0",   "x or 1", "1 and x",
        "0 or x",    "0*x",         "if(1,x,0)", "min(1,0/0)"}) {
    EXPECT_TRUE(std::isnan(value(text, nan))) << text;
  }
}

TEST(formula_syntax, ignores_a_nan_in_a_branch_not_taken) {
  EXPECT_EQ(value("if(x>0, log(x), 7)", -1), 7);
  EXPECT_EQ(value("if(x==0, 1, sin(x)/x)", 0), 1);
  EXPECT_EQ(value("x>0 and log(x)>1", -1), 0);
  EXPECT_EQ(value("x<0 or sqrt(x)>1", -1), 1);
}

TEST(formula_syntax, counts_values) {
  EXPECT_EQ(of_xyz("x").values(), 1);
  EXPECT_EQ(of_xyz("x; y;").values(), 2);
  EXPECT_EQ(of_xyz(repeated("x;", 16)).values(), 16);
}

TEST(formula_syntax, accepts_the_largest_formulas) {
  EXPECT_EQ(value(repeated("x+", 8191) + "10", 1), 8201);
  EXPECT_EQ(value(repeated("(", 64) + "x" + repeated(")", 64), 3), 3);
  EXPECT_EQ(value(repeated("x*y+(", 64) + "z" + repeated(")", 64), 2, 3, 5), 389);
}

TEST(formula_syntax, evaluates_constants) {
  EXPECT_EQ(cli::parse_constant("--peak", "pi/4"), pi / 4);
  EXPECT_EQ(cli::parse_constant("--rtol", "2^-10"), 1.0 / 1024);
  EXPECT_EQ(cli::parse_constant("--rtol", " 1e−6 "), 1e-6);
  EXPECT_EQ(cli::parse_constant("--peak", "if(1<2 and 3, -inf, 0/0)"), -inf);
}

}  // namespace
}  // namespace tally::test
