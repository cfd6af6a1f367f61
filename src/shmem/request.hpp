// What a PE asks of one on another machine.
//
// Requests are plain messages, which the target serves in order with its CPU's own loads, stores
// and atomics. MPI's one-sided calls would stall while the target computes, and their atomics would
// race with those of the target's neighbours.
#pragma once

#include "shmem/memory.hpp"
#include "shmem/operations.hpp"

namespace tally::detail::shmem {

struct request {
  enum class kind : std::uint8_t {
    put,        // the elements follow, packed
    bulk_put,   // one element comes on the bulk channel
    get,        // the reply has the elements, packed
    update,     // an atomic step
    fetch,      // the same, and the reply has the value from before
    flush,      // the reply is empty
    departure,  // the sender has exited without shmem_finalize
    end,        // shmem_global_exit, with the status as the operand
  };

  kind what;
  location at = 0;
  elements data{};
  std::ptrdiff_t stride = 0;
  atomic_step step{};
};

}  // namespace tally::detail::shmem
