// Builds the command for each call of families.h. A builder's name is `on` and the generic name.
#ifndef TALLY_SHMEM_BUILDERS_H
#define TALLY_SHMEM_BUILDERS_H

#include "commands.h"
#include "families.h"

// NOLINTBEGIN(modernize-*, readability-non-const-parameter): C++11, and the specifications' types

// The command for an entry of a table. `name` is the call's whole name.
#define TALLY_SHMEM_COMMAND(bytes, name, op, ...) \
  tally_shmem::on##op(tally_shmem::origin{#name, bytes}, __VA_ARGS__)
// A list without its first item, which for a collective is the team.
#define TALLY_SHMEM_REST(first, ...) __VA_ARGS__

namespace tally_shmem {

// Transfers

TALLY_SHMEM_INLINE transfer moving(origin in, bool is_put, bool blocks, void* dest,
                                   const void* source, size_t nelems, int pe) {
  return {in, is_put, blocks, dest, source, nelems, 1, 1, 1, pe, false, 0, nullptr, 0};
}

TALLY_SHMEM_INLINE transfer strided(transfer plain, ptrdiff_t dst, ptrdiff_t sst, size_t run) {
  plain.dest_stride = dst;
  plain.source_stride = sst;
  plain.run = run;
  return plain;
}

TALLY_SHMEM_INLINE transfer signalled(transfer plain, uint64_t* sig_addr, uint64_t signal,
                                      int sig_op) {
  plain.signals = true;
  plain.sig_addr = sig_addr;
  plain.signal = signal;
  plain.sig_op = sig_op;
  return plain;
}

#define TALLY_SHMEM_BUILD_TRANSFERS(op, is_put)                                                   \
  TALLY_SHMEM_INLINE transfer on_##op(origin in, void* dest, const void* source, size_t nelems,   \
                                      int pe) {                                                   \
    return moving(in, is_put, true, dest, source, nelems, pe);                                    \
  }                                                                                               \
  TALLY_SHMEM_INLINE transfer on_##op##_nbi(origin in, void* dest, const void* source,            \
                                            size_t nelems, int pe) {                              \
    return moving(in, is_put, false, dest, source, nelems, pe);                                   \
  }                                                                                               \
  TALLY_SHMEM_INLINE transfer on_ib##op(origin in, void* dest, const void* source, ptrdiff_t dst, \
                                        ptrdiff_t sst, size_t bsize, size_t nblocks, int pe) {    \
    return strided(on_##op(in, dest, source, nblocks, pe), dst, sst, bsize);                      \
  }                                                                                               \
  TALLY_SHMEM_INLINE transfer on_i##op(origin in, void* dest, const void* source, ptrdiff_t dst,  \
                                       ptrdiff_t sst, size_t nelems, int pe) {                    \
    return on_ib##op(in, dest, source, dst, sst, 1, nelems, pe);                                  \
  }
TALLY_SHMEM_BUILD_TRANSFERS(put, true)
TALLY_SHMEM_BUILD_TRANSFERS(get, false)

TALLY_SHMEM_INLINE transfer on_put_signal(origin in, void* dest, const void* source, size_t nelems,
                                          uint64_t* sig_addr, uint64_t signal, int sig_op, int pe) {
  return signalled(on_put(in, dest, source, nelems, pe), sig_addr, signal, sig_op);
}

TALLY_SHMEM_INLINE transfer on_put_signal_nbi(origin in, void* dest, const void* source,
                                              size_t nelems, uint64_t* sig_addr, uint64_t signal,
                                              int sig_op, int pe) {
  return signalled(on_put_nbi(in, dest, source, nelems, pe), sig_addr, signal, sig_op);
}

TALLY_SHMEM_INLINE transfer on_signal_op(origin in, uint64_t* sig_addr, uint64_t signal, int sig_op,
                                         int pe) {
  return on_put_signal(in, nullptr, nullptr, 0, sig_addr, signal, sig_op, pe);
}

// Updates. They take up to two values, with the condition first.

TALLY_SHMEM_INLINE update updating(origin in, atomic_op op, bool fetches, const void* target,
                                   int pe) {
  return {in, op, fetches, target, 1, 0, pe, false, nullptr};  // to add no value is to increment
}

template <class T>
TALLY_SHMEM_INLINE update updating(origin in, atomic_op op, bool fetches, const T* target, T value,
                                   int pe) {
  return {in, op, fetches, target, bits_of(value), 0, pe, false, nullptr};
}

