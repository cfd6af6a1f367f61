// Rewrites a parsed tree for the interpreter and the GPU alike. It never reassociates.
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <numbers>
#include <tuple>

#include "formula/kernels.hpp"
#include "formula/tree.hpp"

namespace tally::cli {
namespace {

// Multiplying out x^n errs by up to n/2 ulp, where pow errs by 1.
constexpr double largest_small_power = 16;

double fold(operation op, const std::array<double, 3>& operands) {
  std::array<std::array<double, kernel_lanes>, 4> rows{};
  for (std::size_t i = 0; i < operands.size(); ++i) rows[i].fill(operands[i]);
  plain_kernels(op).front()(rows[0].data(), rows[1].data(), rows[2].data(), nullptr, rows[3].data(),
                            kernel_lanes);
  return rows[3][0];
}

class builder {
 public:
  // The node's operands are already in this tree.
  node_id rewrite(const node& n) {
    const auto [a, b, c] = n.slots;
    switch (n.op) {
      case operation::constant:
      case operation::variable:
        return intern(n);
      case operation::power:
        return raise(a, b);
      // As in C, the right side counts only where the left does not decide.
      case operation::logical_and:
        return apply(operation::select, a, truth(b), constant(0));
      case operation::logical_or:
        return apply(operation::select, a, constant(1), truth(b));
      case operation::log2:
        return apply(operation::divide, apply(operation::log, a), constant(std::numbers::ln2));
      case operation::log10:
        return apply(operation::divide, apply(operation::log, a), constant(std::numbers::ln10));
      default:
        return apply(n.op, a, b, c);
    }
  }

  [[nodiscard]] const std::vector<node>& nodes() const { return tree_.nodes; }

 private:
  node_id intern(const node& n) {
    const auto [entry, is_new] = known_.try_emplace(
        {n.op, n.slots, std::bit_cast<std::uint64_t>(n.value), n.dimension}, tree_.nodes.size());
    if (is_new) tree_.add(n);
    return entry->second;
  }

  node_id constant(double value) { return intern({.value = value}); }

  node_id apply(operation op, node_id a, node_id b = 0, node_id c = 0) {
    const node n{.op = op, .slots = {a, b, c}};
    std::array<double, 3> values{};
    for (std::size_t i = 0; i < n.operands().size(); ++i) {
      const node& operand = tree_.nodes[n.slots[i]];
      if (!operand.is_constant()) return intern(n);
      values[i] = operand.value;
    }
    return constant(fold(op, values));
  }

  node_id truth(node_id id) { return apply(operation::not_equal, id, constant(0)); }

  node_id raise(node_id base, node_id exponent) {
    if (tree_.nodes[base].is_constant() && tree_.nodes[base].value == std::numbers::e) {
      return apply(operation::exp, exponent);
    }
    const double n = tree_.nodes[exponent].value;
    const double size = std::abs(n);
    const bool small = size >= 1 && size <= largest_small_power && size == std::floor(size);
    if (!tree_.nodes[exponent].is_constant() || !small)
      return apply(operation::pow, base, exponent);

    const auto bits = static_cast<unsigned>(size);
    node_id result = base;
    for (unsigned bit = std::bit_floor(bits) / 2; bit > 0; bit /= 2) {
      result = apply(operation::multiply, result, result);
      if ((bits & bit) != 0) result = apply(operation::multiply, result, base);
    }
    return n > 0 ? result : apply(operation::divide, constant(1), result);
  }

  tree tree_;
  std::map<std::tuple<operation, std::array<node_id, 3>, std::uint64_t, std::size_t>, node_id>
      known_;
};

node renumbered(node n, const std::vector<node_id>& new_ids) {
  for (std::size_t i = 0; i < n.operands().size(); ++i) n.slots[i] = new_ids[n.slots[i]];
  return n;
}

tree without_unused(const std::vector<node>& nodes, const std::vector<node_id>& results) {
  std::vector<bool> used(nodes.size());
  for (const node_id id : results) used[id] = true;
  for (node_id id = nodes.size(); id-- > 0;) {
    if (!used[id]) continue;
    for (const node_id operand : nodes[id].operands()) used[operand] = true;
  }
  tree kept;
  std::vector<node_id> new_ids(nodes.size());
  for (node_id id = 0; id < nodes.size(); ++id) {
    if (used[id]) new_ids[id] = kept.add(renumbered(nodes[id], new_ids));
  }
  for (const node_id id : results) kept.results.push_back(new_ids[id]);
  return kept;
}

}  // namespace

tree simplify(const tree& parsed) {
  builder built;
  std::vector<node_id> new_ids;
  new_ids.reserve(parsed.nodes.size());
  for (const node& n : parsed.nodes) new_ids.push_back(built.rewrite(renumbered(n, new_ids)));
  std::vector<node_id> results = parsed.results;
  for (node_id& id : results) id = new_ids[id];
  return without_unused(built.nodes(), results);
}

}  // namespace tally::cli
