// Writes a formula as CUDA C++.
#include <fmt/core.h>

#include <bit>
#include <cstdint>
#include <set>

#include "formula/tree.hpp"

namespace tally::cli {
namespace {

std::string define(operation op) {
  constexpr std::string_view parameters[] = {"", "double a", "double a, double b",
                                             "double a, double b, double c"};
  const auto& [name, operands, rule] = traits(op);
  return fmt::format("__device__ __forceinline__ double formula_{}({}) {{ return {}; }}\n", name,
                     parameters[operands], rule);
}

std::string expression(const node& n) {
  // Infinity and NaN have no literal.
  if (n.is_constant()) {
    return fmt::format("__longlong_as_double(static_cast<long long>({:#018x}ULL))",
                       std::bit_cast<std::uint64_t>(n.value));
  }
  if (n.is_leaf()) return fmt::format("x[{}]", n.dimension);
  std::string arguments;
  for (const node_id id : n.operands()) {
    arguments += fmt::format("{}t{}", arguments.empty() ? "" : ", ", id);
  }
  return fmt::format("formula_{}({})", traits(n.op).name, arguments);
}

}  // namespace

std::string write_cuda(const tree& simplified) {
  std::set<operation> defined;
  std::string rules;
  std::string body;
  for (node_id id = 0; id < simplified.nodes.size(); ++id) {
    const node& n = simplified.nodes[id];
    if (!n.is_leaf() && defined.insert(n.op).second) rules += define(n.op);
    body += fmt::format("  const double t{} = {};\n", id, expression(n));
  }
  for (std::size_t v = 0; v < simplified.results.size(); ++v) {
    body += fmt::format("  out[{}] = t{};\n", v, simplified.results[v]);
  }
  return fmt::format(
      "{}__device__ __forceinline__ void formula(const double* x, double* out) {{\n{}}}\n", rules,
      body);
}

}  // namespace tally::cli
