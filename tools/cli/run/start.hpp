// Starts the processes of a job.
#pragma once

#include <optional>

#include "run/processes.hpp"
#include "run/relay.hpp"
#include "team/board.hpp"

namespace tally::cli {

struct job_plan {
  int pes = 1;
  bool binds = true;
  std::optional<detail::clock::duration> timeout;
  std::vector<std::string> command;
};

// Returns them by PE. It throws a usage_error if the program cannot be run.
std::vector<pid_t> start_pes(const job_plan& plan, const detail::board& machine,
                             output_relay& output, const held_signals& signals);

}  // namespace tally::cli