template <class T>
TALLY_SHMEM_INLINE update updating(origin in, atomic_op op, bool fetches, const T* target, T cond,
                                   T value, int pe) {
  return {in, op, fetches, target, bits_of(value), bits_of(cond), pe, false, nullptr};
}

#define TALLY_SHMEM_BUILD_UPDATE(name, op, fetches)                   \
  template <class... Arguments>                                       \
  TALLY_SHMEM_INLINE update on##name(origin in, Arguments... given) { \
    return updating(in, atomic_op::op, fetches, given...);            \
  }
#define TALLY_SHMEM_BUILD_FETCH(name, op)                                                \
  TALLY_SHMEM_BUILD_UPDATE(name, op, true)                                               \
  template <class... Arguments>                                                          \
  TALLY_SHMEM_INLINE update on##name##_nbi(origin in, void* fetch, Arguments... given) { \
    update command = on##name(in, given...);                                             \
    command.stores_result = true;                                                        \
    command.fetch = fetch;                                                               \
    return command;                                                                      \
  }
TALLY_SHMEM_BUILD_UPDATE(_p, set, false)
TALLY_SHMEM_BUILD_UPDATE(_g, read, true)
TALLY_SHMEM_BUILD_UPDATE(_atomic_set, set, false)
TALLY_SHMEM_BUILD_UPDATE(_atomic_add, add, false)
TALLY_SHMEM_BUILD_UPDATE(_atomic_inc, add, false)
TALLY_SHMEM_BUILD_UPDATE(_atomic_and, bit_and, false)
TALLY_SHMEM_BUILD_UPDATE(_atomic_or, bit_or, false)
TALLY_SHMEM_BUILD_UPDATE(_atomic_xor, bit_xor, false)
TALLY_SHMEM_BUILD_FETCH(_atomic_fetch, read)
TALLY_SHMEM_BUILD_FETCH(_atomic_swap, swap)
TALLY_SHMEM_BUILD_FETCH(_atomic_compare_swap, compare_swap)
TALLY_SHMEM_BUILD_FETCH(_atomic_fetch_add, add)
TALLY_SHMEM_BUILD_FETCH(_atomic_fetch_inc, add)
TALLY_SHMEM_BUILD_FETCH(_atomic_fetch_and, bit_and)
TALLY_SHMEM_BUILD_FETCH(_atomic_fetch_or, bit_or)
TALLY_SHMEM_BUILD_FETCH(_atomic_fetch_xor, bit_xor)

// Waits and tests

template <class T>
TALLY_SHMEM_INLINE watch watching(origin in, watch::goal wants, bool waits, const T* ivars,
                                  size_t nelems, size_t* indices, const int* status, int cmp,
                                  T value) {
  return {in,      wants,  waits, std::is_signed<T>::value, ivars, nelems,
          indices, status, cmp,   bits_of(value),           false, nullptr};
}

template <class T>
TALLY_SHMEM_INLINE watch watching(origin in, watch::goal wants, bool waits, const T* ivars,
                                  size_t nelems, size_t* indices, const int* status, int cmp,
                                  const T* values) {
  watch command = watching(in, wants, waits, ivars, nelems, indices, status, cmp, T());
  command.has_vector = true;
  command.cmp_values = values;
  return command;
}

#define TALLY_SHMEM_BUILD_WATCHES(name, suffix, waits)                                            \
  template <class T, class... Rest>                                                               \
  TALLY_SHMEM_INLINE watch on##name##_all##suffix(origin in, T* ivars, size_t n, Rest... rest) {  \
    return watching(in, watch::goal::all, waits, ivars, n, nullptr, rest...);                     \
  }                                                                                               \
  template <class T, class... Rest>                                                               \
  TALLY_SHMEM_INLINE watch on##name##_any##suffix(origin in, T* ivars, size_t n, Rest... rest) {  \
    return watching(in, watch::goal::any, waits, ivars, n, nullptr, rest...);                     \
  }                                                                                               \
  template <class T, class... Rest>                                                               \
  TALLY_SHMEM_INLINE watch on##name##_some##suffix(origin in, T* ivars, size_t n, Rest... rest) { \
    return watching(in, watch::goal::some, waits, ivars, n, rest...);                             \
  }
