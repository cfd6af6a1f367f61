// Writes the parallel version of a program's loops.
#pragma once

#include <array>
#include <memory>

#include "analysis/analyze.hpp"
#include "frontend/commands.hpp"

namespace tally::advisor {

enum class target : std::uint8_t { omp, omp_gpu, acc, tally };
enum class strategy : std::uint8_t { automatic, builtin, atomic, private_copies };

// As on the command line, in the order of their values.
inline constexpr std::array<std::string_view, 4> target_names{"omp", "omp-gpu", "acc", "tally"};
inline constexpr std::array<std::string_view, 4> strategy_names{"auto", "builtin", "atomic",
                                                                "private"};

constexpr std::string_view name_of(target to) { return target_names[std::size_t(to)]; }
constexpr std::string_view name_of(strategy by) { return strategy_names[std::size_t(by)]; }
constexpr bool is_gpu(target to) { return to == target::omp_gpu || to == target::acc; }

// A GPU has too many threads for a copy each, and tally's sums go only one way.
constexpr bool applies(strategy by, target to) {
  if (to == target::tally) return by == strategy::automatic;
  return !is_gpu(to) || by != strategy::private_copies;
}

// From --extent NAME=COUNT.
struct given_extent {
  std::string name;   // as the advice spells it
  std::string count;  // of elements: an expression that holds just before the loop
};

// Throws usage_error.
given_extent parse_extent(const std::string& word);

struct rewrite_options {
  target to = target::omp;
  strategy by = strategy::automatic;
  std::vector<given_extent> extents;
};

enum class refusal : std::uint8_t {
  not_parallel,      // its verdict is not `yes`
  already_parallel,  // it, a loop around it or in it, or a function that it calls, has a directive
  needs_extent,      // --extent would help
  wrong_strategy,    // another would do
  unsupported        // by this target
};

struct refused_loop {
  id loop = none;
  refusal kind = refusal::unsupported;
  std::string why;  // one line, `cause: remedy`
};

struct changed_file {
  id file = none;
  std::string text;
  std::string diff;  // unified, with its two lines of heading
};

struct rewriting {
  std::vector<id> loops;  // that were rewritten
  std::vector<refused_loop> refused;
  std::vector<changed_file> files;  // sources and their headers, in the order of advice::files
};

class parallelizer {
 public:
  // Parses and analyzes. Throws as parse() does.
  parallelizer(inputs given, bool colour, extras wanted);
  ~parallelizer();

  // A profile may be added to it.
  [[nodiscard]] advice& found();
  // Whether the files call a function that none of them defines, apart from the system's.
  [[nodiscard]] bool lacks_functions() const;

  // Each of these loops, or why not.
  [[nodiscard]] rewriting rewrite(const std::vector<id>& loops,
                                  const rewrite_options& options) const;
  // Those candidates that can be rewritten, and that run inside no other such one, even by way of
  // a call. A candidate that is not `yes` is passed over in silence.
  [[nodiscard]] rewriting rewrite_outermost(const std::vector<id>& candidates,
                                            const rewrite_options& options) const;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace tally::advisor
