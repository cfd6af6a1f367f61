// Keeps every translation unit's copy of the kernels' state up to date.
#pragma once

#include <cuda.h>
#include <tally-shmem/gpu/host.h>

namespace tally::detail::shmem {

namespace device = tally_shmem::gpu;

// Writes every copy, and from now on each that a library brings when it is loaded.
void publish_state(const device::state& now, CUcontext context);
// Clears them, unless the context has gone.
void withdraw_state(bool context_lives);
// A copy cannot be written before CUDA has registered all of its library, so this tries again.
void catch_up_on_copies();

}  // namespace tally::detail::shmem
