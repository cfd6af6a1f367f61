// A kernel's loads, stores and atomics, and the threads that share a call.
#ifndef TALLY_SHMEM_GPU_MEMORY_CUH
#define TALLY_SHMEM_GPU_MEMORY_CUH

#include "state.h"

// NOLINTBEGIN(modernize-*): it is C++11

#define TALLY_SHMEM_DEVICE __device__ inline __attribute__((always_inline))
// For long or rare paths. As a static function, it obeys its callers' limits on registers.
//
// A kernel needs as many registers as its deepest chain of calls, even one that it never makes, and
// with more than 64 it cannot have blocks of 1,024 threads. So these functions keep what must
// outlast a call in a struct on the stack, and only the innermost do arithmetic.
#define TALLY_SHMEM_APART static __device__ __noinline__ TALLY_SHMEM_LEAN __attribute__((unused))
// With -rdc=true, each function would otherwise take up to three times as many. CUDA 13 has this.
#if defined(__NVCC__) && defined(__CUDACC_RDC__) && defined(__local_maxnreg__)
#define TALLY_SHMEM_LEAN __local_maxnreg__(32)
#else
#define TALLY_SHMEM_LEAN
#endif

namespace tally_shmem {
namespace gpu {

// The threads that make one call together.
struct crew {
  // The threads of a grid cannot wait for each other, so a grid runs only what needs no waiting.
  enum class scope : uint8_t { thread, warp, block, grid };

  scope span;
  uint32_t rank;
  uint32_t size;

  TALLY_SHMEM_DEVICE void sync() const {
    if (span == scope::block) __syncthreads();
    if (span == scope::warp) __syncwarp(~0U >> (32 - size));
  }
};

TALLY_SHMEM_DEVICE crew this_thread() { return {crew::scope::thread, 0, 1}; }

TALLY_SHMEM_DEVICE crew this_block() {
  return {crew::scope::block, threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z),
          blockDim.x * blockDim.y * blockDim.z};
}

// A block's last warp may be short.
TALLY_SHMEM_DEVICE crew this_warp() {
  const crew block = this_block();
  const uint32_t from_warp_on = block.size - block.rank / 32 * 32;
  return {crew::scope::warp, block.rank % 32, from_warp_on < 32 ? from_warp_on : 32};
}

template <class T>
TALLY_SHMEM_DEVICE T fresh(const T& shared) {
  return *static_cast<const volatile T*>(&shared);
}

template <class T>
TALLY_SHMEM_DEVICE void publish(T& shared, T value) {
  *static_cast<volatile T*>(&shared) = value;
}

TALLY_SHMEM_DEVICE uint64_t load_word(const void* from, size_t width) {
  if (width == 8) return fresh(*static_cast<const uint64_t*>(from));
  if (width == 4) return fresh(*static_cast<const uint32_t*>(from));
  if (width == 2) return fresh(*static_cast<const uint16_t*>(from));
  return fresh(*static_cast<const uint8_t*>(from));
}

TALLY_SHMEM_DEVICE void store_word(void* to, size_t width, uint64_t bits) {
  if (width == 8) publish(*static_cast<uint64_t*>(to), bits);
  if (width == 4) publish(*static_cast<uint32_t*>(to), static_cast<uint32_t>(bits));
  if (width == 2) publish(*static_cast<uint16_t*>(to), static_cast<uint16_t>(bits));
  if (width == 1) publish(*static_cast<uint8_t*>(to), static_cast<uint8_t>(bits));
}

// The program reads and writes as its own types what these calls move as words.
TALLY_SHMEM_DEVICE void keep_order() { asm volatile("" ::: "memory"); }

TALLY_SHMEM_DEVICE bool is_atomic(atomic_op op) {
  return op != atomic_op::read && op != atomic_op::set;
}

template <class Word>
TALLY_SHMEM_DEVICE Word change(Word* target, atomic_op op, Word operand, Word expected) {
  if (op == atomic_op::add) return atomicAdd_system(target, operand);
  if (op == atomic_op::swap) return atomicExch_system(target, operand);
  if (op == atomic_op::bit_and) return atomicAnd_system(target, operand);
  if (op == atomic_op::bit_or) return atomicOr_system(target, operand);
  if (op == atomic_op::bit_xor) return atomicXor_system(target, operand);
  return atomicCAS_system(target, expected, operand);
}

// Returns the value from before, except for `set`. The target is in global memory.
TALLY_SHMEM_DEVICE uint64_t apply(char* target, size_t width, atomic_op op, uint64_t operand,
                                  uint64_t expected) {
  __builtin_assume(__isGlobal(target) != 0);
  if (op == atomic_op::read) return load_word(target, width);
  if (op == atomic_op::set) {
    store_word(target, width, operand);
    return 0;
  }
  if (width == 8) return change<word>(reinterpret_cast<word*>(target), op, operand, expected);
  return change(reinterpret_cast<uint32_t*>(target), op, static_cast<uint32_t>(operand),
                static_cast<uint32_t>(expected));
}

// Another PE's memory is read past the multiprocessor's cache, which nothing keeps coherent.
template <bool FromPeer, class Word>
TALLY_SHMEM_DEVICE Word take(const Word* from) {
#ifdef __CUDA_ARCH__  // Clang declares it only there
  if (FromPeer) return __ldcg(from);
#endif
  return *from;
}

// Copies whole words if both addresses are aligned for them, and moves on past those.
template <bool FromPeer, class Word, int InFlight>
TALLY_SHMEM_DEVICE void copy_words(crew all, char*& to, const char*& from, size_t& bytes) {
  if ((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from)) % sizeof(Word) != 0) {
    return;
  }
  const size_t count = bytes / sizeof(Word);
  const size_t step = all.size;
  Word* const out = reinterpret_cast<Word*>(to);
  const Word* const in = reinterpret_cast<const Word*>(from);
  size_t k = all.rank;
#pragma unroll 1
  for (; InFlight > 1 && k + (InFlight - 1) * step < count; k += InFlight * step) {
    Word held[InFlight];
#pragma unroll
    for (int j = 0; j < InFlight; ++j) held[j] = take<FromPeer>(in + k + j * step);
#pragma unroll
    for (int j = 0; j < InFlight; ++j) out[k + j * step] = held[j];
  }
#pragma unroll 1
  for (; k < count; k += step) out[k] = take<FromPeer>(in + k);
  to += count * sizeof(Word);
  from += count * sizeof(Word);
  bytes %= sizeof(Word);
}

