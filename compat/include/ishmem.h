// Intel SHMEM's interface, on tally's runtime. Intel's specification says what each call does, and
// tally's docs/ishmem.md how this differs. With -fsycl, kernels on a CPU device may make the calls
// too. Those that exist for many types are listed in tally-shmem/families.h.
#ifndef TALLY_ISHMEM_H
#define TALLY_ISHMEM_H

// NOLINTBEGIN(modernize-macro-to-enum, readability-identifier-naming,
// readability-non-const-parameter): the names and types are the specification's
#include <cassert>
#include <iostream>

#include "tally-shmem/intel/calls.h"

#define ISHMEM_MAJOR_VERSION 1
#define ISHMEM_MINOR_VERSION 5
#define ISHMEM_PATCH_VERSION 0
#define ISHMEM_MAX_NAME_LEN 256
#define ISHMEM_VENDOR_STRING "tally"

#define ISHMEM_THREAD_SINGLE 0
#define ISHMEM_THREAD_FUNNELED 1
#define ISHMEM_THREAD_SERIALIZED 2
#define ISHMEM_THREAD_MULTIPLE 3

#define ISHMEM_CMP_EQ int(tally_shmem::equal)
#define ISHMEM_CMP_NE int(tally_shmem::not_equal)
#define ISHMEM_CMP_GT int(tally_shmem::greater)
#define ISHMEM_CMP_GE int(tally_shmem::at_least)
#define ISHMEM_CMP_LT int(tally_shmem::less)
#define ISHMEM_CMP_LE int(tally_shmem::at_most)

#define ISHMEM_SIGNAL_SET int(tally_shmem::signal_set)
#define ISHMEM_SIGNAL_ADD int(tally_shmem::signal_add)

#define ISHMEM_TEAM_INVALID int(tally_shmem::no_team)
#define ISHMEM_TEAM_WORLD int(tally_shmem::world_team)
#define ISHMEM_TEAM_SHARED int(tally_shmem::shared_team)
#define ISHMEM_TEAM_NUM_CONTEXTS 1L

using ishmem_team_t = int;
struct ishmem_team_config_t {
  int num_contexts;
};

// These are for the host alone. The first two are static, since only some files may have SYCL.

static inline int ishmem_init_thread(int requested, int* provided) {
  const int level =
      tally_shmem::intel::start_here("ishmem_init_thread", {requested, nullptr, false});
  if (provided != nullptr) *provided = level;
  return 0;
}

static inline void ishmem_init() {
  tally_shmem::intel::start_here("ishmem_init", {ISHMEM_THREAD_MULTIPLE, nullptr, false});
}

#pragma GCC visibility push(default)
void ishmem_query_thread(int* provided);
void ishmem_query_initialized(int* initialized);
void ishmem_finalize();

void* ishmem_malloc(size_t size);
void* ishmem_calloc(size_t count, size_t size);
void* ishmem_align(size_t alignment, size_t size);
void ishmem_free(void* ptr);

int ishmem_team_get_config(ishmem_team_t team, long config_mask, ishmem_team_config_t* config);
int ishmem_team_split_strided(ishmem_team_t parent_team, int start, int stride, int size,
                              const ishmem_team_config_t* config, long config_mask,
                              ishmem_team_t* new_team);
int ishmem_team_split_2d(ishmem_team_t parent_team, int xrange,
                         const ishmem_team_config_t* xaxis_config, long xaxis_mask,
                         ishmem_team_t* xaxis_team, const ishmem_team_config_t* yaxis_config,
                         long yaxis_mask, ishmem_team_t* yaxis_team);
void ishmem_team_destroy(ishmem_team_t team);
#pragma GCC visibility pop

// All the rest are for the host, and for a work-item.

#define TALLY_ISHMEM_ASK(result, what, ...) \
  tally_shmem::from_bits<result>(           \
      tally_shmem::intel::ask(__func__, tally_shmem::intel::query::kind::what, __VA_ARGS__))

