// How groups that use MPI end. Leaving never waits for the other PEs. A goodbye goes to each
// neighbour, which then knows not to wait, and the communicator is freed once theirs have come.
#pragma once

#include "team/group.hpp"

namespace tally::detail {

// Keeps the job until its PEs have all left, which MPI_Finalize makes them do at the latest.
void keep_until_farewell(mpi_module& mpi, std::shared_ptr<job> pes, const group& everyone);

// It may be called again, and after MPI has ended.
void leave(job& pes);

// Leaves every job, and returns once all the world's PEs have. Open MPI 4.1's mpirun may hang or
// crash if one PE aborts while another has gone further into MPI_Finalize.
void await_all_leaving(const job& world);

}  // namespace tally::detail
