// The ladder's terms, with their exact sums, which the host finds without tally.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <type_traits>
#include <vector>

#include "track.hpp"

namespace tally::bench {

// Each term is a whole number of units. With at most 2^24 of them in each of fewer than 2^31
// terms, `T` holds every term exactly, and 64 bits hold their sum.
template <class T>
struct sample {
  static constexpr T unit = std::is_integral_v<T> ? T{1} : static_cast<T>(0x1p-24);

  buffer<T> terms;
  std::int64_t units = 0;
  std::int64_t absolute_units = 0;
};

// Terms that are uniform over 2^bits whole numbers of units, from `least` up. A longer sample
// begins with the terms of a shorter one.
template <class T>
sample<T> uniform_sample(gpu on, int size, int least, int bits) {
  // Knuth's MMIX generator, of which only the top bits are used.
  std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0>
      random;
  sample<T> s{buffer<T>(on, size)};
  // In pieces, so that the host never holds the whole array.
  constexpr index_t piece_size = 1 << 20;
  std::vector<T> piece;
  for (index_t first = 0; first < size; first += piece_size) {
    piece.resize(static_cast<std::size_t>(std::min(piece_size, size - first)));
    for (T& term : piece) {
      const int units = least + static_cast<int>(random() >> (64 - bits));
      term = static_cast<T>(units) * sample<T>::unit;
      s.units += units;
      s.absolute_units += std::abs(units);
    }
    check(cudaMemcpyAsync(s.terms.data() + first, piece.data(), piece.size() * sizeof(T),
                          cudaMemcpyHostToDevice, on.stream));
    check(cudaStreamSynchronize(on.stream));
  }
  return s;
}

}  // namespace tally::bench
