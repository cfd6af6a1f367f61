// The typed calls of nvshmem.h and nvshmemx.h: which exist, and how each runs its command.
#ifndef TALLY_SHMEM_GPU_CALLS_H
#define TALLY_SHMEM_GPU_CALLS_H

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "../builders.h"
#include "host.h"

#ifdef __CUDACC__
#include "collectives.cuh"
#include "queries.cuh"
#include "waits.cuh"
#endif

// NOLINTBEGIN(modernize-*): it is C++11
namespace tally_shmem {

template <>
struct kind_of<__half> : kind<number_kind::real> {};
template <>
struct kind_of<__nv_bfloat16> : kind<number_kind::bfloat> {};

namespace gpu {

template <class Command>
TALLY_SHMEM_INLINE uint64_t run_here(const Command& command) {
#ifdef __CUDA_ARCH__
  return run(command, this_thread());
#else
  return submit(command, nullptr);
#endif
}

// It is static, since translation units may differ in what the default stream is.
template <class Command>
static inline uint64_t run_on(cudaStream_t stream, const Command& command) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (stream == nullptr) stream = cudaStreamPerThread;
#endif
  return submit(command, &stream);
}

}  // namespace gpu
}  // namespace tally_shmem
// NOLINTEND(modernize-*)

#ifdef __CUDA_ARCH__
#define TALLY_NVSHMEM_SIDE(name) tally_shmem::gpu::device_##name
#else
#define TALLY_NVSHMEM_SIDE(name) tally_shmem::gpu::host_##name
#endif

// clang-format off
#define TALLY_NVSHMEM_HALVES(X, F) X(F, __half, _half) X(F, __nv_bfloat16, _bfloat16)
#define TALLY_NVSHMEM_TYPES(X, F) TALLY_SHMEM_KERNEL_TYPES(X, F) TALLY_NVSHMEM_HALVES(X, F)

#define TALLY_NVSHMEM_ARRAY_TRANSFERS(F)              \
  TALLY_NVSHMEM_TYPES(TALLY_SHMEM_ARRAY_TRANSFERS, F) \
  TALLY_SHMEM_SIZED_TRANSFERS(F)

#define TALLY_NVSHMEM_SCATTERS(F, T, N, op)                        \
  F(sizeof(T), int, N##op##_reducescatter, op##_reducescatter,     \
    (shmem_team_t team, T* dest, const T* source, size_t nreduce), \
    (team, dest, source, nreduce))
#define TALLY_NVSHMEM_MASK_SCATTERS(F, T, N)                                 \
  TALLY_NVSHMEM_SCATTERS(F, T, N, _and) TALLY_NVSHMEM_SCATTERS(F, T, N, _or) \
  TALLY_NVSHMEM_SCATTERS(F, T, N, _xor)
#define TALLY_NVSHMEM_TYPED_COLLECTIVES(F, T, N)                                   \
  TALLY_SHMEM_COLLECTIVES(F, T, N) TALLY_SHMEM_ORDERED_REDUCTIONS(F, T, N)         \
  TALLY_SHMEM_SUM_REDUCTIONS(F, T, N)                                              \
  TALLY_NVSHMEM_SCATTERS(F, T, N, _max) TALLY_NVSHMEM_SCATTERS(F, T, N, _min)      \
  TALLY_NVSHMEM_SCATTERS(F, T, N, _sum) TALLY_NVSHMEM_SCATTERS(F, T, N, _prod)

// Their first parameter is an OpenSHMEM team, which F replaces.
#define TALLY_NVSHMEM_COLLECTIVES(F)                      \
  TALLY_NVSHMEM_TYPES(TALLY_NVSHMEM_TYPED_COLLECTIVES, F) \
  TALLY_SHMEM_BYTE_COLLECTIVES(F)                         \
  TALLY_SHMEM_MASK_TYPES(TALLY_SHMEM_MASK_REDUCTIONS, F)  \
  TALLY_SHMEM_MASK_TYPES(TALLY_NVSHMEM_MASK_SCATTERS, F)
#define TALLY_NVSHMEM_ON_TEAM(parameters) (nvshmem_team_t team, TALLY_SHMEM_REST parameters)
// clang-format on

#endif
