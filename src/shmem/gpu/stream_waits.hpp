// Waits and stores that a stream makes by itself. Processes that share a GPU take turns at running
// kernels, and a kernel that waits keeps its whole turn of about 2 ms. These need no turn.
#pragma once

#include "shmem/gpu/gpu_pe.hpp"

namespace tally::detail::shmem {

// It is the same on every PE. Between machines, a kernel must be running to serve errands.
inline bool holds_streams(const gpu_pe& gpu) {
  return gpu.some_share_a_gpu() && !gpu.state().spans_machines;
}

// No value in it depends on earlier barriers, so a graph can replay it. `signature` is not zero.
void queue_barrier(gpu_pe& gpu, const char* name, int team, const group& members,
                   std::uint32_t signature, cudaStream_t stream);

// Returns false, and queues nothing, for a wait that only a kernel can make.
bool queue_wait(gpu_pe& gpu, const tally_shmem::watch& command, cudaStream_t stream);

// Stores a few aligned words, after all that the stream has stored. Otherwise it returns false, and
// queues nothing. CUDA makes a short copy to the GPU as it would run a kernel, which takes 200 us
// where another process had the GPU last; on an H100 this takes 10.
bool queue_store(void* to, byte_view bytes, cudaStream_t stream);

}  // namespace tally::detail::shmem
