#include <omp.h>

#include <algorithm>
#include <utility>

#include "cpu_peers.hpp"
#include "mesh.hpp"

namespace tally::bench {

void openmp_segments(const double* x, const int* offsets, int segments, double* out, int threads) {
#pragma omp parallel for num_threads(threads) default(none) firstprivate(x, offsets, segments, out)
  for (int segment = 0; segment < segments; ++segment) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = offsets[segment]; i < offsets[segment + 1]; ++i) sum += x[i];
    out[segment] = sum;
  }
}

openmp_scatter::openmp_scatter(sharing way, std::int64_t out_size, int threads)
    : way_(way),
      out_size_(out_size),
      threads_(threads),
      copies_(way == sharing::private_copies ? static_cast<std::size_t>(out_size * threads) : 0) {}

template <class Body>
void openmp_scatter::run(std::int64_t items, double* out, const Body& body) {
  if (way_ == sharing::atomics) {
    const auto add = [out](std::int64_t target, double term) {
#pragma omp atomic
      out[target] += term;
    };
#pragma omp parallel for num_threads(threads_) default(none) firstprivate(items, body, add)
    for (std::int64_t i = 0; i < items; ++i) body(i, add);
    return;
  }
  double* const copies = copies_.data();
  const std::int64_t size = out_size_;
  const int threads = threads_;
#pragma omp parallel num_threads(threads) default(none) \
    firstprivate(items, body, out, copies, size, threads)
  {
    double* const mine = copies + (omp_get_thread_num() * size);
    const auto add = [mine](std::int64_t target, double term) { mine[target] += term; };
#pragma omp for
    for (std::int64_t i = 0; i < items; ++i) body(i, add);
    // Merging a block at a time vectorizes, and clears each copy while it is in the cache.
    constexpr std::int64_t block = 1024;
#pragma omp for
    for (std::int64_t first = 0; first < size; first += block) {
      for (int thread = 0; thread < threads; ++thread) {
        double* const copy = copies + (thread * size);
        for (std::int64_t k = first; k < std::min(first + block, size); ++k) {
          out[k] += std::exchange(copy[k], 0);
        }
      }
    }
  }
}

void openmp_scatter::add(const double* x, const int* targets, std::int64_t size, double* out) {
  run(size, out, [=](std::int64_t i, const auto& add) { add(targets[i], x[i]); });
}

void openmp_scatter::add_forces(const double* pressure, const int* nodes, int elements,
                                double* out) {
  const std::int64_t in_axis = out_size_ / axes;
  run(elements, out, [=](std::int64_t element, const auto& add) {
    const double mine = pressure[element];
    for (int corner = 0; corner < corners; ++corner) {
      const int node = nodes[(element * corners) + corner];
      for (int axis = 0; axis < axes; ++axis) {
        add((axis * in_axis) + node, corner_force(mine, corner, axis));
      }
    }
  });
}

}  // namespace tally::bench
