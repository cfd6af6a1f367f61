// Intel SHMEM's extensions. The calls on a queue and those by a work-group need -fsycl.
#ifndef TALLY_ISHMEMX_H
#define TALLY_ISHMEMX_H

#include "ishmem.h"

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): the names and types
// are the specification's
#define ISHMEMX_TEAM_NODE int(tally_shmem::node_team)

enum ishmemx_runtime_type_t : uint8_t {
  ISHMEMX_RUNTIME_MPI,
  ISHMEMX_RUNTIME_OPENSHMEM,
  ISHMEMX_RUNTIME_PMI,
  ISHMEMX_RUNTIME_INVALID
};

// tally finds its launcher by itself, whichever runtime is named.
struct ishmemx_attr_t {
  ishmemx_runtime_type_t runtime = ISHMEMX_RUNTIME_MPI;
  bool initialize_runtime = true;
  bool gpu = true;
  void* mpi_comm = nullptr;  // points to an MPI_Comm
};

static inline void ishmemx_init_attr(ishmemx_attr_t* attr) {
  const ishmemx_attr_t given = attr != nullptr ? *attr : ishmemx_attr_t();
  const bool has_comm = given.runtime == ISHMEMX_RUNTIME_MPI && !given.initialize_runtime;
  tally_shmem::intel::start_here("ishmemx_init_attr",
                                 {ISHMEM_THREAD_MULTIPLE, has_comm ? given.mpi_comm : nullptr,
                                  given.runtime == ISHMEMX_RUNTIME_OPENSHMEM});
}

inline void ishmemx_query_initialized(int* initialized) { ishmem_query_initialized(initialized); }

enum ishmemx_print_msg_type_t : uint8_t { DEBUG, WARNING, ERROR, STDOUT, STDERR };

inline void ishmemx_print(const char* out, ishmemx_print_msg_type_t msg_type = STDOUT) {
  TALLY_ISHMEM_ASK(void, print, msg_type == STDOUT ? 0 : 1, 0, 0, out);
}

inline void ishmemx_print(const char* /*file*/, long /*line*/, const char* /*func*/,
                          const char* out, ishmemx_print_msg_type_t msg_type) {
  ishmemx_print(out, msg_type);
}

// clang-format off
#define TALLY_ISHMEMX_RUNS(F, bytes, T, N, S)                                                      \
  F(bytes, void, N##_ibput##S, _ibput,                                                             \
    (T* dest, const T* source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe), \
    (dest, source, dst, sst, bsize, nblocks, pe))                                                  \
  F(bytes, void, N##_ibget##S, _ibget,                                                             \
    (T* dest, const T* source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe), \
    (dest, source, dst, sst, bsize, nblocks, pe))
#define TALLY_ISHMEMX_TYPED_RUNS(F, T, N) TALLY_ISHMEMX_RUNS(F, sizeof(T), T, N, )
#define TALLY_ISHMEMX_SIZED_RUNS(F, B, S) TALLY_ISHMEMX_RUNS(F, B, void, , S)
#define TALLY_ISHMEMX_ALL_RUNS(F, G)                                            \
  TALLY_ISHMEM_FAMILY(TALLY_SHMEM_KERNEL_TYPES, TALLY_ISHMEMX_TYPED_RUNS, F, G) \
  TALLY_SHMEM_SIZES(TALLY_ISHMEMX_SIZED_RUNS, F)

