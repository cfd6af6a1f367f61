/* The type-generic calls of C11. */
#ifndef TALLY_SHMEM_GENERICS_H
#define TALLY_SHMEM_GENERICS_H

/* A compiler that names this has met a pointer to a type for which the call does not exist. */
void tally_shmem_has_no_such_call_for_this_type(void);

/* clang-format off */
#define TALLY_SHMEM_FIRST(first, ...) (first)
#define TALLY_SHMEM_SECOND(first, second, ...) (second)
#define TALLY_SHMEM_CASES_OF(T, call) T*: call, const T*: call, volatile T*: call,
#define TALLY_SHMEM_CASE(op, T, N) TALLY_SHMEM_CASES_OF(T, shmem##N##op)
#define TALLY_SHMEM_CTX_CASE(op, T, N) TALLY_SHMEM_CASES_OF(T, shmem_ctx##N##op)
#define TALLY_SHMEM_CASES(types, each, op) \
  TALLY_SHMEM##types(each, op) default: tally_shmem_has_no_such_call_for_this_type

#define TALLY_SHMEM_BY_FIRST(types, op, ...) \
  _Generic(TALLY_SHMEM_FIRST(__VA_ARGS__, 0), \
    TALLY_SHMEM_CASES(types, TALLY_SHMEM_CASE, op))(__VA_ARGS__)
#define TALLY_SHMEM_BY_SECOND(types, op, ...) \
  _Generic(TALLY_SHMEM_SECOND(__VA_ARGS__, 0), \
    TALLY_SHMEM_CASES(types, TALLY_SHMEM_CASE, op))(__VA_ARGS__)
#define TALLY_SHMEM_BY_CTX_OR_FIRST(types, op, ...)                          \
  _Generic(TALLY_SHMEM_FIRST(__VA_ARGS__, 0),                                \
    shmem_ctx_t: _Generic(TALLY_SHMEM_SECOND(__VA_ARGS__, 0),                \
                          TALLY_SHMEM_CASES(types, TALLY_SHMEM_CTX_CASE, op)), \
    TALLY_SHMEM_CASES(types, TALLY_SHMEM_CASE, op))(__VA_ARGS__)

#define shmem_sync(...) \
  _Generic(TALLY_SHMEM_FIRST(__VA_ARGS__, 0), \
    shmem_team_t: shmem_team_sync, default: shmem_sync)(__VA_ARGS__)
/* clang-format on */

#define shmem_p(...) TALLY_SHMEM_BY_CTX_OR_FIRST(_RMA_DISTINCT, _p, __VA_ARGS__)
#define shmem_g(...) TALLY_SHMEM_BY_CTX_OR_FIRST(_RMA_DISTINCT, _g, __VA_ARGS__)
#define shmem_put(...) TALLY_SHMEM_BY_CTX_OR_FIRST(_RMA_DISTINCT, _put, __VA_ARGS__)
#define shmem_get(...) TALLY_SHMEM_BY_CTX_OR_FIRST(_RMA_DISTINCT, _get, __VA_ARGS__)
#define shmem_put_nbi(...) TALLY_SHMEM_BY_CTX_OR_FIRST(_RMA_DISTINCT, _put_nbi, __VA_ARGS__)
#define shmem_get_nbi(...) TALLY_SHMEM_BY_CTX_OR_FIRST(_RMA_DISTINCT, _get_nbi, __VA_ARGS__)
#define shmem_put_signal(...) TALLY_SHMEM_BY_CTX_OR_FIRST(_RMA_DISTINCT, _put_signal, __VA_ARGS__)
#define shmem_put_signal_nbi(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_RMA_DISTINCT, _put_signal_nbi, __VA_ARGS__)
#define shmem_iput(...) TALLY_SHMEM_BY_CTX_OR_FIRST(_RMA_DISTINCT, _iput, __VA_ARGS__)
#define shmem_iget(...) TALLY_SHMEM_BY_CTX_OR_FIRST(_RMA_DISTINCT, _iget, __VA_ARGS__)

