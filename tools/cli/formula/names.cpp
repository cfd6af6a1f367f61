#include "formula/names.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>
#include <vector>

#include "formula/utf8.hpp"

namespace tally::cli {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr std::pair<std::string_view, double> constants[] = {
    {"pi", std::numbers::pi}, {"PI", std::numbers::pi}, {"Pi", std::numbers::pi},
    {"π", std::numbers::pi},  {"e", std::numbers::e},   {"inf", infinity},
    {"Inf", infinity},        {"INF", infinity},        {"infinity", infinity},
    {"Infinity", infinity},   {"∞", infinity}};

// These go by the names of their operations.
constexpr operation functions[] = {
    operation::abs,   operation::sqrt,  operation::exp,   operation::expm1, operation::log,
    operation::log1p, operation::log2,  operation::log10, operation::pow,   operation::sin,
    operation::cos,   operation::tan,   operation::asin,  operation::acos,  operation::atan,
    operation::atan2, operation::sinh,  operation::cosh,  operation::tanh,  operation::erf,
    operation::erfc,  operation::floor, operation::ceil,  operation::min,   operation::max};

constexpr std::pair<std::string_view, operation> other_names[] = {{"if", operation::select},
                                                                  {"ln", operation::log},
                                                                  {"arcsin", operation::asin},
                                                                  {"arccos", operation::acos},
                                                                  {"arctan", operation::atan}};

// Functions that people know, and for which the nearest name would be the wrong function.
constexpr std::pair<std::string_view, std::string_view> rewrites[] = {
    {"sec", "1/cos(x)"},
    {"csc", "1/sin(x)"},
    {"cot", "1/tan(x)"},
    {"sech", "1/cosh(x)"},
    {"csch", "1/sinh(x)"},
    {"coth", "1/tanh(x)"},
    {"sinc", "if(x==0, 1, sin(x)/x)"},
    {"asinh", "log(x+sqrt(x^2+1))"},
    {"acosh", "log(x+sqrt(x^2-1))"},
    {"atanh", "log((1+x)/(1-x))/2"},
    {"exp2", "2^x"},
    {"cbrt", "x^(1/3)"},
    {"hypot", "sqrt(x^2+y^2)"},
    {"sign", "(x>0)-(x<0)"},
    {"sgn", "(x>0)-(x<0)"},
    {"round", "floor(x+0.5)"},
    {"mod", "a-b*floor(a/b)"},
    {"where", "if(c, a, b)"}};

template <class T, std::size_t N>
std::optional<T> look_up(const std::pair<std::string_view, T> (&table)[N], std::string_view name) {
  for (const auto& [key, value] : table) {
    if (key == name) return value;
  }
  return std::nullopt;
}

std::vector<std::string_view> function_names() {
  std::vector<std::string_view> names;
  for (const operation op : functions) names.push_back(traits(op).name);
  for (const auto& other : other_names) names.push_back(other.first);
  return names;
}

std::vector<std::string_view> value_names(std::span<const variable> variables) {
  std::vector<std::string_view> names;
  for (const variable& v : variables) names.emplace_back(v.name);
  for (const auto& constant : constants) names.push_back(constant.first);
  return names;
}

std::u32string lower_case(std::string_view name) {
  std::u32string codes;
  for (std::size_t at = 0; at < name.size();) {
    const auto [code, bytes] = character_at(name, at);
    codes += code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code;
    at += bytes;
  }
  return codes;
}

// The fewest insertions, deletions, replacements and swaps of neighbours that turn a into b.
std::size_t edits(const std::u32string& a, const std::u32string& b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

std::string nearest(std::string_view name, const std::vector<std::string_view>& known) {
  const std::u32string typed = lower_case(name);
  // Any letter is one edit from any other, so a name of one letter may differ only in case.
  std::size_t too_far = std::min<std::size_t>(typed.size(), typed.size() < 5 ? 2 : 3);
  std::string best;
  for (const std::string_view candidate : known) {
    const std::size_t distance = edits(typed, lower_case(candidate));
    if (distance >= too_far) continue;
    too_far = distance;
    best = candidate;
  }
  return best;
}

// Reads the name as two that lack something between them.
std::string split(std::string_view name, bool called, const std::vector<std::string_view>& values) {
  const auto is_value = [&](std::string_view part) { return std::ranges::count(values, part) > 0; };
  for (std::size_t cut = 1; cut < name.size(); ++cut) {
    std::string left(name.substr(0, cut));
    const std::string_view right = name.substr(cut);
    if (right == "e") break;  // far likelier a slip, as in "pie", than a factor
    if (is_value(left) && (called ? find_function(right).has_value() : is_value(right))) {
      return left.append("*").append(right);
    }
    if (!called && find_function(left) && is_value(right)) {
      return left.append("(").append(right).append(")");
    }
  }
  return "";
}

}  // namespace

std::optional<double> find_constant(std::string_view name) { return look_up(constants, name); }

std::optional<operation> find_function(std::string_view name) {
  for (const operation op : functions) {
    if (traits(op).name == name) return op;
  }
  return look_up(other_names, name);
}

bool is_reserved(std::string_view name) {
  return find_constant(name) || find_function(name) || name == "and" || name == "or" ||
         name == "not";
}

std::string list_functions() {
  std::string list = "if";
  for (const operation op : functions) list.append(" ").append(traits(op).name);
  return list;
}

std::string suggest(std::string_view name, bool called, std::span<const variable> variables) {
  if (name.size() > max_name_bytes) return "";
  if (const auto rewrite = look_up(rewrites, name); rewrite && called) return std::string(*rewrite);
  const std::vector<std::string_view> values = value_names(variables);
  if (std::string parts = split(name, called, values); !parts.empty()) return parts;
  return nearest(name, called ? function_names() : values);
}

}  // namespace tally::cli
