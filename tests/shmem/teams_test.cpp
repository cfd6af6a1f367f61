// Teams, contexts and threads.
#include <thread>

#include "shmem/pes.hpp"

namespace tally::test {
namespace {

long sum_over(shmem_team_t team, long* scratch, long term) {
  *scratch = term;
  shmem_sum_reduce(team, scratch, scratch, 1);
  return *scratch;
}

TEST(teams, split_backwards_and_leave_out_the_rest) {
  const symmetric<long> box;
  const int size = (pes() + 1) / 2;
  const shmem_team_config_t wish{3};
  shmem_team_t evens = SHMEM_TEAM_WORLD;
  EXPECT_EQ(shmem_team_split_strided(SHMEM_TEAM_WORLD, 2 * (size - 1), -2, size, &wish,
                                     SHMEM_TEAM_NUM_CONTEXTS, &evens),
            0);
  if (me() % 2 == 1) {
    EXPECT_EQ(evens, SHMEM_TEAM_INVALID);
    EXPECT_EQ(shmem_team_n_pes(evens), -1);
    return;
  }
  EXPECT_EQ(shmem_team_n_pes(evens), size);
  EXPECT_EQ(shmem_team_my_pe(evens), size - 1 - me() / 2);
  EXPECT_EQ(shmem_team_translate_pe(evens, size - 1, SHMEM_TEAM_WORLD), 0);
  EXPECT_EQ(shmem_team_translate_pe(SHMEM_TEAM_WORLD, 1, evens), -1);
  shmem_team_config_t config{};
  shmem_team_get_config(evens, SHMEM_TEAM_NUM_CONTEXTS, &config);
  EXPECT_EQ(config.num_contexts, 3);
  EXPECT_EQ(sum_over(evens, box.data(), me()), size * (size - 1));
  shmem_team_destroy(evens);
}

TEST(teams, that_do_not_fit_fail_on_every_pe) {
  shmem_team_t team = SHMEM_TEAM_WORLD;
  EXPECT_NE(shmem_team_split_strided(SHMEM_TEAM_WORLD, 1, 1, pes(), nullptr, 0, &team), 0);
  EXPECT_EQ(team, SHMEM_TEAM_INVALID);
}

TEST(teams, split_into_rows_and_columns) {
  const symmetric<long> box;
  shmem_team_t row = SHMEM_TEAM_INVALID;
  shmem_team_t column = SHMEM_TEAM_INVALID;
  EXPECT_EQ(shmem_team_split_2d(SHMEM_TEAM_WORLD, 3, nullptr, 0, &row, nullptr, 0, &column), 0);
  long in_row = 0;
  long in_column = 0;
  for (int pe = 0; pe < pes(); ++pe) {
    if (pe / 3 == me() / 3) in_row += 1L << pe;
    if (pe % 3 == me() % 3) in_column += 1L << pe;
  }
  EXPECT_EQ(sum_over(row, box.data(), 1L << me()), in_row);
  EXPECT_EQ(sum_over(column, box.data(), 1L << me()), in_column);
  shmem_team_destroy(row);
  shmem_team_destroy(column);
}

TEST(contexts, number_the_pes_as_their_team_does) {
  const symmetric<long> box(marks_of(me(), 1));
  shmem_team_t reversed = SHMEM_TEAM_INVALID;
  shmem_team_split_strided(SHMEM_TEAM_WORLD, pes() - 1, -1, pes(), nullptr, 0, &reversed);
  shmem_ctx_t ctx = SHMEM_CTX_INVALID;
  EXPECT_EQ(shmem_team_create_ctx(reversed, SHMEM_CTX_PRIVATE, &ctx), 0);
  EXPECT_EQ(shmem_g(ctx, box.data(), 0), pes());
  shmem_team_t found = SHMEM_TEAM_INVALID;
  shmem_ctx_get_team(ctx, &found);
  EXPECT_EQ(found, reversed);
  shmem_ctx_destroy(ctx);
  shmem_team_destroy(reversed);
}

class threads : public testing::Test {
 protected:
  static constexpr int count = 3;

  void SetUp() override {
    shmem_finalize();
    int provided = 0;
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided);
    ASSERT_EQ(provided, SHMEM_THREAD_MULTIPLE);
  }

  template <class Work>
  static void on_each(const Work& work) {
    std::vector<std::jthread> all(count);
    for (std::size_t k = 0; k < all.size(); ++k) all[k] = std::jthread(work, k);
  }
};

TEST_F(threads, lose_no_update) {
  const symmetric<long> total;
  on_each([&](std::size_t k) {
    shmem_ctx_t ctx = SHMEM_CTX_DEFAULT;
    if (k > 0) shmem_ctx_create(SHMEM_CTX_PRIVATE, &ctx);
    for (int step = 0; step < 1000; ++step) shmem_atomic_inc(ctx, total.data(), step % pes());
    if (k > 0) shmem_ctx_destroy(ctx);
  });
  shmem_barrier_all();
  EXPECT_EQ(sum_over(SHMEM_TEAM_WORLD, total.data(), total[0]), 1000L * count * pes());
}

TEST_F(threads, are_in_collectives_on_different_teams_at_once) {
  const symmetric<long> boxes(count);
  std::vector<shmem_team_t> copies(count);
  for (shmem_team_t& copy : copies) {
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, pes(), nullptr, 0, &copy);
  }
  on_each([&](std::size_t k) {
    for (long round = 0; round < 50; ++round) {
      const long term = round * count + static_cast<long>(k);
      EXPECT_EQ(sum_over(copies[k], &boxes[k], term), term * pes());
    }
  });
}

}  // namespace
}  // namespace tally::test
