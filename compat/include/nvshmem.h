// NVSHMEM's interface for C++ and CUDA, on tally's runtime. NVIDIA's API documentation says what
// each call does, and tally's docs/nvshmem.md how this differs. The calls that exist for many types
// are listed in tally-shmem/families.h.
#ifndef TALLY_NVSHMEM_H
#define TALLY_NVSHMEM_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming, readability-non-const-parameter): it is
// C++11, and the names and types are NVSHMEM's

// Programs count on these coming with it.
#include <assert.h>
#include <cuda.h>
#include <cuda_runtime.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tally-shmem/gpu/calls.h"

// The versions of OpenSHMEM and NVSHMEM that it follows.
#define NVSHMEM_MAJOR_VERSION 1
#define NVSHMEM_MINOR_VERSION 3
#define NVSHMEM_VENDOR_MAJOR_VERSION 3
#define NVSHMEM_VENDOR_MINOR_VERSION 4
#define NVSHMEM_VENDOR_PATCH_VERSION 5
#define NVSHMEM_VENDOR_VERSION 30405
#define NVSHMEM_VENDOR_STRING "tally"
#define NVSHMEM_MAX_NAME_LEN 256

// NOLINTBEGIN(performance-enum-size): programs hold these in an int
enum {
  NVSHMEM_THREAD_SINGLE,
  NVSHMEM_THREAD_FUNNELED,
  NVSHMEM_THREAD_SERIALIZED,
  NVSHMEM_THREAD_MULTIPLE
};

enum nvshmemx_cmp_type_t {
  NVSHMEM_CMP_EQ = tally_shmem::equal,
  NVSHMEM_CMP_NE = tally_shmem::not_equal,
  NVSHMEM_CMP_GT = tally_shmem::greater,
  NVSHMEM_CMP_GE = tally_shmem::at_least,
  NVSHMEM_CMP_LT = tally_shmem::less,
  NVSHMEM_CMP_LE = tally_shmem::at_most
};

enum nvshmemx_signal_op_t {
  NVSHMEM_SIGNAL_SET = tally_shmem::signal_set,
  NVSHMEM_SIGNAL_ADD = tally_shmem::signal_add
};

enum {
  NVSHMEM_TEAM_INVALID = tally_shmem::no_team,
  NVSHMEM_TEAM_WORLD = tally_shmem::world_team,
  NVSHMEM_TEAM_SHARED = tally_shmem::shared_team,
  NVSHMEMX_TEAM_NODE = tally_shmem::node_team,
  NVSHMEMX_TEAM_SAME_MYPE_NODE = tally_shmem::same_rank_team
};
// NOLINTEND(performance-enum-size)

typedef int32_t nvshmem_team_t;
typedef nvshmem_team_t nvshmemx_team_t;
typedef struct {
  int num_contexts;
} nvshmem_team_config_t;
#define NVSHMEM_TEAM_CONFIG_INITIALIZER {0}
#define NVSHMEM_TEAM_NUM_CONTEXTS 1L
#define NVSHMEM_TEAM_CONFIG_MASK_NUM_CONTEXTS NVSHMEM_TEAM_NUM_CONTEXTS

// These are for the host alone.
#pragma GCC visibility push(default)
extern "C" {
void nvshmem_init();
int nvshmem_init_thread(int requested, int* provided);
void nvshmem_query_thread(int* provided);
void nvshmem_finalize();

void* nvshmem_malloc(size_t size);
void* nvshmem_calloc(size_t count, size_t size);
void* nvshmem_align(size_t alignment, size_t size);
void nvshmem_free(void* ptr);

void nvshmem_team_get_config(nvshmem_team_t team, nvshmem_team_config_t* config);
int nvshmem_team_split_strided(nvshmem_team_t parent_team, int start, int stride, int size,
                               const nvshmem_team_config_t* config, long config_mask,
                               nvshmem_team_t* new_team);
int nvshmem_team_split_2d(nvshmem_team_t parent_team, int xrange,
                          const nvshmem_team_config_t* xaxis_config, long xaxis_mask,
                          nvshmem_team_t* xaxis_team, const nvshmem_team_config_t* yaxis_config,
                          long yaxis_mask, nvshmem_team_t* yaxis_team);
void nvshmem_team_destroy(nvshmem_team_t team);
}
#pragma GCC visibility pop

// All the rest are for the host, and for a thread of a kernel.

TALLY_SHMEM_INLINE int nvshmem_my_pe() { return TALLY_NVSHMEM_SIDE(my_pe)("nvshmem_my_pe"); }
TALLY_SHMEM_INLINE int nvshmem_n_pes() { return TALLY_NVSHMEM_SIDE(n_pes)("nvshmem_n_pes"); }

TALLY_SHMEM_INLINE void* nvshmem_ptr(const void* dest, int pe) {
  return TALLY_NVSHMEM_SIDE(pointer)("nvshmem_ptr", dest, pe);
}

