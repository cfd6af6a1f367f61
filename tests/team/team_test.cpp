// The team itself, and what needs no GPU.
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <numeric>
#include <set>

#include "team/parts.hpp"

namespace tally::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(teams, the_world_has_every_process_that_was_started) {
  const char* started = std::getenv("TALLY_TEST_PES");  // NOLINT(concurrency-mt-unsafe)
  const std::size_t size = started != nullptr ? std::stoul(started) : 1;
  EXPECT_EQ(world().size(), size);
  std::vector<int> ranks(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  EXPECT_EQ(world().gather(world().rank()), ranks);
  const std::vector<pid_t> processes = world().gather(getpid());
  EXPECT_EQ(std::set(processes.begin(), processes.end()).size(), size);
  EXPECT_TRUE(world() == world());
}

TEST(teams, a_default_team_is_this_process_alone) {
  const team alone;
  EXPECT_EQ(alone.rank(), 0);
  EXPECT_EQ(alone.size(), 1);
  EXPECT_EQ(alone.share(9), (range{0, 9}));
  EXPECT_THAT(alone.gather(world().rank()), ElementsAre(world().rank()));
  EXPECT_EQ(sum(across(alone), std::vector{world().rank(), 1}), world().rank() + 1);
}

TEST(teams, shares_tile_the_range_evenly_and_in_order) {
  for (const range whole : {range{0, 0}, range{0, 1}, range{-7, 1000}, range{0, INT64_MAX},
                            range{INT64_MIN, -1}, range{INT64_MAX - 2, INT64_MAX}}) {
    index_t next = whole.first;
    for (const range part : world().gather(world().share(whole))) {
      EXPECT_EQ(part.first, next);
      EXPECT_THAT(part.size() - whole.size() / world().size(), testing::AnyOf(0, 1));
      next = part.last;
    }
    EXPECT_EQ(next, whole.last);
  }
  EXPECT_EQ(world().share(1e10), world().share({0, 10'000'000'000}));
}

TEST(teams, share_refuses_what_is_no_count) {
  EXPECT_THAT([] { return world().share(-1); }, fails_with(failure::invalid_argument, "-1"));
  EXPECT_THAT([] { return world().share(0.5); }, fails_with(failure::invalid_argument, "0.5"));
  const range reversed{5, 2};
  EXPECT_THAT([&] { return world().share(reversed); },
              fails_with(failure::invalid_argument, "ends before it starts"));
}

TEST(teams, gather_takes_values_larger_than_a_mailbox) {
  std::array<int, 20'000> mine{};
  std::iota(mine.begin(), mine.end(), world().rank());
  const auto all = world().gather(mine);
  EXPECT_EQ(all.size(), world().size());
  int rank = 0;
  for (const auto& theirs : all) {
    std::iota(mine.begin(), mine.end(), rank++);
    EXPECT_TRUE(theirs == mine);
  }
}

// Every way that the tests start PEs leaves them one steady clock.
TEST(teams, no_pe_leaves_a_barrier_before_the_last_has_come) {
  using std::chrono::steady_clock;
  if (is_last()) usleep(50'000);
  const steady_clock::time_point came = steady_clock::now();
  world().barrier();
  const steady_clock::time_point left = steady_clock::now();
  EXPECT_THAT(world().gather(came), Each(testing::Le(left)));
}

TEST(teams, many_calls_in_a_row_never_mix) {
  const index_t size = world().size();
  for (index_t round = 0; round < 200; ++round) {
    const std::array mine{round * world().rank()};
    EXPECT_EQ(sum(across(world()), mine), round * size * (size - 1) / 2);
  }
}

// It is not associative, so only an agreed order gives every PE the same value.
struct rounding_join {
  static float identity() { return 0; }
  static float join(float a, float b) { return a + b; }
};

TEST(teams, every_pe_gets_one_result_even_from_a_join_that_rounds) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    rng r(seed, world().rank());
    const std::array mine{static_cast<float>(r.normal())};
    const float total = reduce(across(world()), mine, rounding_join{});
    EXPECT_THAT(world().gather(total), Each(total));
  }
}

template <class Thrown>
void throw_on_last(const Thrown& thrown) {
  static_cast<void>(sum(across(world(), cpu{.threads = 3}), 50'000, [&](index_t i) {
    if (is_last() && i == 40'000) throw thrown;
    return 1.0;
  }));
}

TEST(teams, a_lambda_s_exception_keeps_its_type_on_its_own_pe) {
  if (is_last()) {
    EXPECT_THROW(throw_on_last(std::range_error("mine")), std::range_error);
    EXPECT_THROW(throw_on_last(std::bad_alloc()), std::bad_alloc);
    EXPECT_THROW(throw_on_last(42), int);
  } else {
    EXPECT_THAT([] { throw_on_last(std::range_error("mine")); },
                fails_from_last(failure::team, "mine"));
    EXPECT_THAT([] { throw_on_last(std::bad_alloc()); },
                fails_from_last(failure::out_of_memory, "out of memory"));
    EXPECT_THAT([] { throw_on_last(42); }, fails_from_last(failure::team, "no std::exception"));
  }
  EXPECT_EQ(sum(across(world()), std::array{1}), world().size());
}

TEST(teams, of_several_failures_the_others_hear_of_the_least_rank) {
  const int rank = world().rank();
  const int least = world().size() / 2;
  const auto work = [&](index_t) {
    if (rank >= least) throw exception(failure::overflow, "from " + std::to_string(rank) + ".");
  };
  EXPECT_THAT([&] { for_each(across(world()), 1, work); },
              fails_with(failure::overflow, "from " + std::to_string(std::max(rank, least)) + "."));
}

TEST(teams, a_missing_device_on_one_pe_throws_on_all) {
  const any on = is_last() ? any(gpu{.device = 99}) : any(cpu{});
  EXPECT_THAT([&] { return sum(across(world(), on), std::array{1.0}); },
              fails_from_last(failure::no_gpu, "no GPU"));
}

TEST(teams, a_segment_s_exception_throws_on_all) {
  std::vector<double> out(3);
  const auto term = [](index_t segment, index_t) {
    if (is_last() && segment == 2) throw exception(failure::overflow, "mine");
    return 1.0;
  };
  for (const index_t length : {5, 50'000}) {
    EXPECT_THAT([&] { segmented_sum(across(world()), 3, length, term, out); },
                fails_from_last(failure::overflow, "mine"));
  }
}

}  // namespace
}  // namespace tally::test
