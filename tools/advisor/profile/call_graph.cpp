#include "profile/call_graph.hpp"

#include <algorithm>

namespace tally::advisor {

void call_graph::add_calls(function caller, function callee, double count, std::vector<id> loops) {
  nodes_[callee].incoming.push_back({&nodes_[caller], count, std::move(loops)});
}

const call_graph::fractions& call_graph::loops_over(function callee) {
  node& asked = nodes_[callee];
  if (!asked.is_solved) visit(asked);
  return asked.loops;
}

// Tarjan's search for cycles, towards the callers. Returns the least depth that it reaches.
std::size_t call_graph::visit(node& callee) {
  unsolved_.push_back(&callee);
  std::size_t least = callee.depth = unsolved_.size();
  for (const calls& each : callee.incoming) {
    node& caller = *each.caller;
    if (!caller.is_solved) least = std::min(least, caller.depth > 0 ? caller.depth : visit(caller));
  }
  if (least < callee.depth) return least;

  const std::vector cycle(unsolved_.begin() + std::ptrdiff_t(callee.depth) - 1, unsolved_.end());
  unsolved_.resize(callee.depth - 1);
  const fractions loops = solve(cycle);
  for (node* member : cycle) {
    member->loops = loops;
    member->is_solved = true;
  }
  return least;
}

// The callers outside the cycle are solved, and those inside it are not.
call_graph::fractions call_graph::solve(const std::vector<node*>& cycle) {
  double entries = 0;
  std::map<id, double> recursions_under;
  fractions under;
  for (const node* member : cycle) {
    for (const calls& each : member->incoming) {
      for (const id loop : each.loops) under[loop] += each.count;
      if (!each.caller->is_solved) {
        for (const id loop : each.loops) recursions_under[loop] += each.count;
        continue;
      }
      entries += each.count;
      for (const auto& [loop, fraction] : each.caller->loops) {
        if (std::ranges::count(each.loops, loop) == 0) under[loop] += each.count * fraction;
      }
    }
  }
  for (auto& [loop, count] : under) count /= entries + recursions_under[loop];
  return under;
}

}  // namespace tally::advisor
