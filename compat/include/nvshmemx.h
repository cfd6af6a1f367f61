// NVSHMEM's extensions: other ways to start, calls on a stream, and calls by a warp or a block.
#ifndef TALLY_NVSHMEMX_H
#define TALLY_NVSHMEMX_H

#include "nvshmem.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming, readability-non-const-parameter): it is
// C++11, and the names and types are NVSHMEM's

// NOLINTBEGIN(performance-enum-size): programs hold these in an int
enum nvshmemx_status {
  NVSHMEMX_SUCCESS,
  NVSHMEMX_ERROR_INVALID_VALUE,
  NVSHMEMX_ERROR_OUT_OF_MEMORY,
  NVSHMEMX_ERROR_NOT_SUPPORTED,
  NVSHMEMX_ERROR_SYMMETRY,
  NVSHMEMX_ERROR_GPU_NOT_SELECTED,
  NVSHMEMX_ERROR_COLLECTIVE_LAUNCH_FAILED,
  NVSHMEMX_ERROR_INTERNAL
};

enum nvshmemx_init_status_t {
  NVSHMEM_STATUS_NOT_INITIALIZED,
  NVSHMEM_STATUS_IS_BOOTSTRAPPED,  // the PEs have not yet settled on their GPUs
  NVSHMEM_STATUS_IS_INITIALIZED,
  NVSHMEM_STATUS_LIMITED_MPG,
  NVSHMEM_STATUS_FULL_MPG  // some PEs share a GPU
};

enum {
  NVSHMEMX_INIT_WITH_MPI_COMM = 2,
  NVSHMEMX_INIT_WITH_SHMEM = 4,
  NVSHMEMX_INIT_WITH_UNIQUEID = 8
};
// NOLINTEND(performance-enum-size)

// The launcher has already joined the PEs, so an id carries nothing.
typedef struct {
  char unused[128];
} nvshmemx_uniqueid_t;
#define NVSHMEMX_UNIQUEID_INITIALIZER {{0}}

typedef struct {
  void* mpi_comm;  // points to an MPI_Comm
  int myrank;
  int nranks;
} nvshmemx_init_attr_t;
#define NVSHMEMX_INIT_ATTR_INITIALIZER {NULL, -1, -1}

#pragma GCC visibility push(default)
extern "C" {
int nvshmemx_init_attr(unsigned int flags, nvshmemx_init_attr_t* attributes);
int nvshmemx_init_status();
}
#pragma GCC visibility pop

inline int nvshmemx_hostlib_init_attr(unsigned int flags, nvshmemx_init_attr_t* attributes) {
  return nvshmemx_init_attr(flags, attributes);
}
inline void nvshmemx_hostlib_finalize() { nvshmem_finalize(); }

inline int nvshmemx_set_attr_mpi_comm_args(void* mpi_comm, nvshmemx_init_attr_t* attributes) {
  attributes->mpi_comm = mpi_comm;
  return NVSHMEMX_SUCCESS;
}

inline int nvshmemx_get_uniqueid(nvshmemx_uniqueid_t* id) {
  *id = nvshmemx_uniqueid_t();
  return NVSHMEMX_SUCCESS;
}

inline int nvshmemx_set_attr_uniqueid_args(int myrank, int nranks,
                                           const nvshmemx_uniqueid_t* /*id*/,
                                           nvshmemx_init_attr_t* attributes) {
  attributes->myrank = myrank;
  attributes->nranks = nranks;
  return NVSHMEMX_SUCCESS;
}

// Any memory that the GPU can reach serves as a local buffer, so none needs registering.
inline int nvshmemx_buffer_register(void* /*addr*/, size_t /*length*/) { return NVSHMEMX_SUCCESS; }
inline int nvshmemx_buffer_unregister(void* /*addr*/) { return NVSHMEMX_SUCCESS; }
inline void nvshmemx_buffer_unregister_all() {}

// Null, as NVSHMEM's is without multicast hardware.
TALLY_SHMEM_INLINE void* nvshmemx_mc_ptr(nvshmem_team_t /*team*/, const void* /*ptr*/) {
  return nullptr;
}

TALLY_SHMEM_INLINE void nvshmemx_vendor_get_version_info(int* major, int* minor, int* patch) {
  *major = NVSHMEM_VENDOR_MAJOR_VERSION;
  *minor = NVSHMEM_VENDOR_MINOR_VERSION;
  *patch = NVSHMEM_VENDOR_PATCH_VERSION;
}

