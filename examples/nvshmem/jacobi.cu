// Jacobi's iteration on a square whose left edge is hot. Each PE has a band of the rows, and its
// kernel puts the band's outer rows into its neighbours' halos.
//
// The residual has the same bits on any number of PEs, since a row's part does not depend on who
// has it, and the rows are added in one order.
#include <cmath>
#include <numeric>
#include <utility>

#include "common.hpp"

namespace {

constexpr int side = 61;  // points inside the edges
constexpr int width = side + 2;
constexpr int sweeps = 100;

// A PE's rows are numbered from 1, between two halos.
struct band {
  int first;
  int rows;
};

__host__ __device__ band band_of(int pe, int pes) {
  return {pe * side / pes, ((pe + 1) * side / pes) - (pe * side / pes)};
}

__global__ void heat_left_edge(double* grid) { grid[std::size_t{threadIdx.x} * width] = 1; }

// A block for each row, and a thread for each point.
__global__ void sweep(const double* old, double* grid) {
  const int pe = nvshmem_my_pe();
  const int pes = nvshmem_n_pes();
  const int row = static_cast<int>(blockIdx.x) + 1;
  const int column = static_cast<int>(threadIdx.x) + 1;
  const int at = (row * width) + column;
  const double value = (old[at - 1] + old[at + 1] + old[at - width] + old[at + width]) / 4;
  grid[at] = value;
  if (row == 1 && pe > 0) {
    nvshmem_double_p(&grid[((band_of(pe - 1, pes).rows + 1) * width) + column], value, pe - 1);
  }
  if (row == band_of(pe, pes).rows && pe + 1 < pes) nvshmem_double_p(&grid[column], value, pe + 1);
}

// A thread for each row.
__global__ void measure(const double* old, const double* grid, double* squares) {
  const int row = static_cast<int>(threadIdx.x) + 1;
  double sum = 0;
  for (int at = (row * width) + 1; at <= (row * width) + side; ++at) {
    sum += __dmul_rn(grid[at] - old[at], grid[at] - old[at]);
  }
  squares[row - 1] = sum;
}

}  // namespace

int main() {
  start();
  const int pes = nvshmem_n_pes();
  if (pes > side) {
    (void)std::fprintf(stderr, "there are only %d rows for %d PEs\n", side, pes);
    nvshmem_global_exit(2);
  }
  const band own = band_of(nvshmem_my_pe(), pes);
  const auto rows = static_cast<unsigned>(own.rows);
  const int most_rows = (side / pes) + 3;
  auto* old = symmetric_zeros<double>(most_rows * width);
  auto* grid = symmetric_zeros<double>(most_rows * width);
  auto* const squares = symmetric_zeros<double>(side);

  heat_left_edge<<<1, rows + 2>>>(old);
  heat_left_edge<<<1, rows + 2>>>(grid);
  for (int k = 0; k < sweeps; ++k) {
    std::swap(old, grid);
    sweep<<<rows, side>>>(old, grid);
    nvshmemx_barrier_all_on_stream(nullptr);
  }
  measure<<<1, rows>>>(old, grid, squares + own.first);
  nvshmemx_double_sum_reduce_on_stream(NVSHMEM_TEAM_WORLD, squares, squares, side, nullptr);

  const std::vector<double> parts = to_host(squares, side);
  const double residual = std::sqrt(std::accumulate(parts.begin(), parts.end(), 0.0));
  if (nvshmem_my_pe() == 0) {
    std::printf("residual after %d sweeps: %.17g (%a)\n", sweeps, residual, residual);
  }
  nvshmem_free(squares);
  nvshmem_free(grid);
  nvshmem_free(old);
  nvshmem_finalize();
}
