// Runs commands from the host with the code that a program's kernels use, checks included.
// These only queue the work.
#pragma once

#include <cuda_runtime_api.h>
#include <tally-shmem/commands.h>

#include <cstdint>

namespace tally::detail::shmem {

// At a kernel's first launch CUDA loads it, and finds room for its stack and for printf. For that
// it may wait for other work, which may be waiting for the kernel. This gets it done, and waits.
void warm_up_kernels(cudaStream_t stream);

// One thread runs these. `result` may be null.
void launch(const tally_shmem::update& command, std::uint64_t* result, cudaStream_t stream);
void launch(const tally_shmem::watch& command, std::uint64_t* result, cudaStream_t stream);
void launch(const tally_shmem::ordering& command, std::uint64_t* result, cudaStream_t stream);

// With a signal, it takes one block.
void launch_transfer(const tally_shmem::transfer& command, unsigned blocks, cudaStream_t stream);
// The parts of a collective. For a team on several machines, its data takes one block.
void launch_barrier(const tally_shmem::collective& command, std::uint32_t signature, bool completes,
                    cudaStream_t stream);
void launch_data(const tally_shmem::collective& command, unsigned blocks, cudaStream_t stream);
// The data of a reduction whose PEs are all on this machine.
void launch_near_reduction(const tally_shmem::collective& command, unsigned blocks,
                           cudaStream_t stream);

// Serves the errands that have been posted by the time it runs.
void launch_errands(cudaStream_t stream);

inline constexpr unsigned block_threads = 256;
// How many blocks of a near reduction a multiprocessor runs at once.
inline constexpr unsigned reduction_blocks_each = 4;

}  // namespace tally::detail::shmem