TALLY_SHMEM_INLINE void nvshmemx_signal_op(uint64_t* sig_addr, uint64_t signal, int sig_op,
                                           int pe) {
  tally_shmem::gpu::run_here(
      TALLY_SHMEM_COMMAND(1, nvshmemx_signal_op, _signal_op, sig_addr, signal, sig_op, pe));
}

// The most blocks of the kernel that can all run at once. These two are inline, since only the
// program's own CUDA runtime knows its kernels.
inline int nvshmemx_collective_launch_query_gridsize(const void* func, dim3 blockDims,
                                                     void** /*args*/, size_t sharedMem,
                                                     int* gridsize) {
  int device = 0;
  int processors = 0;
  int blocks_each = 0;
  const int threads = static_cast<int>(blockDims.x * blockDims.y * blockDims.z);
  cudaError_t status = cudaGetDevice(&device);
  if (status == cudaSuccess) {
    status = cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
  }
  if (status == cudaSuccess) {
    status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, func, threads, sharedMem);
  }
  *gridsize = processors * blocks_each;
  if (status == cudaSuccess) return NVSHMEMX_SUCCESS;
  tally_shmem::gpu::explain_launch("nvshmemx_collective_launch_query_gridsize",
                                   cudaGetErrorString(cudaGetLastError()));
  return NVSHMEMX_ERROR_INVALID_VALUE;
}

// It refuses a larger grid than that, where a block could wait for one that never starts. A grid
// with no blocks stands for the largest.
static inline int nvshmemx_collective_launch(const void* func, dim3 gridDims, dim3 blockDims,
                                             void** args, size_t sharedMem, cudaStream_t stream) {
  const char* const name = "nvshmemx_collective_launch";
  tally_shmem::gpu::prepare_launch(name);
  int most = 0;
  if (nvshmemx_collective_launch_query_gridsize(func, blockDims, args, sharedMem, &most) != 0) {
    return NVSHMEMX_ERROR_COLLECTIVE_LAUNCH_FAILED;
  }
  const uint64_t blocks = uint64_t{gridDims.x} * gridDims.y * gridDims.z;
  if (most == 0 || blocks > static_cast<uint64_t>(most)) {
    tally_shmem::gpu::explain_grid(name, blocks, most);
    return NVSHMEMX_ERROR_COLLECTIVE_LAUNCH_FAILED;
  }
  if (blocks == 0) gridDims = dim3(static_cast<unsigned>(most));
  if (cudaLaunchCooperativeKernel(func, gridDims, blockDims, args, sharedMem, stream) ==
      cudaSuccess) {
    return NVSHMEMX_SUCCESS;
  }
  tally_shmem::gpu::explain_launch(name, cudaGetErrorString(cudaGetLastError()));
  return NVSHMEMX_ERROR_COLLECTIVE_LAUNCH_FAILED;
}

// Calls on a stream

