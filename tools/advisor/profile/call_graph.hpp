// Tells which loops a function runs under, where no call stack does.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "model/source.hpp"

namespace tally::advisor {

class call_graph {
 public:
  // Any number that tells functions apart.
  using function = std::uint64_t;
  // For each loop, the fraction of a function's calls that are made while it runs.
  using fractions = std::map<id, double>;

  // `loops` lie around the call. All calls must be added before the first question.
  void add_calls(function caller, function callee, double count, std::vector<id> loops);

  // Functions that call each other count as one. A call of theirs runs under a loop if its chain of
  // callers meets that loop before it leaves them, and each link is taken to be as likely as its
  // count.
  const fractions& loops_over(function callee);

 private:
  struct node;
  struct calls {
    node* caller;
    double count;
    std::vector<id> loops;
  };
  struct node {
    std::vector<calls> incoming;
    std::size_t depth = 0;  // in unsolved_, from 1
    bool is_solved = false;
    fractions loops;
  };

  std::size_t visit(node& callee);
  static fractions solve(const std::vector<node*>& cycle);

  std::map<function, node> nodes_;
  std::vector<node*> unsolved_;
};

}  // namespace tally::advisor
