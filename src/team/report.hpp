// Who waits for what, in words.
#pragma once

#include "team/board.hpp"

namespace tally::detail {

// A line for each set of the machine's PEs that are doing the same. Each starts with a newline.
TALLY_API std::string describe_pes(const board& machine);

// Tells when no PE of a job on one machine can ever go on: each is in a wait, has no other thread
// that could end one, and has kept looking in vain while all the others did.
class TALLY_API deadlock_finder {
 public:
  explicit deadlock_finder(const board& machine) : machine_(&machine) {}

  // Call it every so often.
  bool found(clock::time_point now);

 private:
  struct sighting {
    clock::rep since;
    std::uint64_t polls;
  };

  const board* machine_;
  std::vector<sighting> first_;
  clock::time_point first_at_;
};

}  // namespace tally::detail
