// The threads that run what SYCL kernels hand to the host.
#pragma once

#include <cstdint>

namespace tally::detail::shmem {

// Work-items push their tickets there. The threads last as long as the process.
void start_workers(std::uint64_t& tickets);

}  // namespace tally::detail::shmem