#define TALLY_NVSHMEM_STREAM_FORM(bytes, result, name, op, parameters, arguments)                 \
  static inline result nvshmemx##name##_on_stream parameters {                                    \
    return tally_shmem::from_bits<result>(tally_shmem::gpu::run_on(                               \
        stream,                                                                                   \
        TALLY_SHMEM_COMMAND(bytes, nvshmemx##name##_on_stream, op, TALLY_SHMEM_LIST arguments))); \
  }
#define TALLY_NVSHMEM_AND_STREAM(...) (__VA_ARGS__, cudaStream_t stream)
#define TALLY_NVSHMEM_STREAM_CALL(bytes, result, name, op, parameters, arguments) \
  TALLY_NVSHMEM_STREAM_FORM(bytes, result, name, op, TALLY_NVSHMEM_AND_STREAM parameters, arguments)
#define TALLY_NVSHMEM_STREAM_TEAM_CALL(bytes, result, name, op, parameters, arguments) \
  TALLY_NVSHMEM_STREAM_CALL(bytes, result, name, op, TALLY_NVSHMEM_ON_TEAM(parameters), arguments)

// clang-format off
#define TALLY_NVSHMEM_STREAM_WAITS(F, T, N)                                         \
  F(sizeof(T), void, N##_wait_until, _wait_until, (T* ivar, int cmp, T cmp_value),  \
    (ivar, cmp, cmp_value))                                                         \
  F(sizeof(T), void, N##_wait_until_all, _wait_until_all,                           \
    (T* ivars, size_t nelems, const int* status, int cmp, T cmp_value),             \
    (ivars, nelems, status, cmp, cmp_value))                                        \
  F(sizeof(T), void, N##_wait_until_all_vector, _wait_until_all_vector,             \
    (T* ivars, size_t nelems, const int* status, int cmp, T* cmp_values),           \
    (ivars, nelems, status, cmp, cmp_values))

TALLY_NVSHMEM_STREAM_FORM(1, void, _quiet, _quiet, (cudaStream_t stream), (true))
TALLY_NVSHMEM_STREAM_FORM(1, void, _barrier_all, _barrier, (cudaStream_t stream), (NVSHMEM_TEAM_WORLD))
TALLY_NVSHMEM_STREAM_FORM(1, void, _sync_all, _sync, (cudaStream_t stream), (NVSHMEM_TEAM_WORLD))
TALLY_NVSHMEM_STREAM_CALL(1, int, _barrier, _barrier, (nvshmem_team_t team), (team))
TALLY_NVSHMEM_STREAM_CALL(1, int, _sync, _sync, (nvshmem_team_t team), (team))
TALLY_NVSHMEM_STREAM_CALL(1, int, _team_sync, _sync, (nvshmem_team_t team), (team))
TALLY_NVSHMEM_STREAM_CALL(1, void, _signal_op, _signal_op,
                          (uint64_t* sig_addr, uint64_t signal, int sig_op, int pe),
                          (sig_addr, signal, sig_op, pe))
TALLY_NVSHMEM_STREAM_CALL(8, void, _signal_wait_until, _signal_wait_until,
                          (uint64_t* sig_addr, int cmp, uint64_t cmp_value),
                          (sig_addr, cmp, cmp_value))

// `g` waits for the stream, since it returns a value.
TALLY_NVSHMEM_TYPES(TALLY_SHMEM_WORD_TRANSFERS, TALLY_NVSHMEM_STREAM_CALL)
TALLY_NVSHMEM_ARRAY_TRANSFERS(TALLY_NVSHMEM_STREAM_CALL)
TALLY_SHMEM_WAIT_TYPES(TALLY_NVSHMEM_STREAM_WAITS, TALLY_NVSHMEM_STREAM_CALL)
TALLY_NVSHMEM_COLLECTIVES(TALLY_NVSHMEM_STREAM_TEAM_CALL)
// clang-format on

// Calls that all the threads of a warp or a block make together

#ifdef __CUDACC__
#define TALLY_NVSHMEM_CREW_FORM(scope, bytes, result, name, op, parameters, arguments)          \
  TALLY_SHMEM_DEVICE result name parameters {                                                   \
    return tally_shmem::from_bits<result>(                                                      \
        tally_shmem::gpu::run(TALLY_SHMEM_COMMAND(bytes, name, op, TALLY_SHMEM_LIST arguments), \
                              tally_shmem::gpu::scope()));                                      \
  }
#define TALLY_NVSHMEM_CREW_CALL(bytes, result, name, op, parameters, arguments)              \
  TALLY_NVSHMEM_CREW_FORM(this_warp, bytes, result, nvshmemx##name##_warp, op, parameters,   \
                          arguments)                                                         \
  TALLY_NVSHMEM_CREW_FORM(this_block, bytes, result, nvshmemx##name##_block, op, parameters, \
                          arguments)
#define TALLY_NVSHMEM_CREW_TEAM_CALL(bytes, result, name, op, parameters, arguments) \
  TALLY_NVSHMEM_CREW_CALL(bytes, result, name, op, TALLY_NVSHMEM_ON_TEAM(parameters), arguments)

// clang-format off
TALLY_NVSHMEM_CREW_CALL(1, void, _barrier_all, _barrier, (), (NVSHMEM_TEAM_WORLD))
TALLY_NVSHMEM_CREW_CALL(1, void, _sync_all, _sync, (), (NVSHMEM_TEAM_WORLD))
TALLY_NVSHMEM_CREW_CALL(1, int, _barrier, _barrier, (nvshmem_team_t team), (team))
TALLY_NVSHMEM_CREW_CALL(1, int, _sync, _sync, (nvshmem_team_t team), (team))
TALLY_NVSHMEM_CREW_CALL(1, int, _team_sync, _sync, (nvshmem_team_t team), (team))
TALLY_NVSHMEM_ARRAY_TRANSFERS(TALLY_NVSHMEM_CREW_CALL)
TALLY_NVSHMEM_COLLECTIVES(TALLY_NVSHMEM_CREW_TEAM_CALL)
// clang-format on
#endif

// NOLINTEND(modernize-*, readability-identifier-naming, readability-non-const-parameter)

#endif
