// Times an exact sum of one double from each rank, turn about with MPI_Allreduce.
// Rank 0 prints the median seconds of a call of each.
#include <algorithm>
#include <cstdio>
#include <tally/mpi.hpp>
#include <tally/tally.hpp>
#include <vector>

namespace {

constexpr int rounds = 41;
constexpr int calls = 500;

template <class Sum>
double seconds_per_call(const tally::team& team, const Sum& sum) {
  const int rank_sum = team.size() * (team.size() - 1) / 2;
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int k = 0; k < calls; ++k) {
    if (sum(k + team.rank()) != k * team.size() + rank_sum) MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return (MPI_Wtime() - start) / calls;
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main() {
  MPI_Init(nullptr, nullptr);
  const tally::team team = tally::mpi_team(MPI_COMM_WORLD);
  const auto all = tally::across(team, tally::cpu{1});
  const auto exact = [&](double term) { return tally::sum(all, tally::span(&term, 1)); };
  const auto plain = [](double term) {
    double total = 0;
    MPI_Allreduce(&term, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return total;
  };
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round < rounds; ++round) {
    ours.push_back(seconds_per_call(team, exact));
    theirs.push_back(seconds_per_call(team, plain));
  }
  if (team.rank() == 0) std::printf("tally %g\nmpi %g\n", median(ours), median(theirs));
  MPI_Finalize();
}
