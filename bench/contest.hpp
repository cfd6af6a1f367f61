// Times tally beside a peer, turn and turn about, so that both meet the same clocks and neighbours.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace tally::bench {

// Runs the work once, and returns the seconds that it took.
using timed_run = std::function<double()>;

struct entrants {
  timed_run tally;
  timed_run peer;
  // Whether the results of the last runs are right.
  std::function<bool()> check;
};

struct contest {
  std::string work;
  std::string peer;
  double items;  // terms, steps or darts in a run
  int rounds;
  std::optional<double> most_time_ratio;  // the bar, on tally's time over the peer's
  // Called just before the contest, so that only one contest's data is in memory.
  std::function<entrants()> prepare;
};

void enter(const contest& c);

timed_run on_wall_clock(std::function<void()> work);

// Runs the contests that Google Benchmark's flags select, and prints a Markdown table.
// Returns 1 if any result was wrong. A missed bar shows in the table only.
int run_contests(int argc, char** argv, const std::string& hardware);

}  // namespace tally::bench