inline int ishmem_my_pe() { return TALLY_ISHMEM_ASK(int, my_pe, 0); }
inline int ishmem_n_pes() { return TALLY_ISHMEM_ASK(int, n_pes, 0); }
inline int ishmem_team_my_pe(ishmem_team_t team) {
  return TALLY_ISHMEM_ASK(int, team_rank, 0, team);
}
inline int ishmem_team_n_pes(ishmem_team_t team) {
  return TALLY_ISHMEM_ASK(int, team_size, 0, team);
}

inline int ishmem_team_translate_pe(ishmem_team_t src_team, int src_pe, ishmem_team_t dest_team) {
  return TALLY_ISHMEM_ASK(int, translate, src_pe, src_team, dest_team);
}

inline void* ishmem_ptr(const void* dest, int pe) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(TALLY_ISHMEM_ASK(uint64_t, pointer, pe, 0, 0, dest));
}

inline void ishmem_info_get_version(int* major, int* minor) {
  *major = ISHMEM_MAJOR_VERSION;
  *minor = ISHMEM_MINOR_VERSION;
}

inline void ishmem_info_get_name(char* name) {
  __builtin_memcpy(name, ISHMEM_VENDOR_STRING, sizeof(ISHMEM_VENDOR_STRING));
}

#define TALLY_ISHMEM_PLAIN(bytes, result, name, op, parameters, arguments)  \
  inline result name parameters {                                           \
    return tally_shmem::from_bits<result>(tally_shmem::intel::run_here(     \
        TALLY_SHMEM_COMMAND(bytes, name, op, TALLY_SHMEM_LIST arguments))); \
  }
#define TALLY_ISHMEM_CALL(bytes, result, name, ...) \
  TALLY_ISHMEM_PLAIN(bytes, result, ishmem##name, __VA_ARGS__)
#define TALLY_ISHMEM_TEMPLATE(...) \
  template <class T>               \
  TALLY_ISHMEM_CALL(__VA_ARGS__)
#define TALLY_ISHMEM_TEAM_CALL(...) TALLY_ISHMEM_BOTH_FORMS(TALLY_ISHMEM_CALL, __VA_ARGS__)
#define TALLY_ISHMEM_TEAM_TEMPLATE(...) TALLY_ISHMEM_BOTH_FORMS(TALLY_ISHMEM_TEMPLATE, __VA_ARGS__)

// clang-format off
TALLY_ISHMEM_CALL(1, void, _fence, _quiet, (), (false))
TALLY_ISHMEM_CALL(1, void, _quiet, _quiet, (), (true))
TALLY_ISHMEM_CALL(1, void, _barrier_all, _barrier, (), (ISHMEM_TEAM_WORLD))
TALLY_ISHMEM_CALL(1, void, _sync_all, _sync, (), (ISHMEM_TEAM_WORLD))
TALLY_ISHMEM_CALL(1, int, _team_sync, _sync, (ishmem_team_t team), (team))
TALLY_ISHMEM_CALL(8, uint64_t, _signal_fetch, _g, (const uint64_t* sig_addr), (sig_addr, ishmem_my_pe()))

TALLY_ISHMEM_FAMILY(TALLY_SHMEM_KERNEL_TYPES, TALLY_SHMEM_WORD_TRANSFERS, TALLY_ISHMEM_CALL, TALLY_ISHMEM_TEMPLATE)
TALLY_ISHMEM_TRANSFERS_AND_WAITS(TALLY_ISHMEM_CALL, TALLY_ISHMEM_TEMPLATE)
TALLY_ISHMEM_COLLECTIVES(TALLY_ISHMEM_TEAM_CALL, TALLY_ISHMEM_TEAM_TEMPLATE)
TALLY_SHMEM_ATOMICS(TALLY_ISHMEM_CALL)
TALLY_SHMEM_EXTENDED_ATOMICS(TALLY_ISHMEM_TEMPLATE, T, )
TALLY_SHMEM_STANDARD_ATOMICS(TALLY_ISHMEM_TEMPLATE, T, )
TALLY_SHMEM_BITWISE_ATOMICS(TALLY_ISHMEM_TEMPLATE, T, )
// clang-format on

// NOLINTEND(modernize-macro-to-enum, readability-identifier-naming,
// readability-non-const-parameter)

#endif
