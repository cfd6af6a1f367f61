// The body of tally::with_rng. Only <tally/random.hpp> includes it, at its end.
#pragma once

#include <tally/detail/core/vector_loop.hpp>

namespace tally::detail {

// The first Philox block of consecutive streams, word by word.
struct first_blocks {
  alignas(64) std::uint32_t word[4][block_length];
};

// Fills at least `length` slots, for the streams from `first`, after `skipped` blocks of each.
TALLY_API void draw_first_blocks(std::uint64_t seed, index_t first, index_t step, int length,
                                 first_blocks& blocks, std::uint32_t skipped = 0);

// It wraps around.
TALLY_DETAIL_INLINE index_t later_step(index_t step, index_t by) {
  return static_cast<index_t>(static_cast<std::uint64_t>(step) + static_cast<std::uint64_t>(by));
}

template <class F>
struct device_rng_caller;

template <class F>
struct rng_caller {
  std::uint64_t seed;
  index_t step;
  F f;

  [[nodiscard]] rng_caller<host_half_t<F>> tally_host_half() const {
    return {seed, step, host_half(f)};
  }

  [[nodiscard]] device_rng_caller<device_half_t<F>> tally_device_half() const {
    device_rng_caller<device_half_t<F>> caller{seed, step, device_half(f), {}};
    const philox_key key = philox_stream(seed, 0, step).key();
    for (std::uint32_t round = 0; round < philox_rounds; ++round) caller.keys[round] = key[round];
    return caller;
  }

  // Each segment has a step of its own.
  template <template <class> class Bound>
  [[nodiscard]] rng_caller<Bound<F>> tally_for_segment(index_t segment) const {
    return {seed, later_step(step, segment), {f, segment}};
  }

  // These are templates, so that only the one that suits `f` is compiled.
  template <class Index>
  auto operator()(Index i) const {
    rng r(seed, i, step);
    using result = typename result_of_call<host_half_t<F>, Index, rng&>::type;
    return static_cast<result>(f(i, r));
  }

  template <class Index>
  auto operator()(index_t segment, Index i) const {
    rng r(seed, i, later_step(step, segment));
    using result = typename result_of_call<host_half_t<F>, index_t, Index, rng&>::type;
    return static_cast<result>(f(segment, i, r));
  }
};

template <class F>
class block_caller<rng_caller<F>> {
 public:
  using storage = first_blocks;

  TALLY_DETAIL_ALWAYS_INLINE block_caller(const rng_caller<F>& caller, storage& prepared,
                                          index_t first, int length)
      : caller_(caller), blocks_(&prepared) {
    draw_first_blocks(caller.seed, first, caller.step, length, prepared);
  }

  TALLY_DETAIL_LOOP_LAYER auto operator()(int slot, index_t i) const {
    philox_stream words(caller_.seed, i, caller_.step);
    const auto& word = blocks_->word;
    words.refill({word[0][slot], word[1][slot], word[2][slot], word[3][slot]});
    rng r(words);
    return caller_.f(i, r);
  }

 private:
  local_copy<rng_caller<F>> caller_;
  const first_blocks* blocks_;
};

#ifdef __CUDACC__
template <class F>
struct device_rng_caller {
  std::uint64_t seed;
  index_t step;
  F f;
  // As kernel arguments these cost nothing, where the compiler would derive them for each index.
  philox_key keys[philox_rounds];

  __device__ auto operator()(index_t i) const {
    philox_stream words(seed, i, step);
    philox_block<std::uint32_t> first = words.counter();
    philox<one_lane>(first, keys);
    words.refill(first);
    rng r(words);
    return f(i, r);
  }

  __device__ auto operator()(index_t segment, index_t i) const {
    rng r(seed, i, later_step(step, segment));
    return f(segment, i, r);
  }
};
#endif

}  // namespace tally::detail

namespace tally {

template <class F>
detail::rng_caller<F> with_rng(std::uint64_t seed, F f) {
  return with_rng(seed, 0, std::move(f));
}

template <class F>
detail::rng_caller<F> with_rng(std::uint64_t seed, index_t step, F f) {
  return {seed, step, std::move(f)};
}

}  // namespace tally