#define shmem_atomic_fetch(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_EXTENDED_DISTINCT, _atomic_fetch, __VA_ARGS__)
#define shmem_atomic_fetch_nbi(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_EXTENDED_DISTINCT, _atomic_fetch_nbi, __VA_ARGS__)
#define shmem_atomic_set(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_EXTENDED_DISTINCT, _atomic_set, __VA_ARGS__)
#define shmem_atomic_swap(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_EXTENDED_DISTINCT, _atomic_swap, __VA_ARGS__)
#define shmem_atomic_swap_nbi(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_EXTENDED_DISTINCT, _atomic_swap_nbi, __VA_ARGS__)

#define shmem_atomic_compare_swap(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_AMO_DISTINCT, _atomic_compare_swap, __VA_ARGS__)
#define shmem_atomic_compare_swap_nbi(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_AMO_DISTINCT, _atomic_compare_swap_nbi, __VA_ARGS__)
#define shmem_atomic_inc(...) TALLY_SHMEM_BY_CTX_OR_FIRST(_AMO_DISTINCT, _atomic_inc, __VA_ARGS__)
#define shmem_atomic_fetch_inc(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_AMO_DISTINCT, _atomic_fetch_inc, __VA_ARGS__)
#define shmem_atomic_fetch_inc_nbi(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_AMO_DISTINCT, _atomic_fetch_inc_nbi, __VA_ARGS__)
#define shmem_atomic_add(...) TALLY_SHMEM_BY_CTX_OR_FIRST(_AMO_DISTINCT, _atomic_add, __VA_ARGS__)
#define shmem_atomic_fetch_add(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_AMO_DISTINCT, _atomic_fetch_add, __VA_ARGS__)
#define shmem_atomic_fetch_add_nbi(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_AMO_DISTINCT, _atomic_fetch_add_nbi, __VA_ARGS__)

#define shmem_atomic_and(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_BITWISE_DISTINCT, _atomic_and, __VA_ARGS__)
#define shmem_atomic_fetch_and(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_BITWISE_DISTINCT, _atomic_fetch_and, __VA_ARGS__)
#define shmem_atomic_fetch_and_nbi(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_BITWISE_DISTINCT, _atomic_fetch_and_nbi, __VA_ARGS__)
#define shmem_atomic_or(...) TALLY_SHMEM_BY_CTX_OR_FIRST(_BITWISE_DISTINCT, _atomic_or, __VA_ARGS__)
#define shmem_atomic_fetch_or(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_BITWISE_DISTINCT, _atomic_fetch_or, __VA_ARGS__)
#define shmem_atomic_fetch_or_nbi(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_BITWISE_DISTINCT, _atomic_fetch_or_nbi, __VA_ARGS__)
#define shmem_atomic_xor(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_BITWISE_DISTINCT, _atomic_xor, __VA_ARGS__)
#define shmem_atomic_fetch_xor(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_BITWISE_DISTINCT, _atomic_fetch_xor, __VA_ARGS__)
#define shmem_atomic_fetch_xor_nbi(...) \
  TALLY_SHMEM_BY_CTX_OR_FIRST(_BITWISE_DISTINCT, _atomic_fetch_xor_nbi, __VA_ARGS__)

#define shmem_fetch(...) TALLY_SHMEM_BY_FIRST(_EXTENDED_DISTINCT, _fetch, __VA_ARGS__)
#define shmem_set(...) TALLY_SHMEM_BY_FIRST(_EXTENDED_DISTINCT, _set, __VA_ARGS__)
#define shmem_swap(...) TALLY_SHMEM_BY_FIRST(_EXTENDED_DISTINCT, _swap, __VA_ARGS__)
#define shmem_cswap(...) TALLY_SHMEM_BY_FIRST(_AMO_DISTINCT, _cswap, __VA_ARGS__)
#define shmem_inc(...) TALLY_SHMEM_BY_FIRST(_AMO_DISTINCT, _inc, __VA_ARGS__)
#define shmem_finc(...) TALLY_SHMEM_BY_FIRST(_AMO_DISTINCT, _finc, __VA_ARGS__)
#define shmem_add(...) TALLY_SHMEM_BY_FIRST(_AMO_DISTINCT, _add, __VA_ARGS__)
#define shmem_fadd(...) TALLY_SHMEM_BY_FIRST(_AMO_DISTINCT, _fadd, __VA_ARGS__)

