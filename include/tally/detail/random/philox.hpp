// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC 2011), and the layout of tally's streams in it.
#pragma once

#include <tally/detail/core/bits.hpp>

namespace tally::detail {

template <class Word>
struct philox_block {
  Word w0, w1, w2, w3;
};

inline constexpr std::uint32_t philox_rounds = 10;

struct philox_key {
  std::uint32_t k0, k1;

  // The key of one round.
  TALLY_DETAIL_INLINE philox_key operator[](std::uint32_t round) const {
    return {k0 + round * 0x9E3779B9U, k1 + round * 0xBB67AE85U};
  }
};

// `Lanes` gives the arithmetic, so that the same rounds run on a word and on a vector of words.
// `keys` is a philox_key, or an array of the keys of its rounds.
template <class Lanes, class Word, class Keys>
TALLY_DETAIL_INLINE void philox(philox_block<Word>& x, const Keys& keys) {
  TALLY_DETAIL_UNROLL
  for (std::uint32_t round = 0; round < philox_rounds; ++round) {
    const philox_key key = keys[round];
    Word high0, low0, high1, low1;  // NOLINT(readability-isolate-declaration)
    Lanes::multiply(x.w0, 0xD2511F53U, high0, low0);
    Lanes::multiply(x.w2, 0xCD9E8D57U, high1, low1);
    Lanes::mix(high1, x.w1, key.k0, x.w0);
    Lanes::mix(high0, x.w3, key.k1, x.w2);
    x.w1 = low1;
    x.w3 = low0;
  }
}

struct one_lane {
  TALLY_DETAIL_INLINE static void multiply(std::uint32_t x, std::uint32_t factor,
                                           std::uint32_t& high, std::uint32_t& low) {
#ifdef __CUDA_ARCH__
    // From a 64-bit product, nvcc leaves a needless addition in each round.
    high = __umulhi(x, factor);
    low = x * factor;
#else
    const std::uint64_t wide = std::uint64_t{x} * factor;
    high = static_cast<std::uint32_t>(wide >> 32);
    low = static_cast<std::uint32_t>(wide);
#endif
  }

  TALLY_DETAIL_INLINE static void mix(std::uint32_t a, std::uint32_t b, std::uint32_t key,
                                      std::uint32_t& result) {
    result = a ^ b ^ key;
  }
};

// The counter is (block, step, stream), as cuRAND's is (offset, subsequence), and the key is the
// seed. The upper half of a step has no room in the counter, so it changes the key.
class philox_stream {
 public:
  TALLY_DETAIL_INLINE philox_stream(std::uint64_t seed, index_t stream, index_t step)
      : key_{low_half(seed), high_half(seed) ^ (high_half(step) * 0x9E3779B9U)},
        counter_{0, low_half(step), low_half(stream), high_half(stream)} {}

  [[nodiscard]] TALLY_DETAIL_INLINE philox_key key() const { return key_; }
  [[nodiscard]] TALLY_DETAIL_INLINE philox_block<std::uint32_t> counter() const { return counter_; }

  // Before the first word is taken.
  TALLY_DETAIL_INLINE void skip_blocks(std::uint32_t count) { counter_.w0 += count; }

  // Takes the next block, which the caller has computed.
  TALLY_DETAIL_INLINE void refill(const philox_block<std::uint32_t>& block) {
    block_ = block;
    unused_ = 4;
    ++counter_.w0;
  }

  // The words shift along, with no index, so they stay in registers.
  TALLY_DETAIL_INLINE std::uint32_t next() {
    if (unused_ == 0) {
      philox_block<std::uint32_t> block = counter_;
      philox<one_lane>(block, key_);
      refill(block);
    }
    const std::uint32_t word = block_.w0;
    block_ = {block_.w1, block_.w2, block_.w3, 0};
    --unused_;
    return word;
  }

 private:
  template <class T>
  TALLY_DETAIL_INLINE static std::uint32_t low_half(T x) {
    return static_cast<std::uint32_t>(x);
  }

  template <class T>
  TALLY_DETAIL_INLINE static std::uint32_t high_half(T x) {
    return static_cast<std::uint32_t>(x >> 32);
  }

  philox_key key_;
  philox_block<std::uint32_t> counter_;
  philox_block<std::uint32_t> block_{};
  int unused_ = 0;
};

}  // namespace tally::detail
