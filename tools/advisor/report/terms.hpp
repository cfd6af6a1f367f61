// What the reports call verdicts, patterns and obstacles, and how they explain them.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "model/advice.hpp"

namespace tally::advisor {

struct verdict_terms {
  std::string_view key;
  std::string_view claim;  // follows "this loop"
};

constexpr verdict_terms terms_of(verdict parallel) {
  if (parallel == verdict::yes) return {"yes", "can run in parallel"};
  if (parallel == verdict::no) return {"no", "cannot run in parallel as it is"};
  return {"unknown", "is not proven safe to run in parallel"};
}

struct pattern_terms {
  pattern use;
  std::string_view key;
  std::string_view title;
  std::string_view explanation;
  std::string_view example;  // a loop's body, over i, in which `x` has the pattern
};

// In the order that reports show them.
inline constexpr std::array<pattern_terms, 6> patterns{{
    {pattern::forall, "forall", "Forall",
     "Each iteration writes elements that no other iteration touches. Threads can split the "
     "iterations among them, with nothing to protect.",
     "x[i] = 2 * a[i];"},
    {pattern::scalar_reduction, "scalar_reduction", "Scalar reduction",
     "The iterations fold their values into one result, such as a sum or a maximum. Each thread "
     "can keep a partial result, and these are combined at the end.",
     "x += a[i];"},
    {pattern::sparse_reduction, "sparse_reduction", "Sparse reduction",
     "The iterations fold their values into an array, and two of them may pick the same element. "
     "Threads need atomic updates, or a copy of the array each.",
     "x[bin[i]] += a[i];"},
    {pattern::recurrence, "recurrence", "Recurrence",
     "One iteration writes what another reads or writes, so their order matters. The loop must be "
     "rewritten before threads can share it.",
     "x[i] = x[i - 1] + a[i];"},
    {pattern::private_copy, "private", "Private",
     "Scratch space, which each iteration sets before it reads it. Each thread needs its own copy.",
     "x = a[i] + 1;\nb[i] = x * x;"},
    {pattern::read_only, "read_only", "Read-only",
     "The loop reads it and never changes it. All threads can share it.", "b[i] = x * a[i];"},
}};

constexpr const pattern_terms& terms_of(pattern use) {
  return *std::ranges::find(patterns, use, &pattern_terms::use);
}

struct obstacle_terms {
  obstacle kind;
  std::string_view key;
  std::string_view explanation;
  std::string_view remedy;
};

inline constexpr std::array<obstacle_terms, 6> obstacles{{
    {obstacle::dependence, "dependence", "One iteration writes what another reads or writes.",
     "Write the results to a second array, or run another loop of the nest in parallel."},
    {obstacle::possible_dependence, "possible_dependence",
     "One iteration may write what another reads or writes.",
     "Check whether the two accesses can ever meet. If they cannot, they are no obstacle."},
    {obstacle::hidden_state, "hidden_state",
     "A call changes state that all iterations share, such as a generator's or a stream's.",
     "Move the call out of the loop, or give each iteration a state of its own."},
    {obstacle::early_exit, "early_exit", "An iteration can end the loop before its last one.",
     "Let every iteration run, and record the outcome in a reduction."},
    {obstacle::unknown_count, "unknown_count",
     "The number of iterations is not known when the loop starts.",
     "Count the iterations first, or run a loop inside this one in parallel."},
    {obstacle::unknown_code, "unknown_code", "The loop runs code that the advisor cannot follow.",
     "Give the advisor the files that define the functions and use the templates, and avoid goto."},
}};

constexpr const obstacle_terms& terms_of(obstacle kind) {
  return *std::ranges::find(obstacles, kind, &obstacle_terms::kind);
}

inline std::string count_text(const advice& found) {
  if (found.loops.empty()) return "No loops found.";
  const auto count = [&](verdict parallel) {
    return std::ranges::count(found.loops, parallel, &loop_advice::parallel);
  };
  return fmt::format("{} loop{}: {} parallel, {} not parallel, {} unknown.", found.loops.size(),
                     found.loops.size() == 1 ? "" : "s", count(verdict::yes), count(verdict::no),
                     count(verdict::unknown));
}

inline std::string profile_text(const profile_summary& profile) {
  return fmt::format(
      "Time is a share of {:.2f} s of CPU time ({} samples by {}), calls included. "
      "Gain is the whole run's speedup if the loop took no time.",
      profile.seconds, profile.samples, profile.tool);
}

}  // namespace tally::advisor
