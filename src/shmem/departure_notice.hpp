// A kernel that polls in a loop of its own does not look like one that waits, so nothing can end
// the job for it. This says at least that a PE has gone.
#pragma once

#include "team/job.hpp"

namespace tally::detail::shmem {

class departure_notice {
 public:
  // Call it often, until this PE finalizes. It speaks once.
  void look(const job& pes);

 private:
  clock::time_point next_look_;
  std::optional<clock::time_point> gone_since_;
};

}  // namespace tally::detail::shmem
