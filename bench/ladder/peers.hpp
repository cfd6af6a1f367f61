// The rungs below tally: four textbook reductions, and CUB's.
#pragma once

#include <vector>

#include "gpu_peers.hpp"

namespace tally::bench {

template <class T>
struct peer_rung {
  const char* name;
  // Queues the whole sum on the stream, for any `size` from 0. It only reads `x`.
  void (*sum)(workspace w, const T* x, int size, T* result);
};

// From the bottom up, for `int` or `float`. They add in `T`, and an `int` total wraps.
template <class T>
std::vector<peer_rung<T>> peer_rungs();

}  // namespace tally::bench
