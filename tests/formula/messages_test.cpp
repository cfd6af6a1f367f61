// What a mistake in a formula is told.
#include "formula/support.hpp"

namespace tally::test {
namespace {

using testing::EndsWith;
using testing::StartsWith;

std::string refusal_of(const std::string& text) {
  return refusal([&] { of_xyz(text); });
}

void expect_refused(const std::vector<mistake>& mistakes) {
  for (const mistake& m : mistakes) EXPECT_EQ(refusal_of(m.text), m.report("formula"));
}

TEST(formula_messages, point_at_a_syntax_error) {
  expect_refused(
      {{"", 0, "there is nothing here: write a formula, such as '4/(1+x^2)'"},
       {"x+", 2, "a value is missing after '+': add a number, a name or '('"},
       {"x+*y", 2, "a value is missing before '*': add a number, a name or '('"},
       {"x;;y", 2, "a value is missing before ';': add a number, a name or '('"},
       {"π×√(x−)", 6, "a value is missing before ')': add a number, a name or '('"},
       {"2*(x+(y)", 2, "this '(' is never closed: add ')'"},
       {"sin(x", 3, "this '(' is never closed: add ')'"},
       {"x)", 1, "')' has no '(': remove it, or add the '('"},
       {"max(x;y)", 5, "';' is inside parentheses: add ')', or put ',' between arguments"},
       {"x, y", 1, "',' only separates a function's arguments: put ';' between several values"},
       {"2*not x", 2, "'not' needs parentheses here: write (not ...)"},
       {"x²^3", 2, "two exponents in a row: add parentheses, as in (x^2)^3"},
       {"x² ³", 3, "two exponents in a row: add parentheses, as in (x^2)^3"},
       {"x⁻", 1, "'⁻' needs digits after it: write x⁻¹ or x^-1"}});
  for (const char* text : {"0<x>1", "x==y==z", "x<y!=z"}) {
    EXPECT_THAT(refusal_of(text),
                StartsWith("formula: a chain of comparisons must run one way, as 0<x<=1 does: join "
                           "these with 'and', or add parentheses\n"));
  }
}

TEST(formula_messages, show_how_to_multiply) {
  expect_refused(
      {{"2x", 1, "an operator is missing: to multiply, write 2*x"},
       {"2π", 1, "an operator is missing: to multiply, write 2*π"},
       {"2exp(x)", 1, "an operator is missing: to multiply, write 2*exp"},
       {"sin(x y)", 6, "an operator is missing: to multiply, write x*y"},
       {"x(1-x)", 1, "an operator is missing: to multiply, write x*(..."},
       {"(x)(y)", 3, "an operator is missing: to multiply, write ...)*(..."},
       {"t(1-x)", 0,
        "'t' is not a function: to multiply, write t*(...), and add limits, as in t=0..1"},
       {"1 000", 2, "an operator is missing between '1' and '000': add one"}});
}

TEST(formula_messages, explain_numbers) {
  expect_refused(
      {{"0,5*x", 1, "decimals take a point, not a comma: write 0.5"},
       {"(x-0,25)^2", 4, "decimals take a point, not a comma: write 0.25"},
       {"exp(-1,5e3*x)", 6, "decimals take a point, not a comma: write 1.5e3"},
       {"if(x<0,5,1,0)", 6, "decimals take a point, not a comma: write 0.5"},
       {"1,000*x", 1,
        "decimals take a point, not a comma: write 1.000, or 1000 if it marks thousands"},
       {"max(x,0,5)", 7,
        "'0,5' could be one number or two: write 0.5, or put a space after the comma"},
       {"1.2.3", 3, "a number cannot have '.' here: write it like 1500, 1.5 or 1.5e-3"},
       {"1_000", 1, "a number cannot have '_' here: write it like 1500, 1.5 or 1.5e-3"},
       {"x*1e999", 2, "'1e999' is out of range: write 0, inf, or a number from 5e-324 to 1.7e308"},
       {"1e-999", 0,
        "'1e-999' is out of range: write 0, inf, or a number from 5e-324 to 1.7e308"}});
}

TEST(formula_messages, suggest_the_nearest_name) {
  expect_refused(
      {{"x*t", 2, "'t' has no limits: add them after the formula, as in t=0..1"},
       {"tau", 0, "'tau' has no limits: add them after the formula, as in tau=0..1"},
       {"θ", 0, "'θ' has no limits: add them after the formula, as in θ=0..1"},
       {"X", 0, "unknown name 'X': did you mean x? If it is a variable, add limits, as in X=0..1"},
       {"pie", 0,
        "unknown name 'pie': did you mean pi? If it is a variable, add limits, as in pie=0..1"},
       {"inff", 0,
        "unknown name 'inff': did you mean inf? If it is a variable, add limits, as in inff=0..1"},
       {"xy", 0,
        "unknown name 'xy': did you mean x*y? If it is a variable, add limits, as in xy=0..1"},
       {"sinx", 0,
        "unknown name 'sinx': did you mean sin(x)? If it is a variable, add limits, as in "
        "sinx=0..1"},
       {"1+sqtr(x)", 2, "unknown function 'sqtr': did you mean sqrt?"},
       {"EXP(x)", 0, "unknown function 'EXP': did you mean exp?"},
       {"fabs(x)", 0, "unknown function 'fabs': did you mean abs?"},
       {"xsin(x)", 0, "unknown function 'xsin': did you mean x*sin?"},
       {"cot(x)", 0, "unknown function 'cot': did you mean 1/tan(x)?"},
       {"np.exp(x)", 0, "names have no prefix: write exp without 'np.'"}});
  EXPECT_THAT(refusal_of("gamma(x)"),
              StartsWith("formula: unknown function 'gamma': choose from if abs sqrt exp "));
}

TEST(formula_messages, show_how_to_call_a_function) {
  expect_refused({{"sin x", 0, "'sin' is a function, and needs parentheses: write sin(x)"},
                  {"sin^2(x)", 3, "a power goes after the argument: write sin(x)^2"},
                  {"cos²(x)", 3, "a power goes after the argument: write cos(x)^2"},
                  {"exp()", 0, "'exp' takes 1 argument, not 0: write exp(x)"},
                  {"min(x)", 0, "'min' takes 2 arguments, not 1: write min(x, y)"},
                  {"if(x<1, 2)", 0, "'if' takes 3 arguments, not 2: write if(x<1, a, b)"},
                  {"log(x, 2)", 0,
                   "'log' takes 1 argument, not 2: write log(x), or log(x)/log(b) for base b"}});
}

TEST(formula_messages, translate_other_notations) {
  expect_refused(
      {{"f(x)=x", 4, "unexpected '=': compare with ==, <= or >=, and leave out any 'f(x)='"},
       {"Sin[x]", 3, "unexpected '[': group with ( and )"},
       {"|x|", 0, "unexpected '|': write abs(x) for |x|, and 'or' between conditions"},
       {"x & y", 2, "unexpected '&': write 'and' between conditions"},
       {"x<1?2:3", 3, "unexpected '?': write if(condition, a, b)"},
       {"x%2", 1, "unexpected '%': write a-b*floor(a/b) for a remainder"},
       {"\\pi", 0, "unexpected '\\': write plain text, such as sqrt(x)/2, and not LaTeX"},
       {"“x”", 0, "unexpected '“': remove the quotation mark"},
       {"x.*y", 1, "unexpected '.': a decimal point needs a digit beside it, as in 0.5"},
       {"x^2 dx", 4, "the limits say what to integrate over: leave out 'dx'"},
       {"x<1 AND y<1", 4, "'AND' is in capitals: write 'and' or 'or'"},
       {"x<>y", 1, "'<>' is not an operator: write !="},
       {"x!", 1, "there is no factorial: write the product, or != for 'not equal'"},
       {"x@y", 1, "unexpected '@': remove it, or use one of + - * / ^ ( ) < >"},
       {"∫x", 0, "unexpected character U+222B: remove it, or use one of + - * / ^ ( ) < >"}});
}

TEST(formula_messages, never_send_control_characters_to_the_terminal) {
  const std::string remedy = ": remove it, or use one of + - * / ^ ( ) < >\n";
  EXPECT_EQ(refusal_of("x\t+\n\x1b[2J\u009B"),
            "formula: unexpected character U+001B" + remedy + "x + ?[2J?\n    ^");
  EXPECT_EQ(refusal_of(std::string("x\0y", 3)),
            "formula: unexpected character U+0000" + remedy + "x?y\n ^");
  // A stray byte, and sequences that are cut short, too long, or half of a UTF-16 pair.
  for (const std::string bytes : {"\xff", "\xe2\x88", "\xc0\xaf", "\xed\xa0\x80"}) {
    EXPECT_EQ(refusal_of("x+" + bytes),
              "formula: the text is not UTF-8: retype this character\nx+" +
                  std::string(bytes.size(), '?') + "\n  ^");
  }
}

TEST(formula_messages, show_a_window_of_a_long_formula) {
  const std::string terms = repeated("π+", 100);
  EXPECT_THAT(refusal_of("@" + terms), EndsWith("\n@" + repeated("π+", 34) + "π...\n^"));
  EXPECT_THAT(refusal_of(terms + "@" + terms),
              EndsWith("\n...+" + repeated("π+", 17) + "@" + repeated("π+", 17) + "...\n" +
                       std::string(38, ' ') + "^"));
  EXPECT_THAT(refusal_of(terms),
              EndsWith("\n..." + repeated("π+", 35) + "\n" + std::string(73, ' ') + "^"));
  EXPECT_THAT(refusal_of(repeated("w", 5000)),
              StartsWith("formula: '" + repeated("w", 40) + "...' has no limits"));
}

TEST(formula_messages, state_the_sizes) {
  EXPECT_THAT(refusal_of(repeated("x+", 8192) + "1"),
              StartsWith("formula: longer than 16384 bytes: shorten it, or call tally::integrate"));
  EXPECT_THAT(refusal_of(repeated("x;", 17)),
              StartsWith("formula: more than 16 values: integrate the rest in another run\n"));
  for (const char* layer : {"(", "-", "x^", "sin(", "not ", "√", "max(x,"}) {
    EXPECT_THAT(refusal_of(repeated(layer, 65) + "x"),
                StartsWith("formula: nested more than 64 deep: flatten it, or call"))
        << layer;
  }
  std::string terms = "x";
  for (int k = 1; k <= 1100; ++k) terms += "+x/" + std::to_string(k);
  EXPECT_THAT(refusal_of(terms + ";y+" + terms),
              StartsWith("formula: it keeps more than 1024 values at once: shorten it"));
}

TEST(formula_messages, name_the_option_of_a_constant) {
  const std::vector<mistake> mistakes = {
      {"", 0, "there is nothing here: write a number, such as 0.5 or pi/2"},
      {"0,001", 1, "decimals take a point, not a comma: write 0.001"},
      {"1, 2", 1, "',' only separates a function's arguments: remove it"},
      {"1;2", 1, "only one value fits here: remove ';'"},
      {"tight", 0, "unknown name 'tight': write a number, or a constant such as pi or inf"},
      {"pii", 0, "unknown name 'pii': did you mean pi?"},
      {"0/0", 0, "this is not a number (NaN): avoid 0/0, inf-inf, and roots or logs below 0"}};
  for (const mistake& m : mistakes) {
    EXPECT_EQ(refusal([&] { cli::parse_constant("--rtol", m.text); }), m.report("--rtol"));
  }
}

}  // namespace
}  // namespace tally::test
