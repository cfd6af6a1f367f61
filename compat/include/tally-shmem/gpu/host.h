// What the library does for the host's side of nvshmem.h and nvshmemx.h.
#ifndef TALLY_SHMEM_GPU_HOST_H
#define TALLY_SHMEM_GPU_HOST_H

#include <cuda_runtime_api.h>

#include "state.h"

// NOLINTBEGIN(modernize-*): it is C++11
namespace tally_shmem {
namespace gpu {

// With a stream, these queue the command on it, and return 0. With null, they run it now.
TALLY_SHMEM_API uint64_t submit(const transfer& command, const cudaStream_t* stream);
TALLY_SHMEM_API uint64_t submit(const update& command, const cudaStream_t* stream);
TALLY_SHMEM_API uint64_t submit(const watch& command, const cudaStream_t* stream);
TALLY_SHMEM_API uint64_t submit(const collective& command, const cudaStream_t* stream);
TALLY_SHMEM_API uint64_t submit(const ordering& command, const cudaStream_t* stream);

TALLY_SHMEM_API int host_my_pe(const char* name);
TALLY_SHMEM_API int host_n_pes(const char* name);
TALLY_SHMEM_API void* host_pointer(const char* name, const void* address, int pe);
TALLY_SHMEM_API int host_team_rank(const char* name, int team);
TALLY_SHMEM_API int host_team_size(const char* name, int team);
TALLY_SHMEM_API int host_translate(const char* name, int from, int rank, int to);
[[noreturn]] TALLY_SHMEM_API void host_global_exit(int status);

// The GPU that stands for a number which has none, if a PE has that number. Otherwise the number.
TALLY_SHMEM_API int device_for(int device);

// Readies this PE for a kernel that makes collective calls.
TALLY_SHMEM_API void prepare_launch(const char* name);
// These say why a launch failed.
TALLY_SHMEM_API void explain_grid(const char* name, uint64_t blocks, int most);
TALLY_SHMEM_API void explain_launch(const char* name, const char* cause);

// Finds a translation unit's copy of the state. The program has a CUDA runtime of its own, and only
// that knows the program's symbols.
using copy_finder = cudaError_t (*)(void** address);
TALLY_SHMEM_API void add_copy(copy_finder find);
TALLY_SHMEM_API void remove_copy(copy_finder find);

}  // namespace gpu
}  // namespace tally_shmem
// NOLINTEND(modernize-*)

#endif
