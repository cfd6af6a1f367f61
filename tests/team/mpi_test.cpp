// tally inside a program that starts and ends MPI itself. It needs two ranks or more.
#include <tally/mpi.hpp>

#include "support/oracle.hpp"
#include "support/samples.hpp"
#include "team/parts.hpp"

namespace tally::test {
namespace {

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

// The even or the odd ranks, from the last to the first.
MPI_Comm own_half() {
  const int rank = rank_in(MPI_COMM_WORLD);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  return half;
}

void expect_true_sum(const team& members, std::uint64_t seed) {
  const std::vector<double> terms = random_terms<double>(seed);
  const buffer<double> own = part_on(cpu{}, terms, members.share(terms.size()));
  EXPECT_TRUE(same_bits(sum(across(members), own), true_sum(terms))) << seed;
}

TEST(before_init, calls_throw_and_do_not_start_mpi) {
  const auto needs_mpi = fails_with(failure::invalid_argument, "between MPI_Init and MPI_Finalize");
  EXPECT_THAT([] { return mpi_team(MPI_COMM_WORLD); }, needs_mpi);
  EXPECT_THAT(mpi_datatype<double>, needs_mpi);
  EXPECT_THAT(mpi_sum<double>, needs_mpi);
  int started = 1;
  MPI_Initialized(&started);
  EXPECT_EQ(started, 0);
}

class with_mpi : public testing::Test {
 protected:
  // NOLINTNEXTLINE(readability-identifier-naming): GoogleTest's name
  static void SetUpTestSuite() { ASSERT_EQ(MPI_Init(nullptr, nullptr), MPI_SUCCESS); }
};

TEST_F(with_mpi, a_team_has_the_ranks_of_its_communicator) {
  for (const team& members : {mpi_team(MPI_COMM_WORLD), world()}) {
    EXPECT_EQ(members.rank(), rank_in(MPI_COMM_WORLD));
    EXPECT_EQ(members.size(), size_of(MPI_COMM_WORLD));
    expect_true_sum(members, 11);
  }
  EXPECT_EQ(mpi_team(MPI_COMM_SELF).size(), 1);
  expect_true_sum(mpi_team(MPI_COMM_SELF), 11);
}

TEST_F(with_mpi, sub_communicators_work_apart_and_may_be_freed) {
  MPI_Comm comm = own_half();
  const team half = mpi_team(comm);
  EXPECT_EQ(half.rank(), rank_in(comm));
  EXPECT_EQ(half.size(), size_of(comm));
  MPI_Comm_free(&comm);
  const team whole = mpi_team(MPI_COMM_WORLD);
  const auto parity = static_cast<std::uint64_t>(whole.rank() % 2);
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    expect_true_sum(half, 2 * seed + parity);
    if (parity == 0) half.barrier();
    expect_true_sum(whole, seed);
  }
}

TEST_F(with_mpi, its_messages_never_meet_the_program_s) {
  const team members = mpi_team(MPI_COMM_WORLD);
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  expect_true_sum(members, 3);
  const int next = (members.rank() + 1) % members.size();
  MPI_Send(&next, 1, MPI_INT, next, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, members.rank());
}

TEST_F(with_mpi, teams_come_and_go_and_leave_mpi_running) {
  for (int k = 0; k < 30; ++k) {
    EXPECT_EQ(sum(across(mpi_team(MPI_COMM_WORLD)), std::vector{k}), k * size_of(MPI_COMM_WORLD));
  }
  int ended = 1;
  MPI_Finalized(&ended);
  EXPECT_EQ(ended, 0);
}

TEST_F(with_mpi, a_failure_on_one_rank_throws_on_all) {
  const auto all = across(mpi_team(MPI_COMM_WORLD));
  const std::vector<double> x(2);
  const std::vector<double> y(is_last() ? 1 : 2);
  EXPECT_THAT([&] { return dot(all, x, y); }, fails_from_last(failure::invalid_argument, "length"));
  expect_true_sum(all.team, 5);
}

TEST_F(with_mpi, null_and_inter_communicators_are_refused) {
  EXPECT_THAT([] { return mpi_team(MPI_COMM_NULL); },
              fails_with(failure::invalid_argument, "MPI_COMM_NULL"));
  MPI_Comm half = own_half();
  const int last = size_of(MPI_COMM_WORLD) - 1;
  const int other_leader = rank_in(MPI_COMM_WORLD) % 2 == last % 2 ? last - 1 : last;
  MPI_Comm bridge = MPI_COMM_NULL;
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, other_leader, 0, &bridge);
  EXPECT_THAT([&] { return mpi_team(bridge); },
              fails_with(failure::invalid_argument, "inter-communicator"));
  MPI_Comm_free(&bridge);
  MPI_Comm_free(&half);
}

// One accumulator for each group, which the ranks divide.
template <class T>
std::vector<accumulator<T>> all_reduced(const std::vector<std::vector<T>>& groups) {
  std::vector<accumulator<T>> own;
  own.reserve(groups.size());
  for (const std::vector<T>& terms : groups) {
    own.push_back(accumulate(cpu{}, part_on(cpu{}, terms, world().share(terms.size()))));
  }
  std::vector<accumulator<T>> all(own.size());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(own.data(), all.data(), static_cast<int>(own.size()), mpi_datatype<T>(),
                 mpi_sum<T>(), MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return all;
}

// MPI picks its algorithm by the count, and cuts a long message in pieces.
template <class T>
void check_iallreduce(std::uint64_t count) {
  std::vector<std::vector<T>> groups{{-0.0, -0.0}, {INFINITY, -INFINITY}, {}};
  groups.resize(std::min<std::size_t>(groups.size(), count - 1));
  while (groups.size() < count) groups.push_back(random_terms<T>(groups.size() + 11));
  const std::vector<accumulator<T>> all = all_reduced(groups);
  for (std::size_t k = 0; k < count; ++k) {
    EXPECT_TRUE(same_bits(all[k].value(), true_sum(groups[k]))) << k;
  }
}

TEST_F(with_mpi, iallreduce_of_accumulators_matches_mpfr) {
  for (const std::uint64_t count : {1U, 80U}) {
    check_iallreduce<double>(count);
    check_iallreduce<float>(count);
  }
  const auto all = all_reduced<std::int64_t>({{INT64_MAX, INT64_MAX, INT64_MIN}, {INT64_MAX, 1}});
  EXPECT_EQ(all[0].value(), INT64_MAX - 1);
  EXPECT_FALSE(all[1].fits());
}

// MPI cannot start again, so this comes last.
TEST_F(with_mpi, a_team_may_outlive_mpi_but_not_be_used) {
  const team members = mpi_team(MPI_COMM_WORLD);
  ASSERT_EQ(MPI_Finalize(), MPI_SUCCESS);
  EXPECT_THAT([&] { members.barrier(); }, fails_with(failure::team, "after MPI_Finalize"));
  EXPECT_THAT([] { world().barrier(); }, fails_with(failure::team, "after MPI_Finalize"));
  EXPECT_THAT([] { return mpi_team(MPI_COMM_WORLD); },
              fails_with(failure::invalid_argument, "between MPI_Init and MPI_Finalize"));
}

}  // namespace
}  // namespace tally::test
