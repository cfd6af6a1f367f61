// Compiles a user's loop for several instruction sets, and runs the one that this CPU has.
#pragma once

#include <tally/detail/core/threads.hpp>

// target_clones alone vectorizes nothing in g++ 12: the loop must be inlined whole into a function
// that has the target. -O2 refuses loops of unknown length, and vectorizes a short loop inside the
// user's function where it should unroll it.
#ifdef __clang__
#define TALLY_DETAIL_VECTORIZE __attribute__((flatten, noinline))
#elif defined(TALLY_FP_CONTRACT_OFF)
#define TALLY_DETAIL_VECTORIZE __attribute__((flatten, noinline, optimize("O3", "fp-contract=off")))
#else
#define TALLY_DETAIL_VECTORIZE __attribute__((flatten, noinline, optimize("O3")))
#endif

#if defined(__x86_64__) && defined(TALLY_FP_CONTRACT_OFF)
#define TALLY_DETAIL_AVX2 __attribute__((target("avx2,fma,bmi,bmi2")))
#define TALLY_DETAIL_AVX512 \
  __attribute__((target("avx2,fma,bmi,bmi2,avx512f,avx512dq,avx512vl,avx512bw")))
#elif defined(__x86_64__)
// The compiler may fuse a*b+c here. Given FMA, which AVX-512 includes, one binary would compute
// different terms on different CPUs.
#define TALLY_DETAIL_AVX2 __attribute__((target("avx2")))
#endif

// Marks each function between those and the user's. Clang's flatten reaches one call deep, so each
// repeats it. That of g++ reaches any depth, but not through an always_inline function.
#ifdef __clang__
#define TALLY_DETAIL_LOOP_LAYER TALLY_DETAIL_ALWAYS_INLINE __attribute__((flatten))
#else
#define TALLY_DETAIL_LOOP_LAYER inline
#endif

namespace tally::detail {

// Indices in a block: 8 KB of doubles, which leaves most of a 32 KB L1 cache to the user's data.
inline constexpr int block_length = 1024;

enum class vector_level : std::uint8_t { baseline, avx2, avx512 };

// The level of Highway's current target.
TALLY_API vector_level current_vector_level();

// The compiler knows that no store in a loop changes the captures of a local copy, so make one
// where that is cheap.
template <class F>
using local_copy =
    std::conditional_t<std::is_trivially_copy_constructible_v<F> && sizeof(F) <= 256, F, const F&>;

// Calls a function for the indices of one block. A function that can do part of its work for a
// whole block at once, as with_rng does, specializes this.
template <class F>
class block_caller {
 public:
  struct storage {};

  TALLY_DETAIL_ALWAYS_INLINE block_caller(const F& f, storage& /*prepared*/, index_t /*first*/,
                                          int /*length*/)
      : f_(f) {}

  TALLY_DETAIL_LOOP_LAYER decltype(auto) operator()(int /*slot*/, index_t i) const { return f_(i); }

 private:
  local_copy<F> f_;
};

template <vector_level Level, class F, class Sink>
TALLY_DETAIL_LOOP_LAYER void visit_block(const F& f, index_t first, int length, Sink& sink) {
  typename block_caller<F>::storage prepared;
  const block_caller<F> caller(f, prepared, first, length);
  // Before AVX-512 no vector instruction converts a 64-bit integer to floating point. Where the
  // index fits in an int, say so, and `double(i)` vectorizes.
  if (Level != vector_level::avx512 && first >= INT32_MIN && first <= INT32_MAX - length) {
    const auto start = static_cast<int>(first);
    for (int slot = 0; slot < length; ++slot) sink.take(caller, slot, index_t{start + slot});
  } else {
    for (int slot = 0; slot < length; ++slot) sink.take(caller, slot, first + slot);
  }
  sink.end_block(length);
}

inline namespace TALLY_DETAIL_COMPILER {

template <class F, class Sink>
struct block_variants {
  using variant = void (*)(const F&, index_t, int, Sink*);

  TALLY_DETAIL_VECTORIZE static void baseline(const F& f, index_t first, int length,
                                              Sink* __restrict sink) {
    visit_block<vector_level::baseline>(f, first, length, *sink);
  }

#ifdef __x86_64__
  TALLY_DETAIL_AVX2 TALLY_DETAIL_VECTORIZE static void avx2(const F& f, index_t first, int length,
                                                            Sink* __restrict sink) {
    visit_block<vector_level::avx2>(f, first, length, *sink);
  }
#else
  static constexpr variant avx2 = baseline;
#endif

#ifdef TALLY_DETAIL_AVX512
  TALLY_DETAIL_AVX512 TALLY_DETAIL_VECTORIZE static void avx512(const F& f, index_t first,
                                                                int length, Sink* __restrict sink) {
    visit_block<vector_level::avx512>(f, first, length, *sink);
  }
#else
  static constexpr variant avx512 = avx2;
#endif
};

// Calls `sink.take(caller, slot, i)` for each index, in blocks, and `sink.end_block(length)` after
// each block.
template <class F, class Sink>
void visit_range(vector_level level, const F& f, range indices, Sink& sink) {
  using variants = block_variants<F, Sink>;
  static constexpr typename variants::variant by_level[] = {variants::baseline, variants::avx2,
                                                            variants::avx512};
  while (indices.size() > 0) {
    const auto length = static_cast<int>(lesser<index_t>(indices.size(), block_length));
    by_level[static_cast<int>(level)](f, indices.first, length, &sink);
    indices.first += length;
  }
}

// The same for each index that this thread gets.
template <class F, class Sink>
void visit_share(worker& thread, const F& f, Sink& sink) {
  const vector_level level = current_vector_level();
  for (range chunk = thread.next(); chunk.size() > 0; chunk = thread.next()) {
    visit_range(level, f, chunk, sink);
  }
}

}  // namespace TALLY_DETAIL_COMPILER
}  // namespace tally::detail