#define TALLY_ISHMEMX_CALL(bytes, result, name, ...) \
  TALLY_ISHMEM_PLAIN(bytes, result, ishmemx##name, __VA_ARGS__)
#define TALLY_ISHMEMX_TEMPLATE(...) template <class T> TALLY_ISHMEMX_CALL(__VA_ARGS__)

TALLY_ISHMEMX_ALL_RUNS(TALLY_ISHMEMX_CALL, TALLY_ISHMEMX_TEMPLATE)
TALLY_ISHMEMX_CALL(1, void, _signal_set, _signal_op, (uint64_t* sig_addr, uint64_t signal, int pe),
                   (sig_addr, signal, ISHMEM_SIGNAL_SET, pe))
TALLY_ISHMEMX_CALL(1, void, _signal_add, _signal_op, (uint64_t* sig_addr, uint64_t signal, int pe),
                   (sig_addr, signal, ISHMEM_SIGNAL_ADD, pe))

#ifdef SYCL_LANGUAGE_VERSION
// On a queue, a call that has a result stores it at `ret`. Each of these lists ends with a comma.
#define TALLY_ISHMEMX_RET_void
#define TALLY_ISHMEMX_RET_int int* ret,
#define TALLY_ISHMEMX_RET_size_t size_t* ret,
#define TALLY_ISHMEMX_RET_uint64_t uint64_t* ret,
#define TALLY_ISHMEMX_BEFORE(...) __VA_ARGS__,

#define TALLY_ISHMEMX_OUT_void static_cast<int*>(nullptr)
#define TALLY_ISHMEMX_OUT_int ret
#define TALLY_ISHMEMX_OUT_size_t ret
#define TALLY_ISHMEMX_OUT_uint64_t ret

#define TALLY_ISHMEMX_ON_QUEUE(bytes, result, name, op, parameters, arguments)                     \
  inline sycl::event ishmemx##name##_on_queue(TALLY_SHMEM_LIST parameters                          \
      TALLY_ISHMEMX_RET_##result const sycl::queue& q, const std::vector<sycl::event>& deps = {}) { \
    return tally_shmem::intel::enqueue(                                                            \
        TALLY_SHMEM_COMMAND(bytes, ishmemx##name##_on_queue, op, TALLY_SHMEM_LIST arguments),      \
        TALLY_ISHMEMX_OUT_##result, q, deps);                                                      \
  }
#define TALLY_ISHMEMX_BY_GROUP(bytes, result, name, op, parameters, arguments)                     \
  result ishmemx##name##_work_group(TALLY_SHMEM_LIST parameters const Group& group) {              \
    return tally_shmem::from_bits<result>(tally_shmem::intel::run_by_group(                        \
        TALLY_SHMEM_COMMAND(bytes, ishmemx##name##_work_group, op, TALLY_SHMEM_LIST arguments),    \
        group));                                                                                   \
  }
#define TALLY_ISHMEMX_FORMS(...) \
  TALLY_ISHMEMX_ON_QUEUE(__VA_ARGS__) template <class Group> TALLY_ISHMEMX_BY_GROUP(__VA_ARGS__)

#define TALLY_ISHMEMX_SYCL_CALL(bytes, result, name, op, parameters, arguments) \
  TALLY_ISHMEMX_FORMS(bytes, result, name, op, (TALLY_ISHMEMX_BEFORE parameters), arguments)
#define TALLY_ISHMEMX_SYCL_TEMPLATE(bytes, result, name, op, parameters, arguments)               \
  template <class T>                                                                              \
  TALLY_ISHMEMX_ON_QUEUE(bytes, result, name, op, (TALLY_ISHMEMX_BEFORE parameters), arguments)   \
  template <class T, class Group>                                                                 \
  TALLY_ISHMEMX_BY_GROUP(bytes, result, name, op, (TALLY_ISHMEMX_BEFORE parameters), arguments)
#define TALLY_ISHMEMX_TEAM_CALL(...) TALLY_ISHMEM_BOTH_FORMS(TALLY_ISHMEMX_SYCL_CALL, __VA_ARGS__)
#define TALLY_ISHMEMX_TEAM_TEMPLATE(...) TALLY_ISHMEM_BOTH_FORMS(TALLY_ISHMEMX_SYCL_TEMPLATE, __VA_ARGS__)

TALLY_ISHMEMX_FORMS(1, void, _fence, _quiet, (), (false))
TALLY_ISHMEMX_FORMS(1, void, _quiet, _quiet, (), (true))
TALLY_ISHMEMX_FORMS(1, void, _barrier_all, _barrier, (), (ISHMEM_TEAM_WORLD))
TALLY_ISHMEMX_FORMS(1, void, _sync_all, _sync, (), (ISHMEM_TEAM_WORLD))
TALLY_ISHMEMX_SYCL_CALL(1, int, _team_sync, _sync, (ishmem_team_t team), (team))
TALLY_ISHMEM_TRANSFERS_AND_WAITS(TALLY_ISHMEMX_SYCL_CALL, TALLY_ISHMEMX_SYCL_TEMPLATE)
TALLY_ISHMEMX_ALL_RUNS(TALLY_ISHMEMX_SYCL_CALL, TALLY_ISHMEMX_SYCL_TEMPLATE)
TALLY_ISHMEM_COLLECTIVES(TALLY_ISHMEMX_TEAM_CALL, TALLY_ISHMEMX_TEAM_TEMPLATE)
#endif
// clang-format on

// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)

#endif