// No aligned element is stored in parts, so a wait never sees half of one.
template <bool FromPeer, int InFlight>
TALLY_SHMEM_DEVICE void copy_bytes(crew all, char* to, const char* from, size_t bytes) {
  keep_order();
  copy_words<FromPeer, uint4, InFlight>(all, to, from, bytes);
  if (bytes != 0) {
    copy_words<FromPeer, word, InFlight>(all, to, from, bytes);
    copy_words<FromPeer, uint32_t, InFlight>(all, to, from, bytes);
    copy_words<FromPeer, uint16_t, 1>(all, to, from, bytes);
    copy_words<FromPeer, uint8_t, 1>(all, to, from, bytes);
  }
  keep_order();
}

// Elements to copy. Strides are in bytes.
struct walk {
  char* to;
  const char* from;
  size_t count;
  size_t width;
  ptrdiff_t to_stride;
  ptrdiff_t from_stride;
};

TALLY_SHMEM_DEVICE walk walk_of(void* to, const void* from, size_t count, size_t width,
                                ptrdiff_t to_step = 1, ptrdiff_t from_step = 1) {
  const ptrdiff_t bytes = static_cast<ptrdiff_t>(width);
  return {static_cast<char*>(to), static_cast<const char*>(from), count, width, to_step * bytes,
          from_step * bytes};
}

TALLY_SHMEM_DEVICE void skip(walk& data, size_t count) {
  data.to += static_cast<ptrdiff_t>(count) * data.to_stride;
  data.from += static_cast<ptrdiff_t>(count) * data.from_stride;
  data.count -= count < data.count ? count : data.count;
}

TALLY_SHMEM_DEVICE bool is_flat(const walk& data) {
  return data.count == 1 || (data.to_stride == static_cast<ptrdiff_t>(data.width) &&
                             data.from_stride == data.to_stride);
}

// Copies every `step`th element from `first` on, with few registers.
TALLY_SHMEM_DEVICE void creep(walk data, uint32_t first, uint32_t step) {
  uint32_t span = static_cast<uint32_t>(data.width);
  size_t bits = reinterpret_cast<uintptr_t>(data.to) | reinterpret_cast<uintptr_t>(data.from) | 16;
  const bool flat = is_flat(data);
  bits |= flat ? data.count * data.width
               : data.width | static_cast<size_t>(data.to_stride | data.from_stride);
  const int shift = __ffs(static_cast<int>(bits)) - 1;
  const uint32_t unit = 1U << shift;
  if (flat) {
    data = walk_of(data.to, data.from, data.count * data.width >> shift, unit);
    span = unit;
  }
#pragma unroll 1
  for (skip(data, first); data.count > 0; skip(data, step)) {
#pragma unroll 1
    for (uint32_t at = 0; at < span; at += unit) {
      if (unit == 16) {
        *reinterpret_cast<uint4*>(data.to) = *reinterpret_cast<const uint4*>(data.from);
      } else {
        store_word(data.to + at, unit, load_word(data.from + at, unit));
      }
    }
  }
}

}  // namespace gpu
}  // namespace tally_shmem
// NOLINTEND(modernize-*)

#endif
