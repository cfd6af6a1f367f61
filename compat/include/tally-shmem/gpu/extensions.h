// NVSHMEM's other ways to start, and its launch of a kernel that waits. nvshmem.h alone includes
// it.
#ifndef TALLY_SHMEM_GPU_EXTENSIONS_H
#define TALLY_SHMEM_GPU_EXTENSIONS_H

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

// NOLINTEND(modernize-*, readability-identifier-naming, readability-non-const-parameter)

#endif