TALLY_SHMEM_INLINE int nvshmem_team_my_pe(nvshmem_team_t team) {
  return TALLY_NVSHMEM_SIDE(team_rank)("nvshmem_team_my_pe", team);
}

TALLY_SHMEM_INLINE int nvshmem_team_n_pes(nvshmem_team_t team) {
  return TALLY_NVSHMEM_SIDE(team_size)("nvshmem_team_n_pes", team);
}

TALLY_SHMEM_INLINE int nvshmem_team_translate_pe(nvshmem_team_t src_team, int src_pe,
                                                 nvshmem_team_t dest_team) {
  return TALLY_NVSHMEM_SIDE(translate)("nvshmem_team_translate_pe", src_team, src_pe, dest_team);
}

TALLY_SHMEM_INLINE void nvshmem_global_exit(int status) { TALLY_NVSHMEM_SIDE(global_exit)(status); }

TALLY_SHMEM_INLINE void nvshmem_info_get_version(int* major, int* minor) {
  *major = NVSHMEM_MAJOR_VERSION;
  *minor = NVSHMEM_MINOR_VERSION;
}

TALLY_SHMEM_INLINE void nvshmem_info_get_name(char* name) {
  __builtin_memcpy(name, NVSHMEM_VENDOR_STRING, sizeof(NVSHMEM_VENDOR_STRING));
}

#define TALLY_NVSHMEM_CALL(bytes, result, name, op, parameters, arguments)           \
  TALLY_SHMEM_INLINE result nvshmem##name parameters {                               \
    return tally_shmem::from_bits<result>(tally_shmem::gpu::run_here(                \
        TALLY_SHMEM_COMMAND(bytes, nvshmem##name, op, TALLY_SHMEM_LIST arguments))); \
  }
#define TALLY_NVSHMEM_TEAM_CALL(bytes, result, name, op, parameters, arguments) \
  TALLY_NVSHMEM_CALL(bytes, result, name, op, TALLY_NVSHMEM_ON_TEAM(parameters), arguments)

// clang-format off
TALLY_NVSHMEM_CALL(1, void, _fence, _quiet, (), (false))
TALLY_NVSHMEM_CALL(1, void, _quiet, _quiet, (), (true))
TALLY_NVSHMEM_CALL(1, void, _barrier_all, _barrier, (), (NVSHMEM_TEAM_WORLD))
TALLY_NVSHMEM_CALL(1, void, _sync_all, _sync, (), (NVSHMEM_TEAM_WORLD))
TALLY_NVSHMEM_CALL(1, int, _barrier, _barrier, (nvshmem_team_t team), (team))
TALLY_NVSHMEM_CALL(1, int, _sync, _sync, (nvshmem_team_t team), (team))
TALLY_NVSHMEM_CALL(1, int, _team_sync, _sync, (nvshmem_team_t team), (team))
TALLY_NVSHMEM_CALL(8, uint64_t, _signal_fetch, _g, (const uint64_t* sig_addr),
                   (sig_addr, nvshmem_my_pe()))
TALLY_NVSHMEM_CALL(8, uint64_t, _signal_wait_until, _signal_wait_until,
                   (uint64_t* sig_addr, int cmp, uint64_t cmp_value), (sig_addr, cmp, cmp_value))

TALLY_NVSHMEM_TYPES(TALLY_SHMEM_WORD_TRANSFERS, TALLY_NVSHMEM_CALL)
TALLY_NVSHMEM_ARRAY_TRANSFERS(TALLY_NVSHMEM_CALL)
TALLY_SHMEM_ATOMICS(TALLY_NVSHMEM_CALL)
TALLY_SHMEM_ALL_WAITS(TALLY_NVSHMEM_CALL)
TALLY_NVSHMEM_COLLECTIVES(TALLY_NVSHMEM_TEAM_CALL)
// clang-format on

// A program that gives PE k the GPU with number k still runs when there are fewer GPUs.
#ifndef TALLY_NVSHMEM_PLAIN_DEVICES
#define cudaSetDevice(...) cudaSetDevice(tally_shmem::gpu::device_for(__VA_ARGS__))
#ifdef cudaGetDeviceProperties  // CUDA 12 gives it another name
#define cudaGetDeviceProperties_v2(properties, ...) \
  cudaGetDeviceProperties_v2(properties, tally_shmem::gpu::device_for(__VA_ARGS__))
#else
#define cudaGetDeviceProperties(properties, ...) \
  cudaGetDeviceProperties(properties, tally_shmem::gpu::device_for(__VA_ARGS__))
#endif
#endif

// NOLINTEND(modernize-*, readability-identifier-naming, readability-non-const-parameter)

#include "tally-shmem/gpu/extensions.h"
#include "tally-shmem/gpu/scopes.h"

#endif
