// NVSHMEM's and Intel SHMEM's thousands of calls, as five kinds of plain command. A call builds one
// with builders.h, and whoever can run it does: the calling kernel,
// a kernel of tally's, or a thread of the host.
//
// It is C++11, since those programs' build lines may ask for no more.
#ifndef TALLY_SHMEM_COMMANDS_H
#define TALLY_SHMEM_COMMANDS_H

// NOLINTBEGIN(modernize-*): it is C++11
#include <stddef.h>
#include <stdint.h>

#include <type_traits>

#ifdef __CUDACC__
#define TALLY_SHMEM_INLINE __host__ __device__ inline __attribute__((always_inline))
#else
#define TALLY_SHMEM_INLINE inline __attribute__((always_inline))
#endif
#define TALLY_SHMEM_API __attribute__((visibility("default")))

namespace tally_shmem {

enum class atomic_op : uint8_t { read, set, swap, compare_swap, add, bit_and, bit_or, bit_xor };
enum class reduce_op : uint8_t { bit_and, bit_or, bit_xor, max, min, sum, prod };
enum class number_kind : uint8_t { signed_integer, unsigned_integer, real, bfloat, complex };

// These have the values of shmem.h.
enum comparison : uint8_t { equal = 1, not_equal, greater, at_least, less, at_most };
enum signal_op : uint8_t { signal_set, signal_add };

// The teams that exist from the start, and how many a PE can be in.
enum : int8_t { no_team = -1, world_team, shared_team, node_team, same_rank_team };
constexpr int most_teams = 128;

template <number_kind Kind>
using kind = std::integral_constant<number_kind, Kind>;
template <class T, bool = std::is_integral<T>::value>
struct kind_of : kind<std::is_floating_point<T>::value ? number_kind::real : number_kind::complex> {
};
template <class T>
struct kind_of<T, true>
    : kind<std::is_signed<T>::value ? number_kind::signed_integer : number_kind::unsigned_integer> {
};

// A value of 8 bytes at most travels in the low bytes of a word.
template <class T>
TALLY_SHMEM_INLINE uint64_t bits_of(T value) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, static_cast<const void*>(&value), sizeof(T));
  return bits;
}

template <class T>
TALLY_SHMEM_INLINE T from_bits(uint64_t bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}
template <>
TALLY_SHMEM_INLINE void from_bits<void>(uint64_t /*bits*/) {}

// The program's call.
struct origin {
  const char* name;
  uint32_t width;  // of an element, in bytes
};

// A put or a get, and perhaps a signal after it.
struct transfer {
  origin in;
  bool is_put;
  bool blocks;
  void* dest;
  const void* source;
  size_t count;
  ptrdiff_t dest_stride;  // in elements
  ptrdiff_t source_stride;
  size_t run;  // elements at each step of the strides
  int pe;
  bool signals;
  int sig_op;
  uint64_t* sig_addr;
  uint64_t signal;
};

// A load, a store or an atomic on one element. Its result is the value from before.
struct update {
  origin in;
  atomic_op op;
  bool fetches;
  const void* target;
  uint64_t operand;
  uint64_t expected;
  int pe;
  bool stores_result;
  void* fetch;
};

// A wait or a test. Its result is the call's.
struct watch {
  enum class goal : uint8_t { one, value, all, any, some };

  origin in;
  goal wants;
  bool waits;
  bool is_signed;
  const void* ivars;
  size_t count;
  size_t* indices;
  const int* status;
  int cmp;
  uint64_t cmp_value;
  bool has_vector;
  const void* cmp_values;
};

struct collective {
  enum class kind : uint8_t {
    sync,
    barrier,
    broadcast,
    collect,
    fcollect,
    alltoall,
    reduce,
    reduce_scatter,
    inscan,
    exscan
  };

  origin in;
  kind what;
  int team;
  void* dest;
  const void* source;
  size_t count;
  ptrdiff_t dest_stride;
  ptrdiff_t source_stride;
  int root;
  reduce_op op;
  number_kind numbers;
};

TALLY_SHMEM_INLINE bool moves_data(const collective& c) {
  return c.what != collective::kind::sync && c.what != collective::kind::barrier;
}

TALLY_SHMEM_INLINE bool is_reduction(const collective& c) {
  return c.what == collective::kind::reduce || c.what == collective::kind::reduce_scatter;
}

// Completes the caller's earlier calls, or only orders them.
struct ordering {
  origin in;
  bool completes;
};

// Flipping the sign bit puts signed numbers in the order of unsigned ones.
TALLY_SHMEM_INLINE bool compare(uint64_t left, int cmp, uint64_t right, size_t width,
                                bool is_signed) {
  const uint64_t sign = is_signed ? uint64_t{1} << (8 * width - 1) : 0;
  if (left == right) return cmp == equal || cmp == at_least || cmp == at_most;
  if ((left ^ sign) < (right ^ sign)) return cmp == not_equal || cmp == less || cmp == at_most;
  return cmp == not_equal || cmp == greater || cmp == at_least;
}

TALLY_SHMEM_INLINE bool is_comparison(int cmp) { return cmp >= equal && cmp <= at_most; }

}  // namespace tally_shmem
// NOLINTEND(modernize-*)

#endif
