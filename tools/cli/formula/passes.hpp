// Covers a tree with as few loops as the patterns allow.
#pragma once

#include <vector>

#include "formula/kernels.hpp"
#include "formula/patterns.hpp"
#include "formula/tree.hpp"

namespace tally::cli {

struct pass {
  kernel_set kernels{};
  std::vector<node_id> inputs;  // each a leaf, or the result of an earlier pass
  stage_constants constants{};
  node_id result = 0;
};

std::vector<pass> choose_passes(const tree& simplified);

}  // namespace tally::cli
