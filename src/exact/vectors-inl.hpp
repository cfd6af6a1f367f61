// The vectors that the block kernels work in, and how they load their terms.
#if defined(TALLY_EXACT_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef TALLY_EXACT_VECTORS_INL
#undef TALLY_EXACT_VECTORS_INL
#else
#define TALLY_EXACT_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "exact/block_kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tally::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using doubles = hn::CappedTag<double, 8>;
using words = hn::RebindToUnsigned<doubles>;
using double_vector = hn::Vec<doubles>;
using word_vector = hn::Vec<words>;
using format = ieee<double>;

// g++ has SumOfLanes add AVX-512's lanes as signed numbers, which may not wrap.
HWY_INLINE std::uint64_t wrapping_sum(hn::Vec<words> lanes) {
  HWY_ALIGN std::uint64_t each[hn::MaxLanes(words())];
  hn::Store(lanes, words(), each);
  std::uint64_t total = 0;
  for (const std::uint64_t lane : each) total += lane;
  return total;
}

constexpr int lanes = static_cast<int>(hn::MaxLanes(doubles()));
constexpr int step = 16;  // terms in a turn of each loop: whole vectors, and whole cache lines
constexpr int longest_block = 1024;

// The upper part of a T's bits that holds its exponent, in a width that the target can compare.
template <real T>
using half_word =
    std::conditional_t<HWY_TARGET == HWY_SCALAR, typename ieee<T>::bits, std::uint32_t>;

HWY_INLINE double_vector load(const double* x) { return hn::LoadU(doubles(), x); }

HWY_INLINE double_vector load(const float* x) {
  return hn::PromoteTo(doubles(), hn::LoadU(hn::Rebind<float, doubles>(), x));
}

// Asks for a later step's memory, into the L2 cache. Prefetching past an array's end is harmless.
template <real T>
HWY_INLINE void prefetch_step(const T* x) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t distance = 8192;  // bytes; as measured on Zen 3 and a Xeon with AVX-512
  const auto next = reinterpret_cast<std::uintptr_t>(x) + distance;
  for (std::size_t offset = 0; offset < step * sizeof(T); offset += cache_line) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not go past its array
    __builtin_prefetch(reinterpret_cast<const char*>(next + offset), 0, 2);
  }
}

}  // namespace tally::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
