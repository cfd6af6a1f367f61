#include <cub/device/device_segmented_reduce.cuh>
#include <stdexcept>

#include "mesh.hpp"
#include "sparse_peers.hpp"

namespace tally::bench {
namespace {

constexpr unsigned threads = 256;

unsigned blocks_for(int items) { return (static_cast<unsigned>(items) + threads - 1) / threads; }

__device__ int thread_in_grid() { return static_cast<int>(blockIdx.x * threads + threadIdx.x); }

__global__ void scatter_kernel(const double* __restrict__ x, const int* __restrict__ targets,
                               int size, double* out) {
  const int i = thread_in_grid();
  if (i < size) atomicAdd(out + targets[i], x[i]);
}

// Aligned, so that it is read with the widest loads.
template <class T>
struct alignas(16) by_corner {
  T at[corners];
};

template <class T>
__device__ by_corner<T> corners_of(const T* all, int element) {
  return reinterpret_cast<const by_corner<T>*>(all)[element];
}

__global__ void corners_kernel(const double* __restrict__ x, const int* __restrict__ nodes,
                               int elements, double* out) {
  const int element = thread_in_grid();
  if (element >= elements) return;
  const by_corner<double> terms = corners_of(x, element);
  const by_corner<int> targets = corners_of(nodes, element);
  for (int corner = 0; corner < corners; ++corner) {
    atomicAdd(out + targets.at[corner], terms.at[corner]);
  }
}

struct force_arrays {
  double* along[axes];
};

__global__ void forces_kernel(const double* __restrict__ pressure, const int* __restrict__ nodes,
                              int elements, force_arrays out) {
  const int element = thread_in_grid();
  if (element >= elements) return;
  const by_corner<int> targets = corners_of(nodes, element);
  const double mine = pressure[element];
  for (int corner = 0; corner < corners; ++corner) {
    for (int axis = 0; axis < axes; ++axis) {
      atomicAdd(out.along[axis] + targets.at[corner], corner_force(mine, corner, axis));
    }
  }
}

}  // namespace

void cub_segmented_sum(workspace w, const double* x, const int* offsets, int segments,
                       double* out) {
  check(cub::DeviceSegmentedReduce::Sum(w.scratch, w.scratch_bytes, x, out, segments, offsets,
                                        offsets + 1, w.stream));
}

#if CCCL_VERSION >= 3002000

void cub_uniform_sum(workspace w, const double* x, int segments, int length, double* out) {
  check(cub::DeviceSegmentedReduce::Sum(w.scratch, w.scratch_bytes, x, out, segments, length,
                                        w.stream));
}

#else

void cub_uniform_sum(workspace /*w*/, const double* /*x*/, int /*segments*/, int /*length*/,
                     double* /*out*/) {
  throw std::logic_error("CUB's sum of uniform segments needs CCCL 3.2");
}

#endif

void atomic_scatter(workspace w, const double* x, const int* targets, int size, double* out) {
  scatter_kernel<<<blocks_for(size), threads, 0, w.stream>>>(x, targets, size, out);
  check(cudaGetLastError());
}

void atomic_corners(workspace w, const double* x, const int* nodes, int elements, double* out) {
  corners_kernel<<<blocks_for(elements), threads, 0, w.stream>>>(x, nodes, elements, out);
  check(cudaGetLastError());
}

void atomic_forces(workspace w, const double* pressure, const int* nodes, int elements,
                   double* const (&out)[3]) {
  forces_kernel<<<blocks_for(elements), threads, 0, w.stream>>>(pressure, nodes, elements,
                                                                {{out[0], out[1], out[2]}});
  check(cudaGetLastError());
}

}  // namespace tally::bench
