/* The calls that exist for many types. Declarations, overloads and definitions all come from here.
 *
 * An entry is F(bytes in an element, result, name, generic name, parameters, arguments), where both
 * names follow "shmem". So with T = int and N = _int, the first is shmem_int_p, or just shmem_p. */
#ifndef TALLY_SHMEM_FAMILIES_H
#define TALLY_SHMEM_FAMILIES_H

#include "types.h"

#define TALLY_SHMEM_AFTER_CTX(...) (shmem_ctx_t ctx, __VA_ARGS__)
#define TALLY_SHMEM_LIST(...) __VA_ARGS__

/* clang-format off */
/* Each call from here to the bitwise atomics also has a form that takes a context first. */
#define TALLY_SHMEM_TRANSFERS(F, T, N) \
  TALLY_SHMEM_WORD_TRANSFERS(F, T, N) TALLY_SHMEM_ARRAY_TRANSFERS(F, T, N)

#define TALLY_SHMEM_WORD_TRANSFERS(F, T, N)                                    \
  F(sizeof(T), void, N##_p, _p, (T* dest, T value, int pe), (dest, value, pe)) \
  F(sizeof(T), T, N##_g, _g, (const T* source, int pe), (source, pe))

#define TALLY_SHMEM_ARRAY_TRANSFERS(F, T, N)                                                   \
  F(sizeof(T), void, N##_put, _put, (T* dest, const T* source, size_t nelems, int pe),         \
    (dest, source, nelems, pe))                                                                \
  F(sizeof(T), void, N##_get, _get, (T* dest, const T* source, size_t nelems, int pe),         \
    (dest, source, nelems, pe))                                                                \
  F(sizeof(T), void, N##_put_nbi, _put_nbi, (T* dest, const T* source, size_t nelems, int pe), \
    (dest, source, nelems, pe))                                                                \
  F(sizeof(T), void, N##_get_nbi, _get_nbi, (T* dest, const T* source, size_t nelems, int pe), \
    (dest, source, nelems, pe))                                                                \
  F(sizeof(T), void, N##_put_signal, _put_signal,                                              \
    (T* dest, const T* source, size_t nelems, uint64_t* sig_addr, uint64_t signal, int sig_op, \
     int pe),                                                                                  \
    (dest, source, nelems, sig_addr, signal, sig_op, pe))                                      \
  F(sizeof(T), void, N##_put_signal_nbi, _put_signal_nbi,                                      \
    (T* dest, const T* source, size_t nelems, uint64_t* sig_addr, uint64_t signal, int sig_op, \
     int pe),                                                                                  \
    (dest, source, nelems, sig_addr, signal, sig_op, pe))                                      \
  F(sizeof(T), void, N##_iput, _iput,                                                          \
    (T* dest, const T* source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe),           \
    (dest, source, dst, sst, nelems, pe))                                                      \
  F(sizeof(T), void, N##_iget, _iget,                                                          \
    (T* dest, const T* source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe),           \
    (dest, source, dst, sst, nelems, pe))

#define TALLY_SHMEM_BLOCK_TRANSFERS(F, B, S)                                                   \
  F(B, void, _put##S, _put, (void* dest, const void* source, size_t nelems, int pe),           \
    (dest, source, nelems, pe))                                                                \
  F(B, void, _get##S, _get, (void* dest, const void* source, size_t nelems, int pe),           \
    (dest, source, nelems, pe))                                                                \
  F(B, void, _put##S##_nbi, _put_nbi, (void* dest, const void* source, size_t nelems, int pe), \
    (dest, source, nelems, pe))                                                                \
  F(B, void, _get##S##_nbi, _get_nbi, (void* dest, const void* source, size_t nelems, int pe), \
    (dest, source, nelems, pe))                                                                \
  F(B, void, _put##S##_signal, _put_signal,                                                    \
    (void* dest, const void* source, size_t nelems, uint64_t* sig_addr, uint64_t signal,       \
     int sig_op, int pe),                                                                      \
    (dest, source, nelems, sig_addr, signal, sig_op, pe))                                      \
  F(B, void, _put##S##_signal_nbi, _put_signal_nbi,                                            \
    (void* dest, const void* source, size_t nelems, uint64_t* sig_addr, uint64_t signal,       \
     int sig_op, int pe),                                                                      \
    (dest, source, nelems, sig_addr, signal, sig_op, pe))

#define TALLY_SHMEM_STRIDED_TRANSFERS(F, B, S)                                             \
  F(B, void, _iput##S, _iput,                                                              \
    (void* dest, const void* source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe), \
    (dest, source, dst, sst, nelems, pe))                                                  \
  F(B, void, _iget##S, _iget,                                                              \
    (void* dest, const void* source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe), \
    (dest, source, dst, sst, nelems, pe))

#define TALLY_SHMEM_EXTENDED_ATOMICS(F, T, N)                                                      \
  F(sizeof(T), T, N##_atomic_fetch, _atomic_fetch, (const T* source, int pe), (source, pe))        \
  F(sizeof(T), void, N##_atomic_fetch_nbi, _atomic_fetch_nbi, (T* fetch, const T* source, int pe), \
    (fetch, source, pe))                                                                           \
  F(sizeof(T), void, N##_atomic_set, _atomic_set, (T* dest, T value, int pe), (dest, value, pe))   \
  F(sizeof(T), T, N##_atomic_swap, _atomic_swap, (T* dest, T value, int pe), (dest, value, pe))    \
  F(sizeof(T), void, N##_atomic_swap_nbi, _atomic_swap_nbi, (T* fetch, T* dest, T value, int pe),  \
    (fetch, dest, value, pe))

#define TALLY_SHMEM_STANDARD_ATOMICS(F, T, N)                                                      \
  F(sizeof(T), T, N##_atomic_compare_swap, _atomic_compare_swap,                                   \
    (T* dest, T cond, T value, int pe), (dest, cond, value, pe))                                   \
  F(sizeof(T), void, N##_atomic_compare_swap_nbi, _atomic_compare_swap_nbi,                        \
    (T* fetch, T* dest, T cond, T value, int pe), (fetch, dest, cond, value, pe))                  \
  F(sizeof(T), void, N##_atomic_inc, _atomic_inc, (T* dest, int pe), (dest, pe))                   \
  F(sizeof(T), T, N##_atomic_fetch_inc, _atomic_fetch_inc, (T* dest, int pe), (dest, pe))          \
  F(sizeof(T), void, N##_atomic_fetch_inc_nbi, _atomic_fetch_inc_nbi, (T* fetch, T* dest, int pe), \
    (fetch, dest, pe))                                                                             \
  F(sizeof(T), void, N##_atomic_add, _atomic_add, (T* dest, T value, int pe), (dest, value, pe))   \
  F(sizeof(T), T, N##_atomic_fetch_add, _atomic_fetch_add, (T* dest, T value, int pe),             \
    (dest, value, pe))                                                                             \
  F(sizeof(T), void, N##_atomic_fetch_add_nbi, _atomic_fetch_add_nbi,                              \
    (T* fetch, T* dest, T value, int pe), (fetch, dest, value, pe))

#define TALLY_SHMEM_BITWISE_ATOMICS(F, T, N)                                                     \
  F(sizeof(T), void, N##_atomic_and, _atomic_and, (T* dest, T value, int pe), (dest, value, pe)) \
  F(sizeof(T), T, N##_atomic_fetch_and, _atomic_fetch_and, (T* dest, T value, int pe),           \
    (dest, value, pe))                                                                           \
  F(sizeof(T), void, N##_atomic_fetch_and_nbi, _atomic_fetch_and_nbi,                            \
    (T* fetch, T* dest, T value, int pe), (fetch, dest, value, pe))                              \
  F(sizeof(T), void, N##_atomic_or, _atomic_or, (T* dest, T value, int pe), (dest, value, pe))   \
  F(sizeof(T), T, N##_atomic_fetch_or, _atomic_fetch_or, (T* dest, T value, int pe),             \
    (dest, value, pe))                                                                           \
  F(sizeof(T), void, N##_atomic_fetch_or_nbi, _atomic_fetch_or_nbi,                              \
    (T* fetch, T* dest, T value, int pe), (fetch, dest, value, pe))                              \
  F(sizeof(T), void, N##_atomic_xor, _atomic_xor, (T* dest, T value, int pe), (dest, value, pe)) \
  F(sizeof(T), T, N##_atomic_fetch_xor, _atomic_fetch_xor, (T* dest, T value, int pe),           \
    (dest, value, pe))                                                                           \
  F(sizeof(T), void, N##_atomic_fetch_xor_nbi, _atomic_fetch_xor_nbi,                            \
    (T* fetch, T* dest, T value, int pe), (fetch, dest, value, pe))

/* The rest have no context. The last of these three is deprecated. */
#define TALLY_SHMEM_SINGLE_WAITS(F, T, N)                                                     \
  F(sizeof(T), void, N##_wait_until, _wait_until, (T* ivar, int cmp, T cmp_value),            \
    (ivar, cmp, cmp_value))                                                                   \
  F(sizeof(T), int, N##_test, _test, (T* ivar, int cmp, T cmp_value), (ivar, cmp, cmp_value)) \
  F(sizeof(T), void, N##_wait, _wait, (T* ivar, T cmp_value), (ivar, cmp_value))

#define TALLY_SHMEM_SET_WAITS(F, T, N) TALLY_SHMEM_SET_WAITS_FOR(F, T, N, T)
/* V is T or const T. */
#define TALLY_SHMEM_SET_WAITS_FOR(F, T, N, V)                                              \
  F(sizeof(T), void, N##_wait_until_all, _wait_until_all,                                  \
    (T* ivars, size_t nelems, const int* status, int cmp, T cmp_value),                    \
    (ivars, nelems, status, cmp, cmp_value))                                               \
  F(sizeof(T), void, N##_wait_until_all_vector, _wait_until_all_vector,                    \
    (T* ivars, size_t nelems, const int* status, int cmp, V* cmp_values),                  \
    (ivars, nelems, status, cmp, cmp_values))                                              \
  F(sizeof(T), size_t, N##_wait_until_any, _wait_until_any,                                \
    (T* ivars, size_t nelems, const int* status, int cmp, T cmp_value),                    \
    (ivars, nelems, status, cmp, cmp_value))                                               \
  F(sizeof(T), size_t, N##_wait_until_any_vector, _wait_until_any_vector,                  \
    (T* ivars, size_t nelems, const int* status, int cmp, V* cmp_values),                  \
    (ivars, nelems, status, cmp, cmp_values))                                              \
  F(sizeof(T), size_t, N##_wait_until_some, _wait_until_some,                              \
    (T* ivars, size_t nelems, size_t* indices, const int* status, int cmp, T cmp_value),   \
    (ivars, nelems, indices, status, cmp, cmp_value))                                      \
  F(sizeof(T), size_t, N##_wait_until_some_vector, _wait_until_some_vector,                \
    (T* ivars, size_t nelems, size_t* indices, const int* status, int cmp, V* cmp_values), \
    (ivars, nelems, indices, status, cmp, cmp_values))                                     \
  F(sizeof(T), int, N##_test_all, _test_all,                                               \
    (T* ivars, size_t nelems, const int* status, int cmp, T cmp_value),                    \
    (ivars, nelems, status, cmp, cmp_value))                                               \
  F(sizeof(T), int, N##_test_all_vector, _test_all_vector,                                 \
    (T* ivars, size_t nelems, const int* status, int cmp, V* cmp_values),                  \
    (ivars, nelems, status, cmp, cmp_values))                                              \
  F(sizeof(T), size_t, N##_test_any, _test_any,                                            \
    (T* ivars, size_t nelems, const int* status, int cmp, T cmp_value),                    \
    (ivars, nelems, status, cmp, cmp_value))                                               \
  F(sizeof(T), size_t, N##_test_any_vector, _test_any_vector,                              \
    (T* ivars, size_t nelems, const int* status, int cmp, V* cmp_values),                  \
    (ivars, nelems, status, cmp, cmp_values))                                              \
  F(sizeof(T), size_t, N##_test_some, _test_some,                                          \
    (T* ivars, size_t nelems, size_t* indices, const int* status, int cmp, T cmp_value),   \
    (ivars, nelems, indices, status, cmp, cmp_value))                                      \
  F(sizeof(T), size_t, N##_test_some_vector, _test_some_vector,                            \
    (T* ivars, size_t nelems, size_t* indices, const int* status, int cmp, V* cmp_values), \
    (ivars, nelems, indices, status, cmp, cmp_values))

#define TALLY_SHMEM_COLLECTIVES(F, T, N)                                                        \
  F(sizeof(T), int, N##_broadcast, _broadcast,                                                  \
    (shmem_team_t team, T* dest, const T* source, size_t nelems, int PE_root),                  \
    (team, dest, source, nelems, PE_root))                                                      \
  F(sizeof(T), int, N##_collect, _collect,                                                      \
    (shmem_team_t team, T* dest, const T* source, size_t nelems), (team, dest, source, nelems)) \
  F(sizeof(T), int, N##_fcollect, _fcollect,                                                    \
    (shmem_team_t team, T* dest, const T* source, size_t nelems), (team, dest, source, nelems)) \
  F(sizeof(T), int, N##_alltoall, _alltoall,                                                    \
    (shmem_team_t team, T* dest, const T* source, size_t nelems), (team, dest, source, nelems)) \
  F(sizeof(T), int, N##_alltoalls, _alltoalls,                                                  \
    (shmem_team_t team, T* dest, const T* source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems), \
    (team, dest, source, dst, sst, nelems))

#define TALLY_SHMEM_BYTE_COLLECTIVES(F)                                               \
  F(1, int, _broadcastmem, _broadcast,                                                \
    (shmem_team_t team, void* dest, const void* source, size_t nelems, int PE_root),  \
    (team, dest, source, nelems, PE_root))                                            \
  F(1, int, _collectmem, _collect,                                                    \
    (shmem_team_t team, void* dest, const void* source, size_t nelems),               \
    (team, dest, source, nelems))                                                     \
  F(1, int, _fcollectmem, _fcollect,                                                  \
    (shmem_team_t team, void* dest, const void* source, size_t nelems),               \
    (team, dest, source, nelems))                                                     \
  F(1, int, _alltoallmem, _alltoall,                                                  \
    (shmem_team_t team, void* dest, const void* source, size_t nelems),               \
    (team, dest, source, nelems))                                                     \
  F(1, int, _alltoallsmem, _alltoalls,                                                \
    (shmem_team_t team, void* dest, const void* source, ptrdiff_t dst, ptrdiff_t sst, \
     size_t nelems),                                                                  \
    (team, dest, source, dst, sst, nelems))

#define TALLY_SHMEM_REDUCTION(F, T, N, op)       \
  F(sizeof(T), int, N##op##_reduce, op##_reduce, \
    (shmem_team_t team, T* dest, const T* source, size_t nreduce), (team, dest, source, nreduce))

#define TALLY_SHMEM_MASK_REDUCTIONS(F, T, N) \
  TALLY_SHMEM_REDUCTION(F, T, N, _and)       \
  TALLY_SHMEM_REDUCTION(F, T, N, _or)        \
  TALLY_SHMEM_REDUCTION(F, T, N, _xor)

#define TALLY_SHMEM_ORDERED_REDUCTIONS(F, T, N) \
  TALLY_SHMEM_REDUCTION(F, T, N, _max)          \
  TALLY_SHMEM_REDUCTION(F, T, N, _min)

#define TALLY_SHMEM_SUM_REDUCTIONS(F, T, N) \
  TALLY_SHMEM_REDUCTION(F, T, N, _sum)      \
  TALLY_SHMEM_REDUCTION(F, T, N, _prod)

/* Deprecated: the older names of atomics, and collectives over an active set. */
/* The specification has these for fewer types than their successors, but programs use them all. */
#define TALLY_SHMEM_OLD_EXTENDED_ATOMICS(F, T, N)                                  \
  F(sizeof(T), T, N##_fetch, _fetch, (const T* source, int pe), (source, pe))      \
  F(sizeof(T), void, N##_set, _set, (T* dest, T value, int pe), (dest, value, pe)) \
  F(sizeof(T), T, N##_swap, _swap, (T* dest, T value, int pe), (dest, value, pe))

#define TALLY_SHMEM_OLD_STANDARD_ATOMICS(F, T, N)                                                 \
  F(sizeof(T), T, N##_cswap, _cswap, (T* dest, T cond, T value, int pe), (dest, cond, value, pe)) \
  F(sizeof(T), void, N##_inc, _inc, (T* dest, int pe), (dest, pe))                                \
  F(sizeof(T), T, N##_finc, _finc, (T* dest, int pe), (dest, pe))                                 \
  F(sizeof(T), void, N##_add, _add, (T* dest, T value, int pe), (dest, value, pe))                \
  F(sizeof(T), T, N##_fadd, _fadd, (T* dest, T value, int pe), (dest, value, pe))

#define TALLY_SHMEM_OLD_BARRIERS(F)                                                          \
  F(1, void, _barrier, _barrier, (int PE_start, int logPE_stride, int PE_size, long* pSync), \
    (PE_start, logPE_stride, PE_size, pSync))                                                \
  F(1, void, _sync, _sync, (int PE_start, int logPE_stride, int PE_size, long* pSync),       \
    (PE_start, logPE_stride, PE_size, pSync))

#define TALLY_SHMEM_OLD_COLLECTIVES(F, B, S)                                                     \
  F(B, void, _broadcast##S, _broadcast,                                                          \
    (void* dest, const void* source, size_t nelems, int PE_root, int PE_start, int logPE_stride, \
     int PE_size, long* pSync),                                                                  \
    (dest, source, nelems, PE_root, PE_start, logPE_stride, PE_size, pSync))                     \
  F(B, void, _collect##S, _collect,                                                              \
    (void* dest, const void* source, size_t nelems, int PE_start, int logPE_stride, int PE_size, \
     long* pSync),                                                                               \
    (dest, source, nelems, PE_start, logPE_stride, PE_size, pSync))                              \
  F(B, void, _fcollect##S, _fcollect,                                                            \
    (void* dest, const void* source, size_t nelems, int PE_start, int logPE_stride, int PE_size, \
     long* pSync),                                                                               \
    (dest, source, nelems, PE_start, logPE_stride, PE_size, pSync))                              \
  F(B, void, _alltoall##S, _alltoall,                                                            \
    (void* dest, const void* source, size_t nelems, int PE_start, int logPE_stride, int PE_size, \
     long* pSync),                                                                               \
    (dest, source, nelems, PE_start, logPE_stride, PE_size, pSync))                              \
  F(B, void, _alltoalls##S, _alltoalls,                                                          \
    (void* dest, const void* source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int PE_start,  \
     int logPE_stride, int PE_size, long* pSync),                                                \
    (dest, source, dst, sst, nelems, PE_start, logPE_stride, PE_size, pSync))

#define TALLY_SHMEM_TO_ALL(F, T, N, op)                                                           \
  F(sizeof(T), void, N##op##_to_all, op##_to_all,                                                 \
    (T* dest, const T* source, int nreduce, int PE_start, int logPE_stride, int PE_size, T* pWrk, \
     long* pSync),                                                                                \
    (dest, source, nreduce, PE_start, logPE_stride, PE_size, pWrk, pSync))

#define TALLY_SHMEM_MASK_TO_ALL(F, T, N) \
  TALLY_SHMEM_TO_ALL(F, T, N, _and)      \
  TALLY_SHMEM_TO_ALL(F, T, N, _or)       \
  TALLY_SHMEM_TO_ALL(F, T, N, _xor)

#define TALLY_SHMEM_ORDERED_TO_ALL(F, T, N) \
  TALLY_SHMEM_TO_ALL(F, T, N, _max)         \
  TALLY_SHMEM_TO_ALL(F, T, N, _min)

#define TALLY_SHMEM_SUM_TO_ALL(F, T, N) \
  TALLY_SHMEM_TO_ALL(F, T, N, _sum)     \
  TALLY_SHMEM_TO_ALL(F, T, N, _prod)

/* Before C11, these three names stood for the calls on long. C++ has them as overloads. */
#define TALLY_SHMEM_LONG_CALLS(F)                                                          \
  F(sizeof(long), long, _swap, _swap, (long* dest, long value, int pe), (dest, value, pe)) \
  F(sizeof(long), void, _wait, _wait, (long* ivar, long cmp_value), (ivar, cmp_value))     \
  F(sizeof(long), void, _wait_until, _wait_until, (long* ivar, int cmp, long cmp_value),   \
    (ivar, cmp, cmp_value))

/* Each family with its types. C takes the calls that have a context form, and F the others. */
#define TALLY_SHMEM_ALL_TRANSFERS(C) \
  TALLY_SHMEM_RMA_TYPES(TALLY_SHMEM_TRANSFERS, C) TALLY_SHMEM_SIZED_TRANSFERS(C)

#define TALLY_SHMEM_SIZED_TRANSFERS(C)                \
  TALLY_SHMEM_SIZES(TALLY_SHMEM_BLOCK_TRANSFERS, C)   \
  TALLY_SHMEM_SIZES(TALLY_SHMEM_STRIDED_TRANSFERS, C) \
  TALLY_SHMEM_BLOCK_TRANSFERS(C, 1, mem)

#define TALLY_SHMEM_ATOMICS(C)                                \
  TALLY_SHMEM_EXTENDED_TYPES(TALLY_SHMEM_EXTENDED_ATOMICS, C) \
  TALLY_SHMEM_AMO_TYPES(TALLY_SHMEM_STANDARD_ATOMICS, C)      \
  TALLY_SHMEM_BITWISE_TYPES(TALLY_SHMEM_BITWISE_ATOMICS, C)

#define TALLY_SHMEM_ALL_ATOMICS(F, C)                             \
  TALLY_SHMEM_ATOMICS(C)                                          \
  TALLY_SHMEM_EXTENDED_TYPES(TALLY_SHMEM_OLD_EXTENDED_ATOMICS, F) \
  TALLY_SHMEM_AMO_TYPES(TALLY_SHMEM_OLD_STANDARD_ATOMICS, F)

#define TALLY_SHMEM_ALL_WAITS(F)                      \
  TALLY_SHMEM_WAIT_TYPES(TALLY_SHMEM_SINGLE_WAITS, F) \
  TALLY_SHMEM_WAIT_TYPES(TALLY_SHMEM_SET_WAITS, F)

#define TALLY_SHMEM_ALL_COLLECTIVES(F)                     \
  TALLY_SHMEM_RMA_TYPES(TALLY_SHMEM_COLLECTIVES, F)        \
  TALLY_SHMEM_BYTE_COLLECTIVES(F)                          \
  TALLY_SHMEM_MASK_TYPES(TALLY_SHMEM_MASK_REDUCTIONS, F)   \
  TALLY_SHMEM_RMA_TYPES(TALLY_SHMEM_ORDERED_REDUCTIONS, F) \
  TALLY_SHMEM_SUM_TYPES(TALLY_SHMEM_SUM_REDUCTIONS, F)     \
  TALLY_SHMEM_OLD_BARRIERS(F)                              \
  TALLY_SHMEM_WORD_SIZES(TALLY_SHMEM_OLD_COLLECTIVES, F)   \
  TALLY_SHMEM_OLD_MASK(TALLY_SHMEM_MASK_TO_ALL, F)         \
  TALLY_SHMEM_OLD_ORDERED(TALLY_SHMEM_ORDERED_TO_ALL, F)   \
  TALLY_SHMEM_OLD_SUM(TALLY_SHMEM_SUM_TO_ALL, F)

#ifdef __cplusplus
#define TALLY_SHMEM_ONLY_IN_C(F)
#else
#define TALLY_SHMEM_ONLY_IN_C(F) TALLY_SHMEM_LONG_CALLS(F)
#endif

#define TALLY_SHMEM_ALL(F, C)                                                         \
  TALLY_SHMEM_ALL_TRANSFERS(C) TALLY_SHMEM_ALL_ATOMICS(F, C) TALLY_SHMEM_ALL_WAITS(F) \
  TALLY_SHMEM_ALL_COLLECTIVES(F) TALLY_SHMEM_ONLY_IN_C(F)
/* clang-format on */

#endif
