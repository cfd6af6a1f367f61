// NVSHMEM's calls on a stream, and those by a warp or a block. nvshmem.h alone includes it.
#ifndef TALLY_SHMEM_GPU_SCOPES_H
#define TALLY_SHMEM_GPU_SCOPES_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming, readability-non-const-parameter): it is
// C++11, and the names and types are NVSHMEM's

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
