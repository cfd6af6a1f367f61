/* The type-generic calls, as C++ overloads. */
#ifndef TALLY_SHMEM_OVERLOADS_H
#define TALLY_SHMEM_OVERLOADS_H

#define TALLY_SHMEM_OVERLOAD(bytes, result, name, op, parameters, arguments) \
  inline result shmem##op parameters { return shmem##name arguments; }
#define TALLY_SHMEM_OVERLOAD_BOTH(bytes, result, name, op, parameters, arguments) \
  inline result shmem##op parameters { return shmem##name arguments; }            \
  inline result shmem##op TALLY_SHMEM_AFTER_CTX parameters {                      \
    return shmem_ctx##name(ctx, TALLY_SHMEM_LIST arguments);                      \
  }

/* Until OpenSHMEM 1.4, what a program waited on was volatile. */
#define TALLY_SHMEM_ON_VOLATILE(prefix, T, N)                           \
  inline void prefix##_wait_until(volatile T* ivar, int cmp, T value) { \
    shmem##N##_wait_until(const_cast<T*>(ivar), cmp, value);            \
  }                                                                     \
  inline void prefix##_wait(volatile T* ivar, T value) {                \
    shmem##N##_wait(const_cast<T*>(ivar), value);                       \
  }
#define TALLY_SHMEM_VOLATILE_WAITS(unused, T, N) \
  TALLY_SHMEM_ON_VOLATILE(shmem, T, N) TALLY_SHMEM_ON_VOLATILE(shmem##N, T, N)

/* NOLINTBEGIN(readability-identifier-naming): the specification's names */
extern "C++" {
inline int shmem_sync(shmem_team_t team) { return shmem_team_sync(team); }

/* clang-format off */
TALLY_SHMEM_RMA_DISTINCT(TALLY_SHMEM_TRANSFERS, TALLY_SHMEM_OVERLOAD_BOTH)
TALLY_SHMEM_EXTENDED_DISTINCT(TALLY_SHMEM_EXTENDED_ATOMICS, TALLY_SHMEM_OVERLOAD_BOTH)
TALLY_SHMEM_AMO_DISTINCT(TALLY_SHMEM_STANDARD_ATOMICS, TALLY_SHMEM_OVERLOAD_BOTH)
TALLY_SHMEM_BITWISE_DISTINCT(TALLY_SHMEM_BITWISE_ATOMICS, TALLY_SHMEM_OVERLOAD_BOTH)
TALLY_SHMEM_EXTENDED_DISTINCT(TALLY_SHMEM_OLD_EXTENDED_ATOMICS, TALLY_SHMEM_OVERLOAD)
TALLY_SHMEM_AMO_DISTINCT(TALLY_SHMEM_OLD_STANDARD_ATOMICS, TALLY_SHMEM_OVERLOAD)
TALLY_SHMEM_WAIT_DISTINCT(TALLY_SHMEM_SINGLE_WAITS, TALLY_SHMEM_OVERLOAD)
TALLY_SHMEM_WAIT_DISTINCT(TALLY_SHMEM_SET_WAITS, TALLY_SHMEM_OVERLOAD)
TALLY_SHMEM_WAIT_DISTINCT(TALLY_SHMEM_VOLATILE_WAITS, ~)
TALLY_SHMEM_RMA_DISTINCT(TALLY_SHMEM_COLLECTIVES, TALLY_SHMEM_OVERLOAD)
TALLY_SHMEM_MASK_DISTINCT(TALLY_SHMEM_MASK_REDUCTIONS, TALLY_SHMEM_OVERLOAD)
TALLY_SHMEM_RMA_DISTINCT(TALLY_SHMEM_ORDERED_REDUCTIONS, TALLY_SHMEM_OVERLOAD)
TALLY_SHMEM_SUM_DISTINCT(TALLY_SHMEM_SUM_REDUCTIONS, TALLY_SHMEM_OVERLOAD)
/* clang-format on */
}
/* NOLINTEND(readability-identifier-naming) */

#endif
