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

/* std::complex is laid out as C's complex numbers are. A template needs no <complex>. */
#define TALLY_SHMEM_ON_STD_COMPLEX(T, N, op)                                                      \
  template <template <class> class Complex>                                                       \
  int shmem##N##op##_reduce(shmem_team_t team, Complex<T>* dest, const Complex<T>* source,        \
                            size_t nreduce) {                                                     \
    return shmem##N##op##_reduce(team, reinterpret_cast<tally_shmem##N*>(dest),                   \
                                 reinterpret_cast<const tally_shmem##N*>(source), nreduce);       \
  }                                                                                               \
  template <template <class> class Complex>                                                       \
  int shmem##op##_reduce(shmem_team_t team, Complex<T>* dest, const Complex<T>* source,           \
                         size_t nreduce) {                                                        \
    return shmem##N##op##_reduce(team, dest, source, nreduce);                                    \
  }                                                                                               \
  template <template <class> class Complex>                                                       \
  void shmem##N##op##_to_all(Complex<T>* dest, const Complex<T>* source, int nreduce,             \
                             int PE_start, int logPE_stride, int PE_size, Complex<T>* pWrk,       \
                             long* pSync) {                                                       \
    shmem##N##op##_to_all(reinterpret_cast<tally_shmem##N*>(dest),                                \
                          reinterpret_cast<const tally_shmem##N*>(source), nreduce, PE_start,     \
                          logPE_stride, PE_size, reinterpret_cast<tally_shmem##N*>(pWrk), pSync); \
  }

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
TALLY_SHMEM_ON_STD_COMPLEX(float, _complexf, _sum)
TALLY_SHMEM_ON_STD_COMPLEX(float, _complexf, _prod)
TALLY_SHMEM_ON_STD_COMPLEX(double, _complexd, _sum)
TALLY_SHMEM_ON_STD_COMPLEX(double, _complexd, _prod)
/* clang-format on */
}
/* NOLINTEND(readability-identifier-naming) */

#endif
