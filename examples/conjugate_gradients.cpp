// Conjugate gradients for Poisson's equation on a square, in an ordinary MPI program whose ranks
// each own some rows of the grid. Only its dot products are tally's, and that is enough to give
// every iterate the same bits on any number of ranks. Try `mpirun -np 3 ./conjugate_gradients`.
#include <bit>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <tally/mpi.hpp>
#include <tally/tally.hpp>
#include <utility>

namespace {

constexpr int side = 24;
constexpr auto width = std::size_t{side};

using field = std::vector<double>;  // this rank's rows

// The five-point Laplacian, negated, with zeros around the grid.
field apply_matrix(const field& p, int rank_above, int rank_below) {
  field u(width);
  u.insert(u.end(), p.begin(), p.end());
  u.resize(u.size() + width);
  MPI_Sendrecv(&u[width], side, MPI_DOUBLE, rank_above, 0, &u[width + p.size()], side, MPI_DOUBLE,
               rank_below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(&u[p.size()], side, MPI_DOUBLE, rank_below, 0, u.data(), side, MPI_DOUBLE,
               rank_above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  field q(p.size());
  for (std::size_t i = 0; i < p.size(); ++i) {
    const double left = i % width > 0 ? p[i - 1] : 0;
    const double right = i % width < width - 1 ? p[i + 1] : 0;
    q[i] = 4 * p[i] - left - right - u[i] - u[i + 2 * width];
  }
  return q;
}

// It changes with any bit of the whole vector.
std::uint64_t checksum(const field& x) {
  std::uint64_t total = 0;
  for (const double value : x) total += std::bit_cast<std::uint64_t>(value);
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return total;
}

// Returns whether it converged.
bool solve(const tally::team& team) {
  const auto all = tally::across(team, tally::cpu{});
  const tally::range rows = team.share(side);
  // With more ranks than rows, the last ones have none.
  const int above = rows.first > 0 && rows.size() > 0 ? team.rank() - 1 : MPI_PROC_NULL;
  const int below = rows.last < side ? team.rank() + 1 : MPI_PROC_NULL;

  field r;  // the residual, which starts as the right-hand side
  for (tally::index_t i = rows.first * side; i < rows.last * side; ++i) {
    r.push_back(1 / double(i + 1));
  }
  field x(r.size());
  field p = r;
  double squares = tally::dot(all, r, r);
  if (team.rank() == 0) std::puts("step  residual                checksum of x");
  for (int step = 1; step <= side * side; ++step) {
    const field q = apply_matrix(p, above, below);
    const double alpha = squares / tally::dot(all, p, q);
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
    }
    const double before = std::exchange(squares, tally::dot(all, r, r));
    for (std::size_t i = 0; i < x.size(); ++i) p[i] = r[i] + squares / before * p[i];

    const double residual = std::sqrt(squares);
    const std::uint64_t bits = checksum(x);
    if (team.rank() == 0) std::printf("%-4d  %.16e  %016" PRIx64 "\n", step, residual, bits);
    if (residual < 1e-12) return true;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool converged = solve(tally::mpi_team(MPI_COMM_WORLD));
  MPI_Finalize();
  return converged ? 0 : 1;
}
