// A formula, parsed.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "formula/operations.hpp"

namespace tally::cli {

using node_id = std::size_t;

struct node {
  operation op = operation::constant;
  std::array<node_id, 3> slots{};  // its operands, then zeros
  double value = 0;                // of a constant
  std::size_t dimension = 0;       // of a variable

  [[nodiscard]] std::span<const node_id> operands() const {
    return std::span(slots).first(traits(op).operands);
  }
  [[nodiscard]] bool is_constant() const { return op == operation::constant; }
  [[nodiscard]] bool is_leaf() const { return operands().empty(); }
};

// A node comes after its operands, which it may share with others. So every pass is a plain loop,
// and a sum of thousands of terms takes no stack.
struct tree {
  std::vector<node> nodes;
  std::vector<node_id> results;

  node_id add(const node& n) {
    nodes.push_back(n);
    return nodes.size() - 1;
  }
};

// The same values from rules and leaves alone, with constants folded, small powers multiplied out,
// and nothing computed twice or in vain.
tree simplify(const tree& parsed);

// See formula::canonical and formula::cuda_source.
std::string write_canonical(const tree& parsed);
std::string write_cuda(const tree& simplified);

}  // namespace tally::cli
