// A block of pairs on the CPU, and how its points are drawn.
#pragma once

#include <tally/random.hpp>

#include "integrate/problem.hpp"

namespace tally::detail {

// A pair's second sample lies this far after its first. Every loop runs over a whole block, which
// spares the compiler all remainders, so a short block repeats valid pairs or draws extra ones.
inline constexpr int block_pairs = block_points / 2;

struct cpu_block {
  alignas(64) double x[most_dimensions][block_points];
  alignas(64) double weight[block_points];
  alignas(64) double value[most_values][block_points];
  first_blocks random;

  // For VEGAS: each sample's bins, and the fields of each pair's stratum.
  alignas(64) std::uint32_t bin[most_dimensions][block_points];
  alignas(64) std::uint64_t cell_rest[block_pairs];
  alignas(64) std::uint64_t box_rest[block_pairs];
  alignas(64) std::uint64_t box_bits[block_pairs];
  alignas(64) std::uint64_t longer_from[block_pairs];
  alignas(64) double volume[block_pairs];
  alignas(64) std::uint32_t cell[block_pairs];
  alignas(64) std::uint64_t fraction[block_points];
};

// Fills `x` for up to a block of pairs, and `weight` if the pass has any.
void draw_block(const task& pass, int dimensions, range pairs, cpu_block& block);

inline bool has_weights(const task& pass) {
  return pass.any_infinite || pass.kind == sampler::vegas;
}

// `Loops(data, arguments...)`, compiled for each vector unit. It writes only to `data`.
template <auto Loops, class Data, class... Arguments>
struct loop_variants {
  TALLY_DETAIL_VECTORIZE static void baseline(Data* __restrict data, Arguments... arguments) {
    Loops(*data, arguments...);
  }
#ifdef __x86_64__
  TALLY_DETAIL_AVX2 TALLY_DETAIL_VECTORIZE static void avx2(Data* __restrict data,
                                                            Arguments... arguments) {
    Loops(*data, arguments...);
  }
  TALLY_DETAIL_AVX512 TALLY_DETAIL_VECTORIZE static void avx512(Data* __restrict data,
                                                                Arguments... arguments) {
    Loops(*data, arguments...);
  }
  static constexpr decltype(&baseline) by_level[] = {baseline, avx2, avx512};
#else
  static constexpr decltype(&baseline) by_level[] = {baseline, baseline, baseline};
#endif
};

template <auto Loops, class Data, class... Arguments>
void vectorized(Data& data, Arguments... arguments) {
  using variants = loop_variants<Loops, Data, Arguments...>;
  variants::by_level[static_cast<int>(current_vector_level())](&data, arguments...);
}

}  // namespace tally::detail
