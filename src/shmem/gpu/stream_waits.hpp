// Waits that hold a stream without running a kernel. Processes that share a GPU take turns on it,
// and a kernel that waits keeps its whole turn of about 2 ms, where such a stream gives it up.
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

void queue_store(void* address, std::uint64_t value, cudaStream_t stream);

}  // namespace tally::detail::shmem
