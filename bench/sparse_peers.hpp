// The GPU's inexact ways to many sums. Each call queues its work on the stream.
#pragma once

#include "gpu_peers.hpp"

namespace tally::bench {

void cub_segmented_sum(workspace w, const double* x, const int* offsets, int segments, double* out);

// CUB's own form for segments of one length, from CCCL 3.2 on.
inline constexpr int cccl_with_uniform_segments = 3002000;
void cub_uniform_sum(workspace w, const double* x, int segments, int length, double* out);

// A thread for each term.
void atomic_scatter(workspace w, const double* x, const int* targets, int size, double* out);

// A thread for each element of a mesh, with its eight terms from an array, or computed.
void atomic_corners(workspace w, const double* x, const int* nodes, int elements, double* out);
void atomic_forces(workspace w, const double* pressure, const int* nodes, int elements,
                   double* const (&out)[3]);

}  // namespace tally::bench