TALLY_SHMEM_BUILD_WATCHES(_wait_until, , true)
TALLY_SHMEM_BUILD_WATCHES(_wait_until, _vector, true)
TALLY_SHMEM_BUILD_WATCHES(_test, , false)
TALLY_SHMEM_BUILD_WATCHES(_test, _vector, false)

template <class T>
TALLY_SHMEM_INLINE watch on_wait_until(origin in, T* ivar, int cmp, T value) {
  return watching(in, watch::goal::one, true, ivar, 1, nullptr, nullptr, cmp, value);
}

template <class T>
TALLY_SHMEM_INLINE watch on_test(origin in, T* ivar, int cmp, T value) {
  return watching(in, watch::goal::one, false, ivar, 1, nullptr, nullptr, cmp, value);
}

template <class T>
TALLY_SHMEM_INLINE watch on_wait(origin in, T* ivar, T value) {
  return on_wait_until(in, ivar, not_equal, value);
}

TALLY_SHMEM_INLINE watch on_signal_wait_until(origin in, uint64_t* sig_addr, int cmp,
                                              uint64_t value) {
  return watching(in, watch::goal::value, true, sig_addr, 1, nullptr, nullptr, cmp, value);
}

// Collectives

TALLY_SHMEM_INLINE collective among(origin in, collective::kind what, int team,
                                    void* dest = nullptr, const void* source = nullptr,
                                    size_t nelems = 0, int root = 0) {
  return {in, what, team, dest, source, nelems, 1, 1, root, reduce_op(), number_kind()};
}

#define TALLY_SHMEM_BUILD_COLLECTIVE(name)                                 \
  template <class... Arguments>                                            \
  TALLY_SHMEM_INLINE collective on_##name(origin in, Arguments... given) { \
    return among(in, collective::kind::name, given...);                    \
  }
TALLY_SHMEM_BUILD_COLLECTIVE(sync)
TALLY_SHMEM_BUILD_COLLECTIVE(barrier)
TALLY_SHMEM_BUILD_COLLECTIVE(broadcast)
TALLY_SHMEM_BUILD_COLLECTIVE(collect)
TALLY_SHMEM_BUILD_COLLECTIVE(fcollect)
TALLY_SHMEM_BUILD_COLLECTIVE(alltoall)

TALLY_SHMEM_INLINE collective on_alltoalls(origin in, int team, void* dest, const void* source,
                                           ptrdiff_t dst, ptrdiff_t sst, size_t nelems) {
  collective command = on_alltoall(in, team, dest, source, nelems);
  command.dest_stride = dst;
  command.source_stride = sst;
  return command;
}

#define TALLY_SHMEM_BUILD_REDUCTION(name, what, operation)                               \
  template <class T>                                                                     \
  TALLY_SHMEM_INLINE collective on##name(origin in, int team, T* dest, const T* source,  \
                                         size_t nreduce) {                               \
    collective command = among(in, collective::kind::what, team, dest, source, nreduce); \
    command.op = reduce_op::operation;                                                   \
    command.numbers = kind_of<T>::value;                                                 \
    return command;                                                                      \
  }
#define TALLY_SHMEM_BUILD_REDUCTIONS(name, operation)           \
  TALLY_SHMEM_BUILD_REDUCTION(name##_reduce, reduce, operation) \
  TALLY_SHMEM_BUILD_REDUCTION(name##_reducescatter, reduce_scatter, operation)
TALLY_SHMEM_BUILD_REDUCTIONS(_and, bit_and)
TALLY_SHMEM_BUILD_REDUCTIONS(_or, bit_or)
TALLY_SHMEM_BUILD_REDUCTIONS(_xor, bit_xor)
TALLY_SHMEM_BUILD_REDUCTIONS(_max, max)
TALLY_SHMEM_BUILD_REDUCTIONS(_min, min)
TALLY_SHMEM_BUILD_REDUCTIONS(_sum, sum)
TALLY_SHMEM_BUILD_REDUCTIONS(_prod, prod)
TALLY_SHMEM_BUILD_REDUCTION(_sum_inscan, inscan, sum)
TALLY_SHMEM_BUILD_REDUCTION(_sum_exscan, exscan, sum)

TALLY_SHMEM_INLINE ordering on_quiet(origin in, bool completes) { return {in, completes}; }

}  // namespace tally_shmem
// NOLINTEND(modernize-*, readability-non-const-parameter)

#endif