#define shmem_wait_until(...) TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _wait_until, __VA_ARGS__)
#define shmem_test(...) TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _test, __VA_ARGS__)
#define shmem_wait(...) TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _wait, __VA_ARGS__)
#define shmem_wait_until_all(...) TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _wait_until_all, __VA_ARGS__)
#define shmem_wait_until_all_vector(...) \
  TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _wait_until_all_vector, __VA_ARGS__)
#define shmem_wait_until_any(...) TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _wait_until_any, __VA_ARGS__)
#define shmem_wait_until_any_vector(...) \
  TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _wait_until_any_vector, __VA_ARGS__)
#define shmem_wait_until_some(...) \
  TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _wait_until_some, __VA_ARGS__)
#define shmem_wait_until_some_vector(...) \
  TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _wait_until_some_vector, __VA_ARGS__)
#define shmem_test_all(...) TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _test_all, __VA_ARGS__)
#define shmem_test_all_vector(...) \
  TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _test_all_vector, __VA_ARGS__)
#define shmem_test_any(...) TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _test_any, __VA_ARGS__)
#define shmem_test_any_vector(...) \
  TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _test_any_vector, __VA_ARGS__)
#define shmem_test_some(...) TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _test_some, __VA_ARGS__)
#define shmem_test_some_vector(...) \
  TALLY_SHMEM_BY_FIRST(_WAIT_DISTINCT, _test_some_vector, __VA_ARGS__)

#define shmem_broadcast(...) TALLY_SHMEM_BY_SECOND(_RMA_DISTINCT, _broadcast, __VA_ARGS__)
#define shmem_collect(...) TALLY_SHMEM_BY_SECOND(_RMA_DISTINCT, _collect, __VA_ARGS__)
#define shmem_fcollect(...) TALLY_SHMEM_BY_SECOND(_RMA_DISTINCT, _fcollect, __VA_ARGS__)
#define shmem_alltoall(...) TALLY_SHMEM_BY_SECOND(_RMA_DISTINCT, _alltoall, __VA_ARGS__)
#define shmem_alltoalls(...) TALLY_SHMEM_BY_SECOND(_RMA_DISTINCT, _alltoalls, __VA_ARGS__)
#define shmem_max_reduce(...) TALLY_SHMEM_BY_SECOND(_RMA_DISTINCT, _max_reduce, __VA_ARGS__)
#define shmem_min_reduce(...) TALLY_SHMEM_BY_SECOND(_RMA_DISTINCT, _min_reduce, __VA_ARGS__)
#define shmem_sum_reduce(...) TALLY_SHMEM_BY_SECOND(_SUM_DISTINCT, _sum_reduce, __VA_ARGS__)
#define shmem_prod_reduce(...) TALLY_SHMEM_BY_SECOND(_SUM_DISTINCT, _prod_reduce, __VA_ARGS__)
#define shmem_and_reduce(...) TALLY_SHMEM_BY_SECOND(_MASK_DISTINCT, _and_reduce, __VA_ARGS__)
#define shmem_or_reduce(...) TALLY_SHMEM_BY_SECOND(_MASK_DISTINCT, _or_reduce, __VA_ARGS__)
#define shmem_xor_reduce(...) TALLY_SHMEM_BY_SECOND(_MASK_DISTINCT, _xor_reduce, __VA_ARGS__)

#endif
