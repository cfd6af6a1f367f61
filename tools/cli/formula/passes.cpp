#include "formula/passes.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

namespace tally::cli {
namespace {

struct step {
  stage kind;
  double constant = 0;
};

// Steps that lead from the value of `input` to that of another node.
struct run {
  node_id input;
  std::vector<step> steps;
};

// Multiplying by the reciprocal of such a number rounds as dividing by it does.
bool has_exact_reciprocal(double k) {
  int exponent = 0;
  return std::abs(std::frexp(k, &exponent)) == 0.5 && std::isfinite(1 / k);
}

// The steps of `v op k`, or of `k op v` if swapped. Empty if there are none with the same bits.
std::vector<step> steps_with_constant(operation op, double k, bool swapped) {
  switch (op) {
    case operation::add:
      return {{stage::shift, k}};
    case operation::multiply:
      return {{stage::scale, k}};
    case operation::subtract:
      if (swapped) return {{stage::scale, -1}, {stage::shift, k}};
      return {{stage::shift, -k}};
    case operation::divide:
      if (swapped) return {{stage::divide_into, k}};
      if (has_exact_reciprocal(k)) return {{stage::scale, 1 / k}};
      return {};
    case operation::less:
      return {{swapped ? stage::greater : stage::less, k}};
    case operation::less_equal:
      return {{swapped ? stage::greater_equal : stage::less_equal, k}};
    case operation::greater:
      return {{swapped ? stage::less : stage::greater, k}};
    case operation::greater_equal:
      return {{swapped ? stage::less_equal : stage::greater_equal, k}};
    default:
      return {};
  }
}

struct fit {
  std::size_t pattern_index;
  stage_constants constants;
};

std::optional<stage_constants> fit_to(const pattern& stages, const std::vector<step>& steps) {
  stage_constants constants{};
  auto next = steps.begin();
  for (std::size_t i = 0; i < max_stages && stages[i] != stage::none; ++i) {
    if (next != steps.end() && next->kind == stages[i]) {
      constants[i] = (next++)->constant;
    } else if (stages[i] == stage::scale || stages[i] == stage::shift) {
      constants[i] = stages[i] == stage::scale ? 1 : -0.0;
    } else {
      return std::nullopt;
    }
  }
  return next == steps.end() ? std::optional(constants) : std::nullopt;
}

std::optional<fit> cheapest_fit(const std::vector<step>& steps) {
  for (std::size_t index = 0; index < std::size(patterns); ++index) {
    if (const auto constants = fit_to(patterns[index], steps)) return fit{index, *constants};
  }
  return std::nullopt;
}

// A run that fits a pattern, and how many nodes it computes.
struct match {
  node_id input;
  fit fitted{};
  int nodes = 0;
};

class chooser {
 public:
  explicit chooser(const tree& simplified)
      : nodes_(simplified.nodes), readers_(simplified.nodes.size()) {
    for (const node_id id : simplified.results) ++readers_[id];
    for (const node& n : nodes_) {
      for (const node_id id : n.operands()) ++readers_[id];
      if (is_square(n)) --readers_[n.slots[0]];
    }
  }

  [[nodiscard]] pass choose(node_id id) const {
    if (const match alone = longest_match(id); alone.nodes > 0) {
      return fuse(alone, {}, {alone.input}, id);
    }
    const node& n = nodes_[id];
    if (std::ranges::count(joins, join{n.op}) > 0) {
      const node_id a = n.slots[0];
      const node_id b = n.slots[1];
      const match left = readers_[a] == 1 ? longest_match(a) : match{a};
      const match right = readers_[b] == 1 ? longest_match(b) : match{b};
      const bool commutes = n.op == operation::add || n.op == operation::multiply;
      if (left.nodes > right.nodes) return fuse(left, {n.op}, {left.input, b}, id);
      return fuse(right, {n.op, !commutes}, {right.input, a}, id);
    }
    return {plain_kernels(n.op), {n.operands().begin(), n.operands().end()}, {}, id};
  }

 private:
  static bool is_square(const node& n) {
    return n.op == operation::multiply && n.slots[0] == n.slots[1];
  }

  static pass fuse(const match& found, join last, std::vector<node_id> inputs, node_id result) {
    const auto join_index = static_cast<std::size_t>(std::ranges::find(joins, last) - joins);
    return {fused_kernels(found.fitted.pattern_index, join_index), std::move(inputs),
            found.fitted.constants, result};
  }

  // It has no steps unless the node is a cheap function of one other.
  [[nodiscard]] run as_run(const node& n) const {
    const node_id a = n.slots[0];
    const node_id b = n.slots[1];
    if (n.op == operation::negate) return {a, {{stage::scale, -1}}};
    if (n.op == operation::abs) return {a, {{stage::abs}}};
    if (is_square(n)) return {a, {{stage::square}}};
    if (n.operands().size() != 2) return {};
    if (nodes_[b].is_constant()) return {a, steps_with_constant(n.op, nodes_[b].value, false)};
    if (nodes_[a].is_constant()) return {b, steps_with_constant(n.op, nodes_[a].value, true)};
    return {};
  }

  // Grows a run back from the node, through values that nothing else reads.
  [[nodiscard]] match longest_match(node_id id) const {
    match best{id};
    std::vector<step> steps;
    while (best.nodes == 0 || readers_[best.input] == 1) {
      const run earlier = as_run(nodes_[best.input]);
      if (earlier.steps.empty()) break;
      steps.insert(steps.begin(), earlier.steps.begin(), earlier.steps.end());
      const std::optional<fit> fitted = cheapest_fit(steps);
      if (!fitted) break;
      best = {earlier.input, *fitted, best.nodes + 1};
    }
    return best;
  }

  std::span<const node> nodes_;
  std::vector<int> readers_;
};

}  // namespace

std::vector<pass> choose_passes(const tree& simplified) {
  const chooser choice(simplified);
  std::vector<bool> needed(simplified.nodes.size());
  for (const node_id id : simplified.results) needed[id] = true;
  std::vector<pass> passes;
  for (node_id id = simplified.nodes.size(); id-- > 0;) {
    if (!needed[id] || simplified.nodes[id].is_leaf()) continue;
    passes.push_back(choice.choose(id));
    for (const node_id input : passes.back().inputs) needed[input] = true;
  }
  std::ranges::reverse(passes);
  return passes;
}

}  // namespace tally::cli
