// The threads that run what SYCL kernels hand to the host.
#pragma once

#include <tally-shmem/intel/host.h>

namespace tally::detail::shmem {

// Work-items push their tickets there. The threads last as long as the process.
void start_workers(tally_shmem::intel::page& shared);

}  // namespace tally::detail::shmem
