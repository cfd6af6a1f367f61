// A call's fault, in words.
#pragma once

#include "shmem/gpu/copies.hpp"

namespace tally::detail::shmem {

// Ends the job, with a message that names this PE, the call and the argument.
[[noreturn]] void fail_for(const device::fault_report& report, const device::state& own);

// The same check as a kernel's, for a call that launches none.
void require_symmetric(const tally_shmem::origin& in, const char* argument, const void* address,
                       std::size_t count, const device::state& own);

}  // namespace tally::detail::shmem
